from datetime import timedelta

from django.db import models
from django.urls import reverse

from annotator.accounts.models import User
from annotator.projects.models import Project
from corpus import limits
from corpus.formats.raw.model import RawSource

DRAFT_LIFETIME = timedelta(days=1)


class Draft(models.Model):
    """An upload that is stored while its owner checks the preview. None of it is in the project yet."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="drafts")
    owner = models.ForeignKey(User, models.CASCADE, related_name="drafts")
    name = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    scheme = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    # A corpus.formats.raw.model.RawReadOptions.
    options = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name or f"draft {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("preview-text", args=[self.pk])


class DraftFile(models.Model):
    draft = models.ForeignKey(Draft, models.CASCADE, related_name="files")
    name = models.CharField(max_length=300)
    content = models.BinaryField()
    # Empty for a file that holds all its languages.
    language = models.CharField(max_length=8, blank=True)
    # Empty if the encoding is detected.
    encoding = models.CharField(max_length=20, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def source(self) -> RawSource:
        return RawSource(self.name, bytes(self.content), self.language, self.encoding)
