from types import SimpleNamespace

import pytest
from django.test import Client

from annotator.accounts import rate_limit
from annotator.accounts.services import create_api_token
from corpus import limits


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(rate_limit, "time", clock)
    monkeypatch.setattr(limits, "REQUESTS_AT_ONCE", 2)
    return clock


def get_status_codes(client, count, path="/api/projects/", **headers):
    return [client.get(path, headers=headers).status_code for _ in range(count)]


def test_an_account_over_its_limit_is_rejected_without_affecting_others(clock, first, second):
    client = Client()
    client.force_login(first)
    assert get_status_codes(client, 3) == [200, 200, 429]
    assert get_status_codes(client, 1, Authorization=f"Bearer {create_api_token(first, 'a')}") == [429]
    assert get_status_codes(client, 1, Authorization=f"Bearer {create_api_token(second, 'a')}") == [200]
    rejection = client.post("/annotations/1/edits/")
    assert (rejection["Retry-After"], rejection.json()) == ("1", {"detail": rate_limit.RATE_LIMIT_MESSAGE})
    assert "<h1>Too many requests</h1>" in client.get("/", headers={"Accept": "text/html"}).text
    clock.now += 0.015
    assert get_status_codes(client, 2) == [200, 429]


def test_anonymous_requests_count_by_address_despite_invalid_tokens(clock, db):
    client = Client()
    assert [get_status_codes(client, 1, Authorization=f"Bearer {index}")[0] for index in range(3)] == [
        401,
        401,
        429,
    ]
    assert get_status_codes(client, 1, X_Forwarded_For="192.0.2.1") == [429]
    assert client.get("/api/projects/", REMOTE_ADDR="192.0.2.1").status_code == 401


def test_behind_a_proxy_the_address_is_the_one_that_it_saw(clock, db, settings):
    settings.PUBLIC_URL, client = "http://localhost", Client()
    assert [get_status_codes(client, 1, X_Forwarded_For=f"{index}, 192.0.2.1")[0] for index in range(3)] == [
        401,
        401,
        429,
    ]
    assert get_status_codes(client, 1, X_Forwarded_For="192.0.2.2") == [401]


def test_the_burst_size_admits_a_long_offline_queue(rf, first, monkeypatch):
    monkeypatch.setattr(rate_limit, "time", SimpleNamespace(monotonic=lambda: 0.0))
    middleware, request = (
        rate_limit.RateLimitMiddleware(lambda request: SimpleNamespace(status_code=200)),
        rf.post("/"),
    )
    request.user = first
    assert [middleware(request).status_code for _ in range(10_001)] == [200] * 10_000 + [429]
