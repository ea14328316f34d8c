"""The editor beside doccano, on the same documents: `python -m benchmarks.peer --doccano VENV`."""

import argparse
import json
import os
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from benchmarks.peer import timing
from benchmarks.peer.doccano import Doccano
from benchmarks.reporting import print_metric
from tests.support.server import Server, launch_chromium

SIZES = (3_500, 32_000)
# How many times faster than doccano.
GOALS = {timing.OPEN: 5, timing.SHOWN: 30}
# doccano's pages ask other hosts for fonts. Those requests fail at once, so they cost it nothing.
LOOPBACK_ONLY = ("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peer", description=__doc__)
    parser.add_argument(
        "--doccano", type=Path, metavar="VENV", help="a virtual environment that holds doccano"
    )
    environment = parser.parse_args().doccano
    print(f"Load average before: {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores")
    with ExitStack() as stack:
        directory = Path(stack.enter_context(TemporaryDirectory()))
        server, peer = Server(directory / "ours"), None
        stack.callback(server.kill)
        server.start("--demo")
        if environment and any(environment.glob("lib/*/site-packages/doccano-*.dist-info")):
            peer = Doccano(environment, directory / "doccano")
            stack.callback(peer.stop)
            peer.start()
        else:
            print("No doccano was found, so this is our side alone. Name its environment with --doccano.")
        browser = launch_chromium(stack.enter_context(sync_playwright()), *LOOPBACK_ONLY)
        print_metric(
            "a key that changes a page of one letter, until shown (ms)", timing.time_minimal_page(browser)
        )
        for size in SIZES:
            path = server.python(f"from benchmarks.editor.long_text import *; add_long_text({size})").split()
            content = json.loads(
                server.python("from benchmarks.peer.content import *; print_newest_english()")
            )
            print(
                f"\n{int(path[1]):,} tokens, {len(content['spans']):,} spans, {len(content['links'])} links"
            )
            our_times = timing.time_our_editor(browser, server, server.url + path[0])
            peer_times = timing.time_doccano(browser, peer, peer.add(content)) if peer else {}
            for name, value in our_times.items():
                print_metric(f"{name} (ms)", value)
                if peer:
                    print_metric(f"  doccano {peer.version} (ms)", peer_times[name])
                    print_metric("  times faster", peer_times[name] / value, minimum=GOALS.get(name))


if __name__ == "__main__":
    main()
