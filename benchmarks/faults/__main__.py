"""Injects faults into a temporary site, and checks its data afterwards."""

import argparse
from collections.abc import Callable
from functools import partial

from benchmarks.faults.long_work import measure_long_jobs
from benchmarks.faults.outages import fill_disk, kill_worker, restart_postgres
from tests.support.faults.kills import kill_server
from tests.support.faults.site import DATABASES, exit_on_problems

TRIALS: dict[str, Callable[..., list[str]]] = {
    "kills": kill_server,
    "worker": kill_worker,
    "disk": fill_disk,
    "restart": restart_postgres,
    "long-work": measure_long_jobs,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.faults", description=__doc__)
    parser.add_argument("trial", choices=TRIALS)
    parser.add_argument("database", choices=DATABASES)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="for the moments of the kills, and the edits")
    options = parser.parse_args()
    if (options.trial, options.database) == ("restart", "sqlite"):
        parser.error("SQLite has no server to restart")
    trial = TRIALS[options.trial]
    if options.trial == "kills":
        trial = partial(trial, kills=options.kills, seed=options.seed)
    exit_on_problems(trial(options.database))


if __name__ == "__main__":
    main()
