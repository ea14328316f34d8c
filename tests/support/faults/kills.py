"""Killing the server at random moments while people edit."""

import random
import time

from tests.support.faults.site import run_temporary_site

ANNOTATOR_COUNT = 6


def kill_server(database: str, *, kills: int = 200, seed: int = 0) -> list[str]:
    """After each restart, every annotator compares the server's state with what was acknowledged."""
    random_generator = random.Random(seed)
    with run_temporary_site(database) as site:
        site.create_project(ANNOTATOR_COUNT)
        site.server.start("--no-worker")
        site.start_editing(interval_seconds=0, seed=seed)
        for _ in range(kills):
            site.wait_until_saved()
            time.sleep(random_generator.uniform(0, 0.2))
            site.server.kill()
            site.server.start("--no-worker")
        problems = site.stop_editing()
        resent_count = sum(annotator.committed_unanswered for annotator in site.annotators)
        print(
            f"{kills} kills, {len(site.get_latencies()):,} edits acknowledged, "
            f"{resent_count} of them committed unanswered and resent"
        )
        return problems
