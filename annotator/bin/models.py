from django.db import models

from annotator.accounts.models import User
from annotator.projects.models import Project
from annotator.texts.models import Text
from corpus import limits


class BinEntry(models.Model):
    """A deleted project, or a deleted text of a project.

    A deleted text moves to a hidden placeholder project, so that no query needs to filter it out.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="bin_entries")
    text = models.OneToOneField(Text, models.CASCADE, null=True, related_name="+")
    name = models.CharField(max_length=limits.NAME_LENGTH)
    contents = models.TextField()
    deleted_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    deleted_at = models.DateTimeField(auto_now_add=True)
    # Permanently deleted; the worker has yet to remove the rows.
    destroyed = models.BooleanField(default=False)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name
