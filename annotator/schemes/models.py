from django.db import models

from annotator.projects.models import Project


class Guidelines(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="guidelines")
    # Markdown.
    text = models.TextField(blank=True)
    # Increases with each save, so that a form based on an older text cannot overwrite this one.
    revision = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"guidelines of project {self.pk}"
