"""Makes every server-rendered form act once, however often the browser sends it.

Django masks the CSRF token anew for each rendered page, so the token, URL and body identify a submission.
Before a view writes, a row with that key is inserted in the same transaction. The primary key makes
concurrent duplicates wait and then abort, in any process; a rollback or a crash before the commit leaves no
row, so the form can be sent again. A duplicate gets the first request's response.
"""

import hashlib
import re
import time
import uuid
from base64 import urlsafe_b64encode
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import cache
from typing import Any

import msgspec
from cryptography.fernet import Fernet
from django.apps import apps
from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.messages.storage.cookie import CookieStorage
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error, connection, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH, rotate_token
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotator.site.models import FormSubmission

WAIT_TIMEOUT = timedelta(seconds=60)
POLL_INTERVAL_SECONDS = 0.05
# A later duplicate is told that the form was already sent, since the stored response may be outdated.
OUTCOME_RETENTION = timedelta(minutes=5)
SUBMISSION_RETENTION = timedelta(days=30)

_FORM_CONTENT_TYPES = ("application/x-www-form-urlencoded", "multipart/form-data")
_WRITE_STATEMENT = re.compile(r'\s*(?:INSERT(?: OR \w+)? INTO|UPDATE|DELETE FROM) "?(\w+)', re.IGNORECASE)


class SubmissionOutcome(msgspec.Struct, frozen=True):
    status: int
    headers: dict[str, str]
    content: bytes
    # The Set-Cookie value that carries the response's messages, or "".
    messages_cookie: str
    # The request's session and CSRF cookies, and the session's key after the view.
    request_cookies: tuple[str, str]
    session_key: str


class DuplicateSubmissionError(Exception):
    """Aborts a view before it writes, as another request has committed the same submission."""


