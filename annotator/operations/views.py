import logging

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from annotator.jobs.selectors import is_queue_stalled
from annotator.operations.automatic_backups import get_backup_status


@login_not_required
@require_safe
def check_health(request: HttpRequest) -> JsonResponse:
    """For load balancers and monitors. Stalled jobs and old backups give 200, as people can still work."""
    try:
        job_status = "stalled" if is_queue_stalled() else "ok"
        backup_status, backup_age = get_backup_status()
    except Error:
        logging.getLogger(__name__).exception("the health check could not reach the database")
        return JsonResponse({"status": "down", "database": "down"}, status=503)
    return JsonResponse(
        {
            "status": "ok",
            "database": "ok",
            "jobs": job_status,
            "backup": backup_status,
            "backup_age_seconds": backup_age,
        }
    )
