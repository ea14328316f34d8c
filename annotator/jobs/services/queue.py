"""Starting, running and retrying jobs."""

import logging
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from django.db import Error, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django_tasks import task as queue_task

from annotator.accounts.models import User
from annotator.jobs.models import HEARTBEAT_INTERVAL, Job, JobState
from annotator.jobs.registry import TaskFunction, get_task_function, get_task_name
from annotator.projects.models import Project
from annotator.site.outages import get_outage_cause, retry_during_outage
from annotator.site.reports import ReportEntry
from corpus.errors import InputError
from corpus.progress import Progress

logger = logging.getLogger(__name__)


@transaction.atomic
def start_job(
    task: TaskFunction | str,
    *,
    project: Project,
    user: User | None,
    title: str,
    arguments: dict[str, Any] | None = None,
    uploads: Iterable[tuple[str, bytes]] = (),
) -> Job:
    """Create and enqueue a job.

    `task` is a registered function or its name. Each of `uploads` is a file's name and content.
    """
    job = project.jobs.create(
        started_by=user, title=title[:300], task_name=get_task_name(task), arguments=arguments or {}
    )
    for name, content in uploads:
        job.files.create(name=name, content=content)
    run_job.enqueue(job.pk)
    return job


@transaction.atomic
def retry_job(job: Job) -> None:
    job.refresh_from_db(from_queryset=Job.objects.select_for_update())
    if job.failed:
        job.state, job.share_done, job.message, job.cancellation_reason = JobState.WAITING, 0, "", ""
        job.save()
        run_job.enqueue(job.pk)


class _RequeueError(Exception):
    """Ends a job's current run, so that it continues after the waiting jobs."""


class _CancelledError(BaseException):
    """Raised by a cancelled job's `progress`. Not an Exception, so that the task cannot catch it."""


def requeue_if_jobs_pending() -> None:
    """If other jobs are waiting, end this run and move the job to the back of the queue.

    Call it from a task function, at a point where its results are stored and will not be computed again.
    """
    if Job.objects.filter(state=JobState.WAITING).exists():
        raise _RequeueError


@transaction.atomic
def _requeue_job(job_id: int) -> None:
    if _filter_running_job(job_id).update(state=JobState.WAITING, message="Letting other jobs go first"):
        run_job.enqueue(job_id)


def _filter_running_job(job_id: int) -> QuerySet[Job]:
    """Empty once the job has been cancelled or deleted, so that its worker changes nothing more."""
    return Job.objects.filter(pk=job_id, state=JobState.RUNNING)


@queue_task()
def run_job(job_id: int) -> None:
    """The queue's entry point. Queue entries store its import path, so moving it requires a migration."""
    waiting = Job.objects.filter(pk=job_id, state=JobState.WAITING)
    if not waiting.update(state=JobState.RUNNING, heartbeat_at=timezone.now()):
        return
    if (job := _filter_running_job(job_id).select_related("project").first()) is None:
        return
    try:
        with _report_progress(job) as progress:
            report = get_task_function(job.task_name)(job, progress, **job.arguments)
    except _CancelledError:
        return
    except _RequeueError:
        retry_during_outage(partial(_requeue_job, job_id))
    except Exception as error:
        retry_during_outage(partial(_record_failure, job_id, error))
    else:
        retry_during_outage(partial(_record_success, job, report))


@transaction.atomic
def _record_failure(job_id: int, error: Exception) -> None:
    # The lock waits for a deletion that is cancelling the job.
    if (job := _filter_running_job(job_id).select_for_update().first()) is None:
        return
    job.state = JobState.FAILED
    if isinstance(error, InputError):
        job.message = str(error)
    else:
        logger.error("job %s failed", job_id, exc_info=error)
        if cause := get_outage_cause(error):
            job.message = f"It stopped when this happened: {cause}. What it had finished is kept."
        elif job.cancellation_reason:
            job.state, job.message = JobState.CANCELLED, job.format_cancellation()
        else:
            job.message = f"Unexpected {type(error).__name__}; the server's log has more."
    job.save(update_fields=["state", "message"])


@transaction.atomic
def _record_success(job: Job, report: list[ReportEntry]) -> None:
    running = _filter_running_job(job.pk)
    if running.update(
        state=JobState.DONE, share_done=1, message="", report=report, heartbeat_at=timezone.now()
    ):
        job.files.filter(is_result=False).delete()


@contextmanager
def _report_progress(job: Job) -> Iterator[Progress]:
    """Yield a progress callback. A thread writes its values, outside the task's transactions."""
    latest = written = (job.share_done, "")
    finished, cancelled = threading.Event(), threading.Event()

    def record_progress(fraction: float, message: str) -> None:
        nonlocal latest
        if cancelled.is_set():
            raise _CancelledError
        latest = (fraction, message)

    def send_heartbeats() -> None:
        nonlocal written
        written_at = timezone.now()
        while not finished.wait(0.3):
            if latest != written or timezone.now() - written_at > HEARTBEAT_INTERVAL:
                written, written_at = latest, timezone.now()
                with suppress(Error):
                    running = _filter_running_job(job.pk)
                    if not running.update(share_done=written[0], message=written[1], heartbeat_at=written_at):
                        cancelled.set()
                connection.close_if_unusable_or_obsolete()
        connection.close()

    # Inside a caller's transaction no other connection sees the job, and the thread would only wait for it.
    if connection.in_atomic_block:
        yield record_progress
        return
    heartbeat_thread = threading.Thread(target=send_heartbeats, daemon=True)
    heartbeat_thread.start()
    try:
        yield record_progress
    finally:
        finished.set()
        heartbeat_thread.join()
