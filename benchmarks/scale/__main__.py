"""Times every page, endpoint and command on a small and a large project: `python -m benchmarks.scale`."""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.scale import commands
from tests.support.faults.postgres import run_temporary_postgres
from tests.support.faults.site import DATABASES
from tests.support.server import ROOT, Server

# Texts in two languages, people, annotators for each document, and whether one long text is added.
SITES = {"small": (5, 3, 2, False), "three": (100, 3, 3, False), "large": (500, 20, 2, True)}
PARTS = ("pages", "writes", "cold", "idle", "starting", "commands", "whole")


def run_in_site(site: Server, module: str, call: str) -> None:
    code = f"from benchmarks.scale import {module}; {module}.{call}"
    command = [sys.executable, "manage.py", "shell", "--no-imports", "-c", code]
    subprocess.run(command, cwd=ROOT, env=site.environment, check=True)


def build_site(name: str, home: Path) -> Server:
    site = Server(home)
    site.run("migrate")
    if not (home / "ids.json").exists():
        run_in_site(site, "building", f"build_project{SITES[name]}")
    run_in_site(site, "building", "warm_caches()")
    return site


@contextmanager
def copy_site(original: Server, database: str) -> Iterator[Server]:
    """Yield a copy of `original` on `database`. Imports add to a site, so each run measures a copy."""
    with ExitStack() as stack:
        site = Server(Path(stack.enter_context(TemporaryDirectory())))
        shutil.copytree(
            original.home, site.home, dirs_exist_ok=True, ignore=shutil.ignore_patterns("backups")
        )
        if database == "postgresql":
            site.run("backup", site.home / "moving.zip")
            site.environment["DATABASE_URL"] = stack.enter_context(run_temporary_postgres()).url
            commands.report(site, "restore, into PostgreSQL", "restore", site.home / "moving.zip")
            run_in_site(site, "building", "warm_caches()")
        yield site


def measure_site(name: str, site: Server, parts: list[str], title_pattern: str) -> None:
    if "pages" in parts:
        run_in_site(
            site, "pages", f"report_pages({title_pattern or ('agreement' if name == 'three' else '')!r})"
        )
    if "cold" in parts:
        for page in ["agreement"] if name == "three" else ["mt", "mt-comparison"]:
            run_in_site(site, "pages", f"report_cold({page!r})")
    if name == "three":
        return
    if "writes" in parts:
        run_in_site(site, "pages", f"report_writes({title_pattern!r})")
    if "idle" in parts:
        commands.report_idle(site)
    if "starting" in parts and name == "small":
        commands.report_starting(site)
    if "whole" in parts:
        commands.report_whole_project(site)
    if "commands" in parts:
        commands.report_commands(site)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("--database", choices=DATABASES, default="sqlite")
    parser.add_argument(
        "--keep", type=Path, metavar="DIRECTORY", help="build the projects here, or reuse them"
    )
    parser.add_argument("--sites", nargs="+", choices=SITES, default=list(SITES))
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--matching", default="", metavar="REGEX", help="only the requests of these names")
    options = parser.parse_args()
    with ExitStack() as stack:
        directory = options.keep or Path(stack.enter_context(TemporaryDirectory()))
        for name in options.sites:
            print(
                f"\nThe {name} project on {options.database}; load average {os.getloadavg()[0]:.1f}",
                flush=True,
            )
            with copy_site(build_site(name, directory.absolute() / name), options.database) as site:
                measure_site(name, site, options.only, options.matching)


if __name__ == "__main__":
    main()
