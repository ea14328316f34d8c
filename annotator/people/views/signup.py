"""The two ways to get an account: an invitation with a password, or with single sign-on."""

import logging
import re
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from annotator.accounts.models import User
from annotator.people.forms import NewAccountForm
from annotator.people.selectors import find_invitation
from annotator.people.services.members import accept_invitation
from annotator.site.addresses import build_public_url
from annotator.site.forms import report_errors
from corpus.errors import InputError
from corpus.names import UniqueNames

AUTHENTICATION_BACKEND = "django.contrib.auth.backends.ModelBackend"

logger = logging.getLogger(__name__)


@login_not_required
def invitation_page(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = find_invitation(secret)
    if invitation is None:
        return render(request, "people/invitation.html", status=404)
    form = NewAccountForm(request.POST or None)
    if request.method == "POST" and (isinstance(request.user, User) or form.is_valid()):
        user = request.user if isinstance(request.user, User) else form.save(commit=False)
        with report_errors(request):
            accept_invitation(invitation, user)
            login(request, user, AUTHENTICATION_BACKEND)
            messages.success(request, f"Welcome to {invitation.project}.")
        return redirect("home")
    context = {"invitation": invitation, "form": form, "secret": secret}
    return render(request, "people/invitation.html", context)


def _create_oidc_client() -> Any:
    if not settings.OIDC_ISSUER:
        raise Http404
    from authlib.integrations.django_client import OAuth  # Most sites never need it.

    return OAuth().register(
        "provider",
        client_id=settings.OIDC_CLIENT_ID,
        client_secret=settings.OIDC_CLIENT_SECRET,
        server_metadata_url=f"{settings.OIDC_ISSUER.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid profile", "code_challenge_method": "S256", "default_timeout": 15},
    )


@login_not_required
def start_single_sign_on(request: HttpRequest) -> HttpResponse:
    provider = _create_oidc_client()
    request.session["sso"] = {key: request.GET.get(key, "") for key in ("next", "invitation", "connect")}
    try:
        response: HttpResponse = provider.authorize_redirect(
            request, build_public_url(request, reverse("sso-return"))
        )
    # Authlib raises RuntimeError if the provider's metadata has no authorization endpoint.
    except (OSError, RuntimeError) as error:
        logger.warning("Single sign-on could not start with the issuer %s: %r", settings.OIDC_ISSUER, error)
        messages.error(request, f"{settings.OIDC_NAME} cannot be reached. Try again later.")
        return redirect("sign-in")
    return response


@login_not_required
def finish_single_sign_on(request: HttpRequest) -> HttpResponse:
    provider, intent = _create_oidc_client(), request.session.pop("sso", {})
    with report_errors(request):
        login(
            request,
            _resolve_user(request, _fetch_verified_claims(provider, request), intent),
            AUTHENTICATION_BACKEND,
        )
        next_url = intent.get("next", "")
        is_local_url = next_url.startswith("/") and url_has_allowed_host_and_scheme(next_url, None)
        return redirect(next_url if is_local_url else "home")
    return redirect("sign-in")


def _fetch_verified_claims(provider: Any, request: HttpRequest) -> dict[str, Any]:
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError

    try:
        _select_client_authentication(provider)
        return dict(provider.authorize_access_token(request)["userinfo"])
    except (AuthlibBaseError, JoseError, OSError, KeyError, RuntimeError, ValueError) as error:
        logger.warning("Single sign-on failed with the issuer %s: %r", settings.OIDC_ISSUER, error)
        raise InputError(f"{settings.OIDC_NAME} did not confirm who you are; try again") from error


def _select_client_authentication(provider: Any) -> None:
    """Authlib uses HTTP Basic, the specification's default, whatever the provider's metadata lists."""
    methods = provider.load_server_metadata().get("token_endpoint_auth_methods_supported") or []
    if (
        settings.OIDC_CLIENT_SECRET
        and "client_secret_post" in methods
        and "client_secret_basic" not in methods
    ):
        provider.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"


def _resolve_user(request: HttpRequest, claims: dict[str, Any], intent: dict[str, str]) -> User:
    """Accounts are matched by the provider's subject alone: names and addresses can be chosen freely."""
    identity = f"{claims['iss']} {claims['sub']}"
    user = User.objects.filter(single_sign_on=identity).first()
    if intent.get("connect") and isinstance(request.user, User):
        if user not in (None, request.user):
            raise InputError(f"that {settings.OIDC_NAME} login belongs to another account")
        user = request.user
        user.single_sign_on = identity
        user.save(update_fields=["single_sign_on"])
    if user and not user.is_active:
        raise InputError("this account is closed")
    if invitation := find_invitation(intent.get("invitation", "")):
        if user is None:
            requested_name = (
                re.sub(r"[^\w.@+-]", "", str(claims.get("preferred_username", "")))[:100] or "member"
            )
            user = User(
                username=UniqueNames(User.objects.values_list("username", flat=True)).allocate(requested_name)
            )
            user.single_sign_on = identity
            user.set_unusable_password()
        accept_invitation(invitation, user)
    if user is None:
        raise InputError("you have no account here yet; ask a project lead for an invitation")
    return user
