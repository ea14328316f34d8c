"""A site of real processes with annotators who edit, and the check of its data."""

import json
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.faults.clients import AnnotatorClient, LeadClient, wait_until
from tests.support.faults.postgres import Postgres, run_temporary_postgres
from tests.support.server import ROOT, Server

DATABASES = ("sqlite", "postgresql")


class Site:
    def __init__(self, home: Path, postgres: Postgres | None, exit_stack: ExitStack) -> None:
        self.home, self.postgres, self.exit_stack = home, postgres, exit_stack
        self.servers: list[Server] = []
        self.annotators: list[AnnotatorClient] = []
        self.server = self.add_server()

    def add_server(self) -> Server:
        """Return a new server, not yet started."""
        server = Server(self.home)
        if self.postgres:
            server.environment["DATABASE_URL"] = self.postgres.url
        self.exit_stack.callback(server.kill)
        self.servers.append(server)
        return server

    def start_worker(self) -> subprocess.Popen[bytes]:
        command = [sys.executable, str(ROOT / "manage.py"), "worker"]
        worker = self.exit_stack.enter_context(subprocess.Popen(command, env=self.server.environment))
        self.exit_stack.callback(worker.kill)
        return worker

    def create_project(self, annotators: int, *, documents: int = 2, tokens: int = 800) -> None:
        code = (
            "from annotator.site.command import migrate_if_needed; migrate_if_needed(); "
            "from tests.support.faults.content import create_project; "
            f"create_project({annotators}, {documents}, {tokens})"
        )
        self.sessions = json.loads(self.server.python(code))

    def create_lead_client(self) -> LeadClient:
        lead = LeadClient(self.server.port, self.sessions["lead"], self.sessions["project"])
        self.exit_stack.callback(lead.connection.close)
        return lead

    def start_editing(self, *, interval_seconds: float, seed: int = 0) -> None:
        """Everyone opens their document, on the servers in turn, and then all begin to edit."""
        for index, (session_key, annotation) in enumerate(self.sessions["team"]):
            annotator = AnnotatorClient(
                self.servers[index % len(self.servers)].port,
                session_key,
                annotation,
                interval_seconds=interval_seconds,
                seed=seed,
            )
            self.exit_stack.callback(annotator.session.connection.close)
            self.exit_stack.callback(annotator.stop_event.set)
            self.annotators.append(annotator)
        for annotator in self.annotators:
            annotator.start()

    def wait_until_saved(self) -> float:
        """Wait until everyone has saved an edit made after this moment, and so all that was queued."""
        now = time.monotonic()
        return wait_until(
            lambda: all(
                not annotator.is_alive() or (annotator.saves and annotator.saves[-1][0] > now)
                for annotator in self.annotators
            ),
            "the queued edits",
        )

    def stop_editing(self) -> list[str]:
        """Let the queues empty, and return the problems that the annotators and `check_data` find."""
        for annotator in self.annotators:
            annotator.last_edit_at = min(annotator.last_edit_at, time.monotonic())
        wait_until(lambda: not any(annotator.is_alive() for annotator in self.annotators), "the last edits")
        problems = [
            f"{annotator.url} cannot be read" for annotator in self.annotators if not annotator.compare()
        ]
        try:
            self.server.run("check_data")
        except AssertionError as error:
            problems.append(f"check_data: {error}")
        return problems + [line for annotator in self.annotators for line in annotator.problems]

    def get_latencies(self, since: float = 0, until: float = float("inf")) -> list[float]:
        """Milliseconds from making each edit to its acknowledgement, in rising order."""
        return sorted(
            1000 * seconds
            for annotator in self.annotators
            for made_at, seconds in annotator.saves
            if since <= made_at <= until
        )

    def count_failures(self) -> Counter[tuple[int, str]]:
        return sum((annotator.failures for annotator in self.annotators), Counter())


@contextmanager
def run_temporary_site(database: str, *, within: Path | None = None) -> Iterator[Site]:
    """Yield a site whose processes and files are removed afterwards."""
    with ExitStack() as exit_stack:
        exit_stack.callback(
            signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler)
        )
        home = Path(exit_stack.enter_context(TemporaryDirectory(dir=within)))
        postgres = (
            exit_stack.enter_context(run_temporary_postgres(within)) if database == "postgresql" else None
        )
        yield Site(home, postgres, exit_stack)


def format_latencies(waits: list[float]) -> str:
    median, percentile_95 = waits[len(waits) // 2], waits[len(waits) * 95 // 100]
    latencies = f"median {median:.0f} ms, 95% {percentile_95:.0f} ms, longest {waits[-1]:,.0f} ms"
    return f"{len(waits):,} saves: {latencies}"


def exit_on_problems(problems: list[str]) -> None:
    if problems:
        raise SystemExit("\n".join(problems))
    print("Every acknowledged edit is there, once and whole, and check_data is clean")
