from datetime import timedelta

from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotator.accounts.models import User
from annotator.projects.models import Project

HEARTBEAT_INTERVAL = timedelta(seconds=5)
HEARTBEAT_TIMEOUT = 12 * HEARTBEAT_INTERVAL


class JobState(models.TextChoices):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Job(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    started_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="jobs")
    title = models.CharField(max_length=300)
    # The name under which the task function is registered, and its keyword arguments.
    task_name = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=9, choices=JobState, default=JobState.WAITING)
    share_done = models.FloatField(default=0)
    # The current step, or the cause of the failure.
    message = models.TextField(blank=True)
    # What was deleted since the job was queued. A job that continues and then fails counts as cancelled.
    cancellation_reason = models.TextField(blank=True, default="", db_default="")
    # A list of annotator.site.reports.ReportEntry.
    report = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)
    heartbeat_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    @property
    def interrupted(self) -> bool:
        """Whether the job is marked as running, but its worker's heartbeat has timed out."""
        cutoff = timezone.now() - HEARTBEAT_TIMEOUT
        return self.state == JobState.RUNNING and self.heartbeat_at is not None and self.heartbeat_at < cutoff

    @property
    def cancelled(self) -> bool:
        return self.state == JobState.CANCELLED

    @property
    def failed(self) -> bool:
        """Whether the job ended without completing, and can be retried."""
        return self.state == JobState.FAILED or self.cancelled or self.interrupted

    @property
    def active(self) -> bool:
        return self.state != JobState.DONE and not self.failed

    def format_cancellation(self) -> str:
        return f"The job was cancelled because {self.cancellation_reason}. What it had finished is kept."


class JobFile(models.Model):
    """An upload or a result. It lives in the database, so a worker on any machine can reach it."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="files")
    name = models.CharField(max_length=300)
    content = models.BinaryField()
    is_result = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name
