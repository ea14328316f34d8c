"""Invitations and password reset links. Each is valid only while its creator could still create it.

Validity is checked at use, whatever ended the right. `delete_lapsed_credentials` also keeps a credential
from becoming valid again when the right returns.
"""

from datetime import datetime, timedelta
from secrets import token_urlsafe

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from annotator.accounts.models import ApiToken, User
from annotator.accounts.secrets import hash_secret
from annotator.people.access import get_resettable_users
from annotator.people.models import Invitation, PasswordLink
from annotator.people.selectors import get_authorized_invitations


def compute_expiry() -> datetime:
    return timezone.now() + timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT)


def create_password_link(user: User, *, created_by: User, api_token: ApiToken | None = None) -> str:
    """Return the path at which `user` can set a password. `api_token` is the one that made the request."""
    # Django's token expires when the password changes or the user signs in; the suffix identifies the row.
    token = f"{default_token_generator.make_token(user)}.{token_urlsafe(16)}"
    PasswordLink.objects.filter(expires_at__lte=timezone.now()).delete()
    PasswordLink.objects.create(
        user=user,
        digest=hash_secret(token),
        created_by=created_by,
        api_token=api_token,
        expires_at=compute_expiry(),
    )
    return reverse("set-password", args=[urlsafe_base64_encode(str(user.pk).encode()), token])


class PasswordLinkValidator:
    """The `token_generator` of Django's PasswordResetConfirmView, which calls only `check_token`."""

    def check_token(self, user: User | None, token: str | None) -> bool:
        if not token or not default_token_generator.check_token(user, token.partition(".")[0]):
            return False
        links = PasswordLink.objects.filter(
            user=user, digest=hash_secret(token), expires_at__gt=timezone.now()
        )
        return any(map(_is_authorized, links.select_related("created_by")))


def _is_authorized(link: PasswordLink) -> bool:
    return (
        link.created_by.is_active and get_resettable_users(link.created_by).filter(pk=link.user_id).exists()
    )


def delete_lapsed_credentials(user: User) -> None:
    """Call in the transaction that changed the rights or memberships of `user`."""
    if not user.is_active:
        user.api_tokens.all().delete()
    Invitation.objects.filter(created_by=user).exclude(pk__in=get_authorized_invitations()).delete()
    for link in PasswordLink.objects.filter(Q(created_by=user) | Q(user=user)).select_related("created_by"):
        if not _is_authorized(link):
            link.delete()
