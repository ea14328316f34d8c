"""Timing requests, from routing to the last byte. Runs inside `parcor shell`."""

import json
import re
import time
from collections.abc import Callable
from http import HTTPStatus
from multiprocessing import get_context
from statistics import median
from typing import NamedTuple, TypeVar

from django.conf import settings
from django.db import connection, connections, transaction
from django.test import Client
from msgspec.structs import replace

from annotator.annotations.models import Annotation
from annotator.annotations.services.edits import revise_annotation
from annotator.jobs.models import Job, JobState
from annotator.jobs.services.queue import run_job
from annotator.review.models import StoredTally
from annotator.translation.models import Outcome, StoredScore
from benchmarks.reporting import print_metric
from benchmarks.scale.building import warm_document
from tests.support.scale.preconditions import Ids
from tests.support.scale.read_requests import SiteRequest, build_read_requests
from tests.support.scale.write_requests import LONG, WRITES

ANNOTATOR_LIMIT_MS, LEAD_LIMIT_MS = 200, 1000
REPEAT_COUNT = 3
CACHE_MANAGERS = {
    "agreement": StoredTally.objects,
    "mt": StoredScore.objects,
    "mt-comparison": Outcome.objects,
}

Result = TypeVar("Result")


class Timing(NamedTuple):
    status: int
    wall: float
    processor: float
    queries: int


def time_request(visit: SiteRequest, client: Client) -> Timing:
    """Send `visit`, and return its status, its times in milliseconds and its query count."""
    query_count = 0

    def count_query(execute: Callable[..., object], *arguments: object) -> object:
        nonlocal query_count
        query_count += 1
        return execute(*arguments)

    with connection.execute_wrapper(count_query):
        wall_time, cpu_time = time.perf_counter(), time.process_time()
        status = visit.send(client)
        wall_time, cpu_time = time.perf_counter() - wall_time, time.process_time() - cpu_time
    return Timing(status, 1000 * wall_time, 1000 * cpu_time, query_count)


def _time_first_and_repeats(time_once: Callable[[], Timing]) -> list[Timing]:
    first = time_once()
    repeats = [time_once() for _ in range(REPEAT_COUNT if first.wall < 3 * LEAD_LIMIT_MS else 1)]
    return [first, repeats[-1]._replace(wall=median(timing.wall for timing in repeats))]


def _time_visit(visit: SiteRequest, gold_id: int) -> list[Timing]:
    client = visit.create_client()
    timings = _time_first_and_repeats(lambda: time_request(visit, client))
    _edit_gold(gold := Annotation.objects.get(pk=gold_id))
    timings.append(time_request(visit, client))
    warm_document(gold.document)
    return timings


def _time_write(title: str, ids: dict[str, Ids]) -> list[Timing]:
    """Time the write called `title`. It is rolled back, so its commit is not timed."""

    @transaction.atomic
    def time_once() -> Timing:
        with WRITES[title].prepare(ids) as arrival:
            timing = time_request(*arrival)
        transaction.set_rollback(True)
        return timing

    return _time_first_and_repeats(time_once)


def _edit_gold(gold: Annotation) -> None:
    """Gold counts toward both agreement and the analyses."""
    comment = f"edit {gold.version}"
    revise_annotation(
        annotation=gold,
        author=None,
        new_states=lambda document: {
            pronoun.key: replace(pronoun, comment=comment) for pronoun in document.pronouns[:1]
        },
    )


def _run_in_child(function: Callable[..., Result], *arguments: object) -> Result:
    """Call `function` in a child process, so that in-memory caches neither help it nor outlast it."""
    connections.close_all()
    with get_context("fork").Pool(1) as pool:
        return pool.apply(function, arguments)


def _start_report() -> dict[str, Ids]:
    Client(headers={"host": "localhost"}).get("/sign-in/")
    print(f"  {'ms':<60}{'first':>7}{'again':>7}{'edited':>7}{'CPU':>7}{'queries':>8}")
    ids: dict[str, Ids] = json.loads((settings.HOME / "ids.json").read_text())
    return ids


def _print_timings(title: str, is_own: bool, timings: list[Timing]) -> None:
    first, repeat, *_ = timings
    limit_ms = ANNOTATOR_LIMIT_MS if is_own else LEAD_LIMIT_MS
    notes = f"  status {first.status}" * (first.status >= 400)
    notes += f"  MISSED {limit_ms}" * any(timing.wall > limit_ms for timing in timings)
    wall_times = "".join(f"{timing.wall:7.0f}" for timing in timings)
    title += " (own)" * is_own
    print(f"  {title:<60}{wall_times:<21}{repeat.processor:7.0f}{repeat.queries:8}{notes}", flush=True)


def report_pages(title_pattern: str) -> None:
    ids = _start_report()
    for visit in (
        visit for visit in _run_in_child(_list_requests, ids) if re.search(title_pattern, visit.title)
    ):
        edited = ids["long" if visit.title.endswith(", long") else "usual"]["gold_id"]
        timings = _run_in_child(_time_visit, visit, edited)
        if timings[0].status != 405:
            _print_timings(visit.title, visit.is_annotator_page, timings)


def report_writes(title_pattern: str) -> None:
    ids = _start_report()
    for title, write in WRITES.items():
        if re.search(title_pattern, title) and (write.variant != LONG or LONG in ids):
            _print_timings(title, write.is_annotator_page, _run_in_child(_time_write, title, ids))
            if write.has_long_job and (seconds := _run_in_child(_time_job, title, ids)):
                print_metric("  its job (s)", seconds)


def report_cold(name: str) -> None:
    """Time a page whose cached metrics are all missing."""
    ids = json.loads((settings.HOME / "ids.json").read_text())
    visit = next(visit for visit in build_read_requests(ids) if visit.title == name)
    client = visit.create_client()
    client.get("/sign-in/")
    CACHE_MANAGERS[name].all().delete()
    waiting = time_request(visit, client)
    print_metric(f"{name} with nothing stored: the first answer (ms)", waiting.wall, maximum=LEAD_LIMIT_MS)
    if waiting.status == HTTPStatus.ACCEPTED:
        seconds = _run_latest_job()
        ready = time_request(visit, client)
        assert ready.status == HTTPStatus.OK
        print_metric("  then the job and the page (s)", seconds + ready.wall / 1000)


def _run_latest_job() -> float:
    job, started = Job.objects.latest("pk"), time.perf_counter()
    assert job.state == JobState.WAITING
    run_job.call(job.pk)
    job.refresh_from_db()
    assert job.state == JobState.DONE, job.message
    return time.perf_counter() - started


@transaction.atomic
def _time_job(title: str, ids: dict[str, Ids]) -> float:
    with WRITES[title].prepare(ids) as (visit, client):
        before = Job.objects.count()
        visit.send(client)
    seconds = _run_latest_job() if Job.objects.count() > before else 0
    transaction.set_rollback(True)
    return seconds


def _list_requests(ids: dict[str, Ids]) -> list[SiteRequest]:
    return list(build_read_requests(ids))
