"""Cancelling the jobs of a project or text that is deleted."""

from collections.abc import Collection, Mapping

from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.jobs.models import Job, JobState
from annotator.jobs.services.queue import retry_job
from annotator.projects.models import Project

# For each job argument that refers to a part of a text, the ids of that text's parts.
IdsByArgument = Mapping[str, Collection[int]]


def cancel_project_jobs(project: Project) -> None:
    _cancel_jobs(_get_unfinished_jobs(project), f"the project {project.name} was deleted")


def cancel_text_jobs(project: Project, text_name: str, ids_by_argument: IdsByArgument) -> None:
    """Jobs over several texts continue, and count as cancelled only if they then fail."""
    reason = f"the text {text_name} was deleted"
    _cancel_jobs(_get_unfinished_jobs(project).filter(_match_arguments(ids_by_argument)), reason)
    _get_unfinished_jobs(project).update(cancellation_reason=reason)


def restart_automatic_jobs(project: Project, ids_by_argument: IdsByArgument | None = None) -> None:
    """After a restore, queue the cancelled jobs that no user started, such as sentence alignment."""
    jobs = project.jobs.filter(state=JobState.CANCELLED, started_by=None)
    for job in jobs if ids_by_argument is None else jobs.filter(_match_arguments(ids_by_argument)):
        retry_job(job)


def _get_unfinished_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(state__in=(JobState.WAITING, JobState.RUNNING))


def _match_arguments(ids_by_argument: IdsByArgument) -> Q:
    condition = Q(pk__in=[])
    for argument, ids in ids_by_argument.items():
        condition |= Q(**{f"arguments__{argument}__in": list(ids)})
    return condition


def _cancel_jobs(jobs: QuerySet[Job], reason: str) -> None:
    message = Job(cancellation_reason=reason).format_cancellation()
    jobs.update(
        state=JobState.CANCELLED, cancellation_reason=reason, message=message, heartbeat_at=timezone.now()
    )