class IdempotentFormMiddleware:
    """Must be listed after the session, CSRF and authentication middleware, and before that of messages."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if not _is_rendered_form(request):
            return self._get_response(request)
        submission = _Submission(request)
        if replayed_response := submission.replay_response():
            return replayed_response
        with connection.execute_wrapper(submission.record_before_write):
            response = self._get_response(request)
        # An outage at this point must not hide the response of a view that has committed.
        with suppress(Error):
            if not submission.store_outcome(response):
                # A concurrent duplicate aborted this request, or caused it to fail validation.
                return submission.replay_response() or response
        return response

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        return _render_notice(request) if isinstance(exception, DuplicateSubmissionError) else None


class _Submission:
    def __init__(self, request: HttpRequest) -> None:
        content_digest = _compute_content_digest(request)
        self._request, self._request_id, self._is_committed = request, uuid.uuid4(), False
        self._key = salted_hmac("form key", content_digest, algorithm="sha256").hexdigest()
        cipher_key = salted_hmac("form outcome", content_digest, algorithm="sha256").digest()
        self._cipher = Fernet(urlsafe_b64encode(cipher_key))
        self._rows = FormSubmission.objects.filter(key=self._key)
        self._cookies = (
            request.COOKIES.get(settings.SESSION_COOKIE_NAME, ""),
            request.COOKIES.get(settings.CSRF_COOKIE_NAME, ""),
        )

    def record_before_write(self, execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        """A database execute wrapper. It checks each write until a commit, as a rollback removes the row."""
        statement = None if self._is_committed else _WRITE_STATEMENT.match(sql)
        if statement and statement[1] in _get_data_tables():
            defaults = {"request_id": self._request_id, "user_id": self._request.user.pk}
            row, is_created = FormSubmission.objects.get_or_create(key=self._key, defaults=defaults)
            if row.request_id != self._request_id:
                raise DuplicateSubmissionError
            if is_created:
                transaction.on_commit(self._mark_committed)
        return execute(sql, *arguments)

    def _mark_committed(self) -> None:
        self._is_committed = True

    def store_outcome(self, response: HttpResponseBase) -> bool:
        """Return False if this request committed no change."""
        request_rows = self._rows.filter(request_id=self._request_id)
        if not request_rows.exists():
            return False
        if response.status_code >= 500:
            # The error page asks for a reload.
            request_rows.delete()
        else:
            outcome = self._encrypt_outcome(response) if isinstance(response, HttpResponse) else None
            user_id = self._request.user.pk
            request_rows.update(user_id=user_id, completed_at=timezone.now(), encrypted_outcome=outcome)
        return True

    def _encrypt_outcome(self, response: HttpResponse) -> bytes:
        session = self._request.session
        if session.modified:
            # A duplicate may use the session before SessionMiddleware has saved it.
            session.save()
        cookie = response.cookies.get(CookieStorage.cookie_name)
        outcome = SubmissionOutcome(
            status=response.status_code,
            headers=dict(response.items()),
            content=response.content,
            messages_cookie=cookie.OutputString() if cookie and cookie.value else "",
            request_cookies=self._cookies,
            session_key=session.session_key or "",
        )
        return self._cipher.encrypt(msgspec.msgpack.encode(outcome))

    def replay_response(self) -> HttpResponse | None:
        """Return the response to a duplicate, or None if the submission has changed nothing so far."""
        row = self._wait_for_completion()
        if row is None:
            return None
        if row.encrypted_outcome is None or _is_outdated(row):
            return _render_notice(self._request, row)
        plaintext = self._cipher.decrypt(bytes(row.encrypted_outcome))
        outcome = msgspec.msgpack.decode(plaintext, type=SubmissionOutcome)
        is_same_client = outcome.request_cookies == self._cookies
        if is_same_client and outcome.session_key != self._cookies[0]:
            self._adopt_session(outcome.session_key)
        user_id = self._request.user.pk
        if user_id != row.user_id or (user_id is None and not is_same_client):
            return _render_notice(self._request, row)
        response: HttpResponse
        if location := outcome.headers.get("Location"):
            response = HttpResponseRedirect(location, status=outcome.status)
        else:
            response = HttpResponse(outcome.content, status=outcome.status, headers=outcome.headers)
        response.cookies.load(outcome.messages_cookie)
        return response

    def _wait_for_completion(self) -> FormSubmission | None:
        while row := self._rows.first():
            if row.completed_at or timezone.now() > row.created_at + WAIT_TIMEOUT:
                break
            time.sleep(POLL_INTERVAL_SECONDS)
        return row

    def _adopt_session(self, session_key: str) -> None:
        """The first request signed in or changed a password, and the browser discarded its response."""
        self._request.session = SessionStore(session_key)
        self._request.session.modified = True
        self._request.user = get_user(self._request)
        rotate_token(self._request)


def prune_submissions() -> None:
    """Housekeeping. Each step reads first, so that an idle site takes no write lock."""
    now = timezone.now()
    outdated = FormSubmission.objects.filter(completed_at__lt=now - OUTCOME_RETENTION)
    if (with_outcome := outdated.exclude(encrypted_outcome=None)).exists():
        with_outcome.update(encrypted_outcome=None)
    if (expired := FormSubmission.objects.filter(created_at__lt=now - SUBMISSION_RETENTION)).exists():
        expired.delete()


def _is_rendered_form(request: HttpRequest) -> bool:
    """A script that sends the unmasked token from the CSRF cookie sends the same one with every request."""
    return (
        request.method == "POST"
        and request.content_type in _FORM_CONTENT_TYPES
        and not request.path.startswith("/api/")
        and len(request.POST.get("csrfmiddlewaretoken", "")) == CSRF_TOKEN_LENGTH
    )


def _compute_content_digest(request: HttpRequest) -> bytes:
    """Hash the parsed form, since a multipart body gets a new boundary each time it is sent."""
    file_digests = []
    for field_name, uploads in request.FILES.lists():
        for upload in uploads:
            digest = hashlib.sha256()
            for chunk in upload.chunks():
                digest.update(chunk)
            upload.seek(0)
            file_digests.append((field_name, upload.name, digest.hexdigest()))
    content = (request.get_full_path(), sorted(request.POST.lists()), file_digests)
    return hashlib.sha256(ascii(content).encode()).digest()


@cache
def _get_data_tables() -> frozenset[str]:
    """Writing a cache, a session or a failed sign-in attempt does not count as a change."""
    return frozenset(
        model._meta.db_table
        for model in apps.get_models(include_auto_created=True)
        if model._meta.app_config.name.startswith("annotator.") and not getattr(model, "is_cache", False)
    )


def _is_outdated(row: FormSubmission) -> bool:
    """A later submission by the same user may have reverted this one."""
    if row.completed_at is None or timezone.now() > row.completed_at + OUTCOME_RETENTION:
        return True
    later_submissions = FormSubmission.objects.filter(user_id=row.user_id, created_at__gt=row.completed_at)
    return row.user_id is not None and later_submissions.exists()


def _render_notice(request: HttpRequest, row: FormSubmission | None = None) -> HttpResponse:
    return render(request, "site/already_sent.html", {"submission": row})
