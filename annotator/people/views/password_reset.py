"""The page that a password reset link opens."""

from typing import Any

from django.contrib.auth.views import INTERNAL_RESET_SESSION_TOKEN, PasswordResetConfirmView
from django.db import transaction
from django.http import HttpResponse
from django.urls import reverse_lazy

from annotator.accounts.models import User
from annotator.people.services.credentials import PasswordLinkValidator


class SetPasswordView(PasswordResetConfirmView):
    template_name = "accounts/set_password.html"
    token_generator = PasswordLinkValidator()
    post_reset_login = True
    post_reset_login_backend = "django.contrib.auth.backends.ModelBackend"
    success_url = reverse_lazy("home")

    @transaction.atomic
    def form_valid(self, form: Any) -> HttpResponse:
        """Check the link again under the account's row lock, which `change_account` also takes."""
        form.user.refresh_from_db(from_queryset=User.objects.select_for_update(no_key=True))
        token = self.request.session.get(INTERNAL_RESET_SESSION_TOKEN)
        self.validlink = self.token_generator.check_token(form.user, token)
        return super().form_valid(form) if self.validlink else self.form_invalid(form)
