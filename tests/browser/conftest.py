"""Fixtures for browser tests. They fail, and never skip, without Chromium or the built editor.

Most tests use pytest-django's `live_server`, which shares the test's database, through `get_page`.
Those that need the real command, its worker or a crash use `server` with `new_page`.
"""

import pytest
from django.conf import settings
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from tests.annotator.conftest import document, first, lead, project, second  # noqa: F401
from tests.support.server import ROOT, Server, launch_chromium

AXE = ROOT / "frontend/node_modules/axe-core/axe.min.js"
# Chromium logs each refused request, and tests of faults cause those on purpose.
NETWORK_NOISE = "Failed to load resource"

# Long, for a busy machine. A test that passes never waits this long.
expect.set_options(timeout=15_000)


@pytest.fixture(scope="module", autouse=True)
def database_beside_playwright():
    """Playwright runs an event loop in the test's thread, which Django would take for async code."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield


# One for each module, so that its event loop is gone when other tests run.
@pytest.fixture(scope="module")
def browser():
    if not (ROOT / "annotator/annotations/static/editor/editor.js").exists():
        pytest.fail("the editor is not built: run `npm ci && npm run build` in frontend/")
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def new_page(browser):
    """Opens a page in a fresh browser profile. A script error or CSP violation in any tab fails the test."""
    contexts, errors = [], []

    def record_console_error(message):
        missing_file = "/static/" in message.location["url"] and "404" in message.text
        if message.type == "error" and (missing_file or not message.text.startswith(NETWORK_NOISE)):
            errors.append(message.text)

    def open_page(**options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options)
        context.set_default_timeout(15_000)
        context.on("console", record_console_error)
        context.on("weberror", lambda failure: errors.append(failure.error.stack))
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def sign_in(live_server, transactional_db):
    """Signs a page's browser profile in as a user of the test database, in place of whoever was."""

    def add_session_cookie(page, user):
        client = Client()
        client.force_login(user)
        name = settings.SESSION_COOKIE_NAME
        page.context.add_cookies(
            [{"name": name, "value": client.cookies[name].value, "url": live_server.url}]
        )
        return page

    return add_session_cookie


@pytest.fixture
def page_of(live_server, sign_in, new_page):
    """A page signed in as this user, on which `goto` takes a path. Options are those of a browser context."""
    return lambda user, **options: sign_in(new_page(base_url=live_server.url, **options), user)


@pytest.fixture
def check_accessible():
    """Fails if axe-core finds a serious or critical violation on a page as it is now."""

    def check(page):
        # Evaluated, because the content security policy allows no added script element.
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE.read_text(encoding="utf-8"))
        violations = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
        serious = [violation for violation in violations if violation["impact"] in ("serious", "critical")]
        assert not [
            (violation["id"], node["html"], node["failureSummary"])
            for violation in serious
            for node in violation["nodes"]
        ]

    return check


@pytest.fixture
def server(tmp_path):
    """A real `parcor start`, not yet started. It is killed after the test."""
    real_server = Server(tmp_path / "home")
    yield real_server
    real_server.kill()
