"""The progress page that a view returns while a job fills the cache behind its metrics."""

from datetime import timedelta

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from annotator.accounts.access import get_authenticated_user
from annotator.jobs.models import JobState
from annotator.jobs.selectors import find_jobs
from annotator.jobs.services.queue import start_job
from annotator.projects.models import Project
from annotator.site.document_cache import CacheMiss

# About one second of computation.
MAX_DOCUMENTS_PER_REQUEST = 25
# For this long after a job, the request computes the remainder. Otherwise continuous edits could starve it.
GRACE_PERIOD = timedelta(minutes=1)


def defer_to_job_if_large(request: HttpRequest, cache_miss: CacheMiss | None) -> HttpResponse | None:
    """Return the progress page of the job that fills the cache, starting that job if necessary.

    Return None if the view should compute the missing values itself: there are few, a job has just
    finished, or the request is a download or not a GET.
    """
    if cache_miss is None or cache_miss.document_count <= MAX_DOCUMENTS_PER_REQUEST:
        return None
    if request.method != "GET" or "download" in request.GET:
        return None
    project = Project.objects.get(pk=cache_miss.project_id)
    is_recent = Q(state=JobState.WAITING) | Q(heartbeat_at__gt=timezone.now() - GRACE_PERIOD)
    jobs = find_jobs(project, cache_miss.task_name, **cache_miss.arguments).exclude(state=JobState.CANCELLED)
    job = jobs.filter(is_recent).first() or start_job(
        cache_miss.task_name,
        project=project,
        user=get_authenticated_user(request),
        title=cache_miss.job_title,
        arguments=cache_miss.arguments,
    )
    if job.state == JobState.DONE:
        return None
    # The page reloads itself when the job ends.
    return render(request, "jobs/job.html", {"job": job, "project": project}, status=202)
