"""Opening, keys, saving and scrolling, in headless Chromium against a real `parcor start`."""

import os
import tempfile
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import Browser, Page, Request, expect, sync_playwright

from benchmarks.reporting import print_metric
from tests.support.server import Server, launch_chromium

# By token count.
MAX_OPEN_SECONDS = {32_000: 0.5, 320_000: 3}
OPEN_COUNT = 5
KEY_PRESS_COUNT = 300
# Links, labels, moves, a span repair and an undo. Most of them are edits.
KEYS = ["a", "Digit1", "w", "i", "j", "ArrowDown", "p", "ArrowRight", "ArrowDown", "e", "Control+z", "t"]
KEY_INTERVAL_MS = 120

# From the key's time stamp until the frame that shows its result has been painted.
KEY_LATENCY_SCRIPT = """() => {
  window.times = [];
  addEventListener("keydown", ({ key, timeStamp }) => key !== "Control" && requestAnimationFrame(() => {
    const channel = new MessageChannel();
    channel.port1.onmessage = () => times.push(performance.now() - timeStamp);
    channel.port2.postMessage(0);
  }), { capture: true });
}"""
# 40 pixels per frame corresponds to fast scrolling with the wheel.
SCROLL_TIMING_SCRIPT = """async () => {
  const frame = () => new Promise(requestAnimationFrame);
  const gaps = [];
  for (let last = await frame(); gaps.length < 300; ) {
    document.querySelector(".scroller").scrollTop += 40;
    const now = await frame();
    gaps.push(now - last);
    last = now;
  }
  return gaps;
}"""


def print_report() -> None:
    print(f"Load average before: {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as directory, sync_playwright() as playwright:
        server = Server(Path(directory))
        try:
            server.start("--demo")
            browser = launch_chromium(playwright)
            for token_count, max_seconds in MAX_OPEN_SECONDS.items():
                output = server.python(
                    f"from benchmarks.editor.long_text import *; add_long_text({token_count})"
                )
                path, tokens, markables = output.split()
                print(f"\nSpeed, {int(tokens):,} tokens and {int(markables):,} markables, with a translation")
                _measure_editor(browser, server, server.url + path, max_seconds)
        finally:
            server.kill()


def _measure_editor(browser: Browser, server: Server, url: str, max_seconds: float) -> None:
    page = browser.new_page()
    server.sign_in(page, "annotator")
    storage_state = page.context.storage_state()
    seconds = []
    for _ in range(1 + OPEN_COUNT):
        page.close()
        page = browser.new_page(storage_state=storage_state, viewport={"width": 1440, "height": 900})
        page.goto(url)
        page.locator(".translated").first.wait_for()
        seconds.append(page.evaluate("performance.getEntriesByName('editor-ready')[0].startTime") / 1000)
    print_metric("first opening, which copies the markables (s)", seconds[0], maximum=max_seconds)
    print_metric("opening with a cold cache, median (s)", median(seconds[1:]), maximum=max_seconds)
    _measure_keys(page)
    frame_intervals = page.evaluate(SCROLL_TIMING_SCRIPT)
    print_metric(
        "frame while scrolling, 95th percentile (ms)",
        _compute_p95(frame_intervals),
        note=f"worst {max(frame_intervals):.0f}",
    )
    page.close()


def _measure_keys(page: Page) -> None:
    edits: list[Request] = []
    page.on("requestfinished", lambda request: edits.append(request) if request.method == "POST" else None)
    page.evaluate(KEY_LATENCY_SCRIPT)
    # Unlike wall time, the page's CPU time hardly depends on the machine's load.
    cdp_session = page.context.new_cdp_session(page)
    cdp_session.send("Performance.enable", {"timeDomain": "threadTicks"})
    for key in islice(cycle(KEYS), KEY_PRESS_COUNT):
        page.keyboard.press(key)
        page.wait_for_timeout(KEY_INTERVAL_MS)
    expect(page.locator("[data-saved]")).to_have_text("Saved")
    latencies = page.evaluate("times")
    print_metric(
        "key to paint, 95th percentile (ms)",
        _compute_p95(latencies),
        maximum=33,
        note=f"median {median(latencies):.0f}",
    )
    metrics = {
        metric["name"]: metric["value"] for metric in cdp_session.send("Performance.getMetrics")["metrics"]
    }
    print_metric(
        "processor time for a key and its saving, mean (ms)", 1000 * metrics["TaskDuration"] / KEY_PRESS_COUNT
    )
    sizes = [
        sum(token_count for token_count in edit.sizes().values() if isinstance(token_count, int))
        for edit in edits
    ]
    note = f"median {median(sizes):.0f}, of {len(sizes)} edits"
    print_metric("bytes moved by an edit, with headers, largest", max(sizes), maximum=2000, note=note)


def _compute_p95(values: list[float]) -> float:
    return quantiles(values, n=20)[-1]
