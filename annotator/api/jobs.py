"""Background jobs."""

from django.db.models import QuerySet
from django.http import FileResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.models import User
from annotator.api.msgspec_support import build_json_schema
from annotator.api.resources import ResourceViewSet
from annotator.jobs.access import get_managed_jobs, get_observable_jobs, get_result_file_or_404
from annotator.jobs.models import Job
from annotator.jobs.services.queue import retry_job
from annotator.site.downloads import build_attachment
from corpus.scheme_changes.effects import Effects


class JobSerializer(serializers.ModelSerializer[Job]):
    active = serializers.BooleanField()
    failed = serializers.BooleanField(help_text="Also true if it was cancelled.")
    cancelled = serializers.BooleanField(help_text="Its project or text was deleted.")

    class Meta:
        model = Job
        fields = [
            "id",
            "project",
            "title",
            "active",
            "failed",
            "cancelled",
            "share_done",
            "message",
            "report",
            "created_at",
        ]


class JobViewSet(ResourceViewSet[Job]):
    """For leads. Poll a job until it is no longer active."""

    serializer_class = JobSerializer
    lookup_url_kwarg = "job_id"
    id_filters = {"project": "project"}

    def get_accessible_queryset(self, user: User) -> QuerySet[Job]:
        return get_observable_jobs(user) if self.action == "retrieve" else get_managed_jobs(user)

    @extend_schema(
        responses={(200, "application/zip"): bytes, (200, "application/json"): build_json_schema(Effects)}
    )
    @action(["get"], detail=True)
    def result(self, request: Request, job_id: int) -> FileResponse:
        """The file that a finished export made, or the values that a scheme change affects."""
        result_file = get_result_file_or_404(self.user, job_id)
        return build_attachment(result_file.name, result_file.content)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def retry(self, request: Request, job_id: int) -> Response:
        """Run a failed job again."""
        job = self.get_object()
        retry_job(job)
        return Response(JobSerializer(job).data)
