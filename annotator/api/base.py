"""Authentication, parsing, pagination and error handling for every endpoint."""

from collections.abc import Iterator, Mapping
from typing import IO, Any

from django.core.exceptions import NON_FIELD_ERRORS, RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import RawPostDataException
from rest_framework import authentication, exceptions, pagination, parsers, status, views
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.settings import api_settings

from annotator.accounts.models import ApiToken, User
from annotator.accounts.secrets import hash_secret
from annotator.api.msgspec_support import parse_body
from corpus import limits
from corpus.errors import InputError, StaleVersionError


class TokenAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        tokens = ApiToken.objects.select_related("user")
        if token := tokens.filter(digest=hash_secret(key), user__is_active=True).first():
            return token.user, token
        raise exceptions.AuthenticationFailed("This token is unknown or revoked.")


class JSONParser(parsers.JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        # `request.body` can be read again after a session's CSRF check; `stream` cannot.
        return parse_body((parser_context or {})["request"], dict[str, Any])


class ApiPagination(pagination.PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


def get_api_user(request: Request) -> User:
    if not isinstance(request.user, User):
        raise exceptions.NotAuthenticated
    return request.user


def get_api_token(request: Request) -> ApiToken | None:
    """Return the token that authenticated `request`, or None for a browser session."""
    token: object = request.auth
    return token if isinstance(token, ApiToken) else None


class VersionConflictError(exceptions.APIException):
    status_code = status.HTTP_409_CONFLICT


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """Return the response for an expected error. Its body always has a `detail` string."""
    if isinstance(error, InputError):
        error = exceptions.ParseError(str(error))
    elif isinstance(error, StaleVersionError):
        error = VersionConflictError(str(error))
    elif isinstance(error, RequestDataTooBig):
        error = exceptions.ParseError(f"A request may have at most {limits.REQUEST_BYTES >> 20} MB.")
    elif isinstance(error, RawPostDataException):
        error = exceptions.ParseError("Send JSON, not a form.")
    elif isinstance(error, TooManyFieldsSent | TooManyFilesSent):
        error = exceptions.ParseError("The request has too many fields or files.")
    response = views.exception_handler(error, context)
    if response is not None and isinstance(error, exceptions.ValidationError):
        field_errors = response.data if isinstance(response.data, dict) else {}
        response.data = {**field_errors, "detail": " ".join(_flatten_errors(response.data))}
    return response


def _flatten_errors(errors: object, prefix: str = "") -> Iterator[str]:
    """Yield each message in the nested dicts and lists of `errors`, prefixed with its field's name."""
    if isinstance(errors, dict):
        for field_name, field_errors in errors.items():
            is_field = field_name not in (NON_FIELD_ERRORS, api_settings.NON_FIELD_ERRORS_KEY)
            yield from _flatten_errors(field_errors, f"{prefix}{field_name}: " if is_field else prefix)
    elif isinstance(errors, list):
        for item in errors:
            yield from _flatten_errors(item, prefix)
    else:
        yield f"{prefix}{errors}"
