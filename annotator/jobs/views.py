from django.http import FileResponse, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.accounts.access import get_authenticated_user
from annotator.jobs.access import get_managed_job_or_404, get_observable_jobs, get_result_file_or_404
from annotator.jobs.services.queue import retry_job
from annotator.site.downloads import build_attachment


def job_page(request: HttpRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(
        get_observable_jobs(get_authenticated_user(request)).select_related("project"), pk=job_id
    )
    if job.project.hidden:
        return render(request, "jobs/deleted_project.html", {"job": job})
    context = {
        "job": job,
        "project": job.project,
        "problems": sum(line["kind"] == "error" for line in job.report),
        "result": job.files.filter(is_result=True).values_list("name", flat=True).last(),
    }
    return render(request, "jobs/job.html", context)


def get_job_progress(request: HttpRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(get_observable_jobs(get_authenticated_user(request)), pk=job_id)
    return JsonResponse({"active": job.active, "share": job.share_done, "message": job.message})


def download_job_result(request: HttpRequest, job_id: int) -> FileResponse:
    result = get_result_file_or_404(get_authenticated_user(request), job_id)
    return build_attachment(result.name, result.content)


@require_POST
def retry_failed_job(request: HttpRequest, job_id: int) -> HttpResponse:
    job = get_managed_job_or_404(get_authenticated_user(request), job_id)
    retry_job(job)
    return redirect(job)
