"""The same stopwatch in both editors. It runs in the page, and stops when a frame has been painted."""

from collections.abc import Callable
from statistics import median

from playwright.sync_api import Browser, Page, StorageState, expect

from benchmarks.peer.doccano import Doccano
from tests.support.server import Server

OPEN, SHOWN, SAVED = "open", "change a label, until shown", "change a label, until saved"
OPEN_COUNT = 5
CHANGE_COUNT = 9
SETTLE_MS = 500

# `watch(holds)` gives the time of the first paint after a change of the page that makes `holds()` true.
STOPWATCH = """
window.watch = (holds) => new Promise((resolve, reject) => {
  setTimeout(reject, 60000, new Error("the page did not change"));
  const observer = new MutationObserver(() => {
    if (!holds()) return;
    observer.disconnect();
    requestAnimationFrame(() => {
      const channel = new MessageChannel();
      channel.port1.onmessage = () => resolve(performance.now());
      channel.port2.postMessage(0);
    });
  });
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
});
for (const type of ["keydown", "click"]) addEventListener(type, (e) => window.began = e.timeStamp, true);
performance.setResourceTimingBufferSize(10000);
"""
SAVED_AFTER = """(part) => performance.getEntriesByType("resource")
  .findLast(({ name }) => name.includes(part)).responseEnd - began"""
DOCCANO_LABELS = "[...document.querySelectorAll('svg text')].map((each) => each.textContent.trim())"


def time_our_editor(browser: Browser, server: Server, url: str) -> dict[str, float]:
    page = browser.new_page()
    server.sign_in(page, "annotator")
    page, opening = _time_opening(browser, page, url, "document.querySelector('[data-markable]')")
    left = "document.querySelector('[data-left]').textContent"

    def change(turn: int) -> None:
        """Labels the current pronoun pleonastic or event, after which one fewer is left."""
        page.evaluate(f"() => {{ const before = {left}; window.shown = watch(() => {left} !== before) }}")
        page.keyboard.press("pe"[turn % 2])

    change_times = _time_changes(page, change, "/edits/")
    expect(page.locator("[data-saved]")).to_have_text("Saved")
    page.close()
    return {OPEN: opening} | change_times


def time_minimal_page(browser: Browser) -> float:
    """A page of one letter, which a key changes. No editor can show a change sooner."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_content(
        f"<p>a</p><script>{STOPWATCH} onkeydown = (e) => document.body.innerText = e.key</script>"
    )
    times: list[float] = []
    for turn in range(CHANGE_COUNT):
        page.wait_for_timeout(SETTLE_MS)
        page.evaluate("() => { window.shown = watch(() => true) }")
        page.keyboard.press("pe"[turn % 2])
        times.append(page.evaluate("async () => await shown - began"))
    page.close()
    return median(times)


def time_doccano(browser: Browser, peer: Doccano, url: str) -> dict[str, float]:
    page = browser.new_page()
    page.request.post(f"{peer.url}/v1/auth/login/", data={"username": "admin", "password": peer.password})
    page, opening = _time_opening(browser, page, url, f"{DOCCANO_LABELS}.includes('pronoun')")
    names = ["pronoun", *(("pleonastic", "event")[turn % 2] for turn in range(CHANGE_COUNT))]

    def change(turn: int) -> None:
        """Only the last click is timed, not opening the menu."""
        page.locator(f"svg text:text-is('{names[turn]}')").first.click()
        choice = page.locator(".menuable__content__active .v-list-item", has_text=names[turn + 1]).last
        choice.wait_for()
        page.wait_for_timeout(SETTLE_MS)
        page.evaluate(
            f"() => {{ window.shown = watch(() => {DOCCANO_LABELS}.includes('{names[turn + 1]}')) }}"
        )
        choice.click()

    change_times = _time_changes(page, change, "/spans/")
    page.close()
    return {OPEN: opening} | change_times


def _time_opening(browser: Browser, page: Page, url: str, is_drawn: str) -> tuple[Page, float]:
    """Each time with an empty browser cache. The first time, which warms the server, is left out."""
    login: StorageState = page.context.storage_state()
    times = []
    for _ in range(1 + OPEN_COUNT):
        page.close()
        page = browser.new_page(storage_state=login, viewport={"width": 1440, "height": 900})
        page.set_default_timeout(120_000)
        page.add_init_script(f"{STOPWATCH}; window.opened = watch(() => {is_drawn})")
        page.goto(url)
        times.append(page.evaluate("opened"))
        page.wait_for_timeout(SETTLE_MS)
    return page, median(times[1:])


def _time_changes(page: Page, change: Callable[[int], None], save_path: str) -> dict[str, float]:
    shown, saved = [], []
    for turn in range(CHANGE_COUNT):
        with page.expect_response(
            lambda response: save_path in response.url and response.request.method != "GET"
        ) as response_info:
            change(turn)
        assert response_info.value.ok
        shown.append(page.evaluate("async () => await shown - began"))
        page.wait_for_timeout(SETTLE_MS)
        saved.append(page.evaluate(SAVED_AFTER, save_path))
    return {SHOWN: median(shown), SAVED: median(saved)}
