"""The request rate limit. Each web process keeps its own counters in memory."""

import time
from collections.abc import Callable
from contextlib import suppress
from math import ceil
from threading import Lock

from cachetools import LRUCache
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.template.loader import render_to_string

from annotator.accounts.models import User
from annotator.accounts.secrets import hash_secret
from annotator.site.addresses import get_client_address
from corpus import limits

MAX_TRACKED_CALLERS = 20_000
RATE_LIMIT_MESSAGE = "Too many requests. Nothing was changed; try again in a moment."


class RateLimitMiddleware:
    """A token bucket for each account, or for each client address if the request is anonymous."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response
        self._buckets: LRUCache[int | str, tuple[float, float]] = LRUCache(MAX_TRACKED_CALLERS)
        self._lock = Lock()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if wait_seconds := self._take_token(_get_user_id(request) or get_client_address(request) or ""):
            return _build_rejection(request, wait_seconds)
        return self._get_response(request)

    def _take_token(self, caller: int | str) -> int:
        """Take a token from the bucket of `caller`. Return 0, or the seconds to wait if it is empty."""
        with self._lock:
            now = time.monotonic()
            token_count, updated_at = self._buckets.get(caller, (limits.REQUESTS_AT_ONCE, now))
            token_count = min(
                token_count + (now - updated_at) * limits.REQUESTS_A_SECOND, limits.REQUESTS_AT_ONCE
            )
            if token_count < 1:
                return ceil((1 - token_count) / limits.REQUESTS_A_SECOND)
            self._buckets[caller] = token_count - 1, now
            return 0


def _get_user_id(request: HttpRequest) -> int | None:
    # During a database outage the view raises the same error, and the 503 handler reports it.
    with suppress(DatabaseError):
        match request.headers.get("Authorization", "").split():
            case [keyword, token] if keyword.lower() == "bearer":
                owners = User.objects.filter(api_tokens__digest=hash_secret(token))
                return owners.values_list("pk", flat=True).first()
        return request.user.pk
    return None


def _build_rejection(request: HttpRequest, wait_seconds: int) -> HttpResponse:
    headers = {"Retry-After": str(wait_seconds)}
    if "text/html" in request.headers.get("Accept", ""):
        return HttpResponse(render_to_string("429.html"), status=429, headers=headers)
    return JsonResponse({"detail": RATE_LIMIT_MESSAGE}, status=429, headers=headers)
