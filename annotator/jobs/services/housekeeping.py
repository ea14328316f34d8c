"""Periodic tasks that requeue lost jobs and delete old ones."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django_tasks.base import TaskResultStatus
from django_tasks_db.models import DBTaskResult

from annotator.jobs.models import HEARTBEAT_TIMEOUT, Job, JobFile, JobState
from annotator.jobs.services.queue import run_job
from annotator.site.reports import ReportEntry

TASK_RETENTION = timedelta(days=1)
DOWNLOAD_RETENTION = timedelta(days=7)
JOB_RETENTION = timedelta(days=90)


def requeue_lost_jobs() -> None:
    """Enqueue waiting jobs without a queue entry, as after a restore or the crash of a worker.

    A duplicate entry is harmless, since a job starts only while it is waiting.
    """
    waiting_ids = set(Job.objects.filter(state=JobState.WAITING).values_list("pk", flat=True))
    if not waiting_ids:
        return
    just_claimed = Q(status=TaskResultStatus.RUNNING, started_at__gt=timezone.now() - HEARTBEAT_TIMEOUT)
    tasks = DBTaskResult.objects.filter(Q(status=TaskResultStatus.READY) | just_claimed)
    arguments = tasks.filter(task_path=run_job.module_path).values_list("args_kwargs", flat=True)
    for job_id in sorted(waiting_ids - {call["args"][0] for call in arguments}):
        run_job.enqueue(job_id)


def prune_jobs() -> None:
    """Each step reads first, so that an idle site takes no write lock."""
    now = timezone.now()
    # An unfinished queue entry belongs to a worker that crashed; its job shows as interrupted.
    tasks = DBTaskResult.objects.filter(
        Q(finished_at__lt=now - TASK_RETENTION)
        | Q(status=TaskResultStatus.RUNNING, started_at__lt=now - JOB_RETENTION)
    )
    if tasks.exists():
        tasks.delete()
    downloads = JobFile.objects.filter(is_result=True, job__state=JobState.DONE)
    for job_id in set(
        downloads.filter(job__heartbeat_at__lt=now - DOWNLOAD_RETENTION).values_list("job", flat=True)
    ):
        _remove_download(job_id)
    jobs = Job.objects.filter(heartbeat_at__lt=now - JOB_RETENTION).exclude(state=JobState.WAITING)
    if jobs.exists():
        jobs.delete()


@transaction.atomic
def _remove_download(job_id: int) -> None:
    job = Job.objects.select_for_update().filter(pk=job_id).first()
    if job and job.files.filter(is_result=True).delete()[0]:
        text = (
            f"The download was removed after {DOWNLOAD_RETENTION.days} days. Run the job again for a new one."
        )
        job.report.insert(0, ReportEntry(kind="note", text=text))
        job.save(update_fields=["report"])
