from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from annotator.accounts.models import User


def get_authenticated_user(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def get_authenticated_admin(request: HttpRequest) -> User:
    user = get_authenticated_user(request)
    if not user.is_superuser:
        raise PermissionDenied
    return user
