"""A worker that dies, a disk that fills and a database that restarts, all while people edit."""

import errno
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tests.support.faults.clients import LeadClient, wait_until
from tests.support.faults.content import build_corpus_zip
from tests.support.faults.site import Site, run_temporary_site

ANNOTATOR_COUNT = 10
DOCUMENT_COUNT = 100
DISK_MEGABYTES = 200


def kill_worker(database: str) -> list[str]:
    with run_temporary_site(database) as site:
        lead = _start_editing(site)
        worker = site.start_worker()
        job = _start_import(lead, "killed")
        worker.kill()
        killed_at = time.monotonic()
        site.start_worker()
        job_result = lead.wait_until_finished(job, seconds=90)
        print(f"Reported as interrupted after {time.monotonic() - killed_at:.0f} s")
        problems = [] if job_result["failed"] else ["the import ended before its worker was killed"]
        return problems + _check_import_completes(lead, job, "killed") + site.stop_editing()


def restart_postgres(database: str = "postgresql") -> list[str]:
    """An orderly restart and then a crash, each during an import. Server and worker stay the same."""
    with run_temporary_site(database) as site:
        assert site.postgres
        lead, problems = _start_editing(site), []
        site.start_worker()
        for mode in ("fast", "immediate"):
            job = _start_import(lead, mode)
            site.postgres.stop(mode)
            time.sleep(5)
            problems += _check_outage_page(lead, "/", None, "database cannot be reached")
            site.postgres.start()
            print(
                f"After a stop in {mode} mode, every queue was empty within {site.wait_until_saved():.1f} s"
            )
            problems += _check_import_completes(lead, job, mode)
        return problems + _check_editor_errors(site) + site.stop_editing()


def fill_disk(database: str) -> list[str]:
    with _mount_small_disk() as disk, run_temporary_site(database, within=disk) as site:
        lead = _start_editing(site)
        site.start_worker()
        job = _start_import(lead, "squeezed")
        with _fill_disk(disk):
            wait_until(lambda: any(status == 503 for status, _ in site.count_failures()), "a save to fail")
            time.sleep(5)
            problems = _check_outage_page(
                lead, "/projects/new/", b"name=Other&description=" + b"x" * 10**6, "disk"
            )
            print(f"Reading a page meanwhile answers {lead.send('/')[0]}")
        print(f"Once there was room, every queue was empty within {site.wait_until_saved():.1f} s")
        return (
            problems
            + _check_import_completes(lead, job, "squeezed")
            + _check_editor_errors(site)
            + site.stop_editing()
        )


def _start_editing(site: Site) -> LeadClient:
    site.create_project(ANNOTATOR_COUNT)
    site.server.start("--no-worker")
    site.start_editing(interval_seconds=0.5)
    return site.create_lead_client()


def _start_import(lead: LeadClient, prefix: str) -> int:
    job = lead.start_import(build_corpus_zip(prefix, DOCUMENT_COUNT, 3000))
    wait_until(lambda: lead.get_job(job)["share_done"] > 0.1, "the import to get under way")
    return job


def _check_import_completes(lead: LeadClient, job: int, prefix: str) -> list[str]:
    """Try again if the job failed, as its page offers. Each document must then be there once."""
    job_result = lead.wait_until_finished(job)
    if job_result["failed"]:
        print(f"The job's message: {job_result['message']}")
        lead.get(f"/api/jobs/{job}/retry/", {})
        job_result = lead.wait_until_finished(job)
    texts: list[Any] = lead.get("/api/texts/?page_size=1000")["results"]
    document_count = sum(len(text["documents"]) for text in texts if text["name"].startswith(prefix))
    if (
        job_result["failed"]
        or document_count != DOCUMENT_COUNT
        or any(line["kind"] == "error" for line in job_result["report"])
    ):
        return [f"the import left {document_count} of {DOCUMENT_COUNT} documents: {job_result!r:.300}"]
    return []


def _check_outage_page(lead: LeadClient, path: str, form: bytes | None, expected: str) -> list[str]:
    status, page = lead.send(path, form, "application/x-www-form-urlencoded", accept="text/html")
    return (
        []
        if status == 503 and expected.encode() in page
        else [f"{path} answered {status}, without the cause"]
    )


def _check_editor_errors(site: Site) -> list[str]:
    for (status, message), count in site.count_failures().items():
        print(f"Editors were told {count:,} times: {status} {message}")
    return [
        f"an editor got {status}" for status, message in site.count_failures() if status != 503 or not message
    ]


@contextmanager
def _mount_small_disk() -> Iterator[Path]:
    with TemporaryDirectory() as directory:
        if subprocess.run(
            ["mount", "-t", "tmpfs", "-o", f"size={DISK_MEGABYTES}m", "tmpfs", directory]
        ).returncode:
            raise SystemExit("filling a disk needs the right to mount a small one")
        try:
            yield Path(directory)
        finally:
            subprocess.run(["umount", directory], check=True)


@contextmanager
def _fill_disk(disk: Path) -> Iterator[None]:
    with (disk / "filler").open("wb", buffering=0) as filler:
        try:
            for _ in range(DISK_MEGABYTES + 1):
                filler.write(bytes(2**20))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
    try:
        yield
    finally:
        (disk / "filler").unlink()
