"""Accounts, passwords and tokens.

An action that would grant access beyond a token's revocation also requires the caller's password.
"""

from typing import Any

from django.contrib.auth import authenticate
from django.contrib.auth.forms import PasswordChangeForm
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.models import ApiToken, User
from annotator.accounts.services import create_api_token, save_new_password
from annotator.api.base import get_api_token, get_api_user
from annotator.api.resources import ResourceViewSet, validate_body, validate_form
from annotator.people.access import get_resettable_users
from annotator.people.services.credentials import create_password_link
from annotator.people.services.members import change_account
from annotator.site.addresses import build_public_url


def validate_with_password(
    serializer_class: type[serializers.Serializer[Any]], request: Request, field: str = "password"
) -> dict[str, Any]:
    """Return the validated body if `field` holds the caller's password. Failures count as at sign-in."""
    values = validate_body(serializer_class, request)
    if authenticate(request, username=get_api_user(request).username, password=values[field]):
        return values
    if getattr(request, "axes_locked_out", False):
        raise exceptions.Throttled(detail="Too many wrong passwords. Try again in ten minutes.")
    raise exceptions.ValidationError({field: ["This is not your password."]})


def _build_password_field() -> serializers.CharField:
    return serializers.CharField(trim_whitespace=False, write_only=True, help_text="Your own.")


class AccountSerializer(serializers.ModelSerializer[User]):
    name = serializers.CharField(source="username", read_only=True)
    admin = serializers.BooleanField(source="is_superuser", read_only=True)
    active = serializers.BooleanField(source="is_active", read_only=True)

    class Meta:
        model = User
        fields = ["id", "name", "admin", "active", "can_create_projects", "last_login"]


class RightsSerializer(serializers.Serializer[Any]):
    # Without a default, a boolean that a form body omits would be read as false.
    admin = serializers.BooleanField(allow_null=True, default=None)
    active = serializers.BooleanField(
        allow_null=True, default=None, help_text="May sign in. False revokes their tokens."
    )
    can_create_projects = serializers.BooleanField(
        allow_null=True, default=None, help_text="Even if they lead none."
    )
    password = _build_password_field()


class PasswordChangeSerializer(serializers.Serializer[Any]):
    old_password = _build_password_field()
    new_password1 = serializers.CharField(trim_whitespace=False)
    new_password2 = serializers.CharField(trim_whitespace=False)


class PasswordLinkSerializer(serializers.Serializer[Any]):
    password = _build_password_field()
    url = serializers.CharField(read_only=True)


class AccountViewSet(ResourceViewSet[User]):
    """For admins."""

    serializer_class = AccountSerializer
    lookup_url_kwarg = "user_id"

    def get_accessible_queryset(self, user: User) -> QuerySet[User]:
        if not user.is_superuser:
            raise exceptions.PermissionDenied
        return User.objects.order_by("pk")

    @extend_schema(request=RightsSerializer)
    @action(["post"], detail=True)
    def rights(self, request: Request, user_id: int) -> Response:
        """For admins: grant or revoke admin rights, or close or open an account other than your own."""
        target_user, values = self.get_object(), validate_with_password(RightsSerializer, request)
        change_account(
            target_user,
            changed_by=self.user,
            admin=values["admin"],
            active=values["active"],
            can_create_projects=values["can_create_projects"],
        )
        return Response(AccountSerializer(target_user).data)

    @extend_schema(request=PasswordChangeSerializer, responses={204: None})
    @action(["post"], detail=False)
    def password(self, request: Request) -> Response:
        """Change your own password. Your browser sessions end, and your tokens stay."""
        values = validate_with_password(PasswordChangeSerializer, request, "old_password")
        save_new_password(validate_form(PasswordChangeForm(self.user, values)))
        return Response(status=204)

    @extend_schema(request=PasswordLinkSerializer, responses=PasswordLinkSerializer)
    @action(["post"], detail=True, url_path="password-link")
    def password_link(self, request: Request, user_id: int) -> Response:
        """For leads and admins: create a password reset link, which works once."""
        target_user = get_object_or_404(get_resettable_users(self.user), pk=user_id)
        validate_with_password(PasswordLinkSerializer, request)
        path = create_password_link(target_user, created_by=self.user, api_token=get_api_token(request))
        return Response({"url": build_public_url(request, path)})


class TokenSerializer(serializers.ModelSerializer[ApiToken]):
    class Meta:
        model = ApiToken
        fields = ["id", "name", "created_at"]


class NewTokenSerializer(serializers.ModelSerializer[ApiToken]):
    password = _build_password_field()
    token = serializers.CharField(read_only=True, help_text="Shown only this once.")

    class Meta:
        model = ApiToken
        fields = ["name", "password", "token"]


class TokenViewSet(mixins.DestroyModelMixin, ResourceViewSet[ApiToken]):
    """Your own API tokens. Deleting one revokes it, and the links that were created with it."""

    serializer_class = TokenSerializer
    lookup_url_kwarg = "token_id"

    def get_accessible_queryset(self, user: User) -> QuerySet[ApiToken]:
        return ApiToken.objects.filter(user=user)

    @extend_schema(request=NewTokenSerializer, responses={201: NewTokenSerializer})
    def create(self, request: Request) -> Response:
        """Create another token."""
        name = validate_with_password(NewTokenSerializer, request)["name"]
        return Response({"name": name, "token": create_api_token(self.user, name)}, 201)
