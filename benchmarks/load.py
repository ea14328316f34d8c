"""Annotators save an edit every two seconds, while an import and an export run all the time."""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from benchmarks.reporting import print_metric
from tests.support.faults.clients import LeadClient
from tests.support.faults.content import build_corpus_zip
from tests.support.faults.site import DATABASES, exit_on_problems, format_latencies, run_temporary_site

EDIT_INTERVAL_SECONDS = 2
DOCUMENTS, TOKENS = 40, 5000


def run_jobs_until(lead: LeadClient, upload: bytes | None, deadline: float) -> list[str]:
    """Again and again, import the upload into a new project, or else export. Returns what failed."""
    failures = []
    for job_count in count():
        if time.monotonic() > deadline:
            break
        if upload:
            lead.project = lead.get("/api/projects/", {"name": f"Import {job_count}"})["id"]
        job = lead.wait_until_finished(lead.start_import(upload) if upload else lead.start_export())
        if job["failed"] or any(line["kind"] == "error" for line in job["report"]):
            failures.append(f"a job failed: {job!r:.300}")
    print(f"{job_count} {'imports' if upload else 'exports'} of {DOCUMENTS * TOKENS:,} tokens each")
    return failures


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.load", description=__doc__)
    parser.add_argument("database", choices=DATABASES)
    parser.add_argument("--annotators", type=int, help="200 on PostgreSQL and 50 on SQLite")
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--servers", type=int, default=1)
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()
    annotators = options.annotators or (200 if options.database == "postgresql" else 50)
    upload = build_corpus_zip("imported", DOCUMENTS, TOKENS)

    with run_temporary_site(options.database) as site, ThreadPoolExecutor() as leads:
        site.create_project(annotators, documents=DOCUMENTS, tokens=TOKENS)
        for _ in range(options.servers - 1):
            site.add_server()
        for _ in range(options.workers):
            site.start_worker()
        for server in site.servers:
            server.start("--no-worker")
        site.start_editing(interval_seconds=EDIT_INTERVAL_SECONDS)
        deadline = time.monotonic() + options.seconds
        for annotator in site.annotators:
            annotator.last_edit_at = deadline
        jobs = [
            leads.submit(run_jobs_until, site.create_lead_client(), archive, deadline)
            for archive in (upload, None)
        ]
        problems = [line for job in jobs for line in job.result()]
        problems += site.stop_editing()
        problems += [
            f"{failure_count} answers of {failure}"
            for failure, failure_count in site.count_failures().items()
        ]
        waits = site.get_latencies()
    print(f"{annotators} annotators, {format_latencies(waits)}")
    print_metric(
        "Percent of saves within 100 ms", 100 * sum(wait <= 100 for wait in waits) / len(waits), minimum=95
    )
    exit_on_problems(problems)


if __name__ == "__main__":
    main()
