"""A temporary PostgreSQL with default settings, which listens on a private socket only."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote


def find_program_directory() -> Path | None:
    """Return the directory of PostgreSQL's programs, which Debian keeps off PATH, or None."""
    initdb_path = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which(
        "initdb"
    )
    return Path(initdb_path).parent if initdb_path else None


class Postgres:
    def __init__(self, socket_directory: str, data_directory: str) -> None:
        self.folder, self.data = socket_directory, data_directory
        self.url = f"postgres://parcor@{quote(socket_directory, safe='')}/postgres"
        # PostgreSQL refuses to run as root.
        self.owner = "postgres" if os.geteuid() == 0 else None
        if self.owner:
            shutil.chown(socket_directory, self.owner)
            shutil.chown(data_directory, self.owner)
        options = ["-U", "parcor", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync"]
        self._run("initdb", *options, "--waldir", f"{socket_directory}/wal")

    def start(self) -> None:
        self._run("pg_ctl", "start", "-l", "log", "-o", f"-c listen_addresses= -k {self.folder}")

    def stop(self, mode: str) -> None:
        """`fast` is an orderly stop, and `immediate` a crash."""
        if Path(self.data, "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "-m", mode)

    def _run(self, program: str, *arguments: str) -> None:
        if not (program_directory := find_program_directory()):
            raise SystemExit("install the PostgreSQL server first")
        command = [str(program_directory / program), *arguments, "-D", self.data]
        subprocess.run(command, cwd=self.folder, user=self.owner, stdout=subprocess.DEVNULL, check=True)


@contextmanager
def run_temporary_postgres(within: Path | None = None) -> Iterator[Postgres]:
    """`within` takes the tables, but not the write-ahead log: PostgreSQL shuts down when that has no room."""
    with TemporaryDirectory() as socket_directory, TemporaryDirectory(dir=within) as data_directory:
        postgres = Postgres(socket_directory, data_directory)
        try:
            postgres.start()
            yield postgres
        finally:
            postgres.stop("immediate")
