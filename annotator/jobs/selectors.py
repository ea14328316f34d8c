"""Finding jobs, and checking that the queue makes progress."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django_tasks.base import TaskResultStatus
from django_tasks_db.models import DBTaskResult

from annotator.jobs.models import HEARTBEAT_TIMEOUT, Job
from annotator.jobs.registry import TaskFunction, get_task_name
from annotator.projects.models import Project

STALL_THRESHOLD = timedelta(minutes=5)


def find_jobs(project: Project, task: TaskFunction | str, /, **arguments: object) -> QuerySet[Job]:
    """Return the project's jobs of `task` whose arguments include `arguments`, newest first."""
    argument_lookups = {f"arguments__{name}": value for name, value in arguments.items()}
    return project.jobs.filter(task_name=get_task_name(task), **argument_lookups)


def is_queue_stalled() -> bool:
    """Whether a queue entry has waited for `STALL_THRESHOLD` while no job has a recent heartbeat."""
    now = timezone.now()
    overdue = DBTaskResult.objects.filter(
        status=TaskResultStatus.READY, enqueued_at__lt=now - STALL_THRESHOLD
    )
    return overdue.exists() and not Job.objects.filter(heartbeat_at__gt=now - HEARTBEAT_TIMEOUT).exists()
