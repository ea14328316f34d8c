"""The signed-in user's account page."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.accounts.access import get_authenticated_user
from annotator.accounts.forms import TokenForm
from annotator.accounts.services import create_api_token, save_new_password


def account_page(request: HttpRequest) -> HttpResponse:
    user = get_authenticated_user(request)
    action = request.POST.get("action")
    password_form = PasswordChangeForm(user, request.POST if action == "password" else None)
    if password_form.is_valid():
        update_session_auth_hash(request, save_new_password(password_form))
        messages.success(request, "Your password is changed.")
        return redirect("account")
    token_form, secret = TokenForm(request.POST if action == "token" else None), None
    if token_form.is_valid():
        token_form, secret = TokenForm(), create_api_token(user, token_form.cleaned_data["name"])
    context = {"password_form": password_form, "token_form": token_form, "secret": secret}
    return render(request, "accounts/account.html", context)


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    get_object_or_404(get_authenticated_user(request).api_tokens, pk=token_id).delete()
    messages.success(request, "The token no longer works, nor do the links that were created with it.")
    return redirect("account")
