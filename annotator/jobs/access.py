"""Only leads can access a project's jobs."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from annotator.accounts.models import User
from annotator.jobs.models import Job, JobFile, JobState
from annotator.projects.access import get_managed_projects
from annotator.projects.models import Role


def get_managed_jobs(user: User) -> QuerySet[Job]:
    return Job.objects.filter(project__in=get_managed_projects(user))


def get_observable_jobs(user: User) -> QuerySet[Job]:
    """Return the jobs of the projects that `user` leads, and the cancelled ones of those in the trash."""
    cancelled_jobs = Job.objects.filter(state=JobState.CANCELLED)
    if not user.is_superuser:
        lead_memberships = user.memberships.filter(role=Role.LEAD)
        cancelled_jobs = cancelled_jobs.filter(project__in=lead_memberships.values("project"))
    return get_managed_jobs(user) | cancelled_jobs


def get_managed_job_or_404(user: User, job_id: int) -> Job:
    return get_object_or_404(get_managed_jobs(user).select_related("project"), pk=job_id)


def get_result_file_or_404(user: User, job_id: int) -> JobFile:
    """Return the job's newest result."""
    result_files = get_managed_job_or_404(user, job_id).files.filter(is_result=True)
    return get_object_or_404(result_files.reverse()[:1])
