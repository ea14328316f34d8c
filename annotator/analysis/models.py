from django.db import models
from django.urls import reverse

from annotator.accounts.models import User
from annotator.annotations.models import Annotation, StoredEdit
from annotator.projects.models import Project
from annotator.texts.models import Text
from corpus import limits


class StoredIndex(models.Model):
    """A cached `Index` of an annotation, or its `Crossing` into a translation. See `DocumentCache`."""

    is_cache = True

    annotation = models.ForeignKey(Annotation, models.CASCADE, related_name="+", db_index=False)
    # The translation's language, or "" for the Index.
    into = models.CharField(max_length=8, blank=True)
    key = models.CharField(max_length=64)
    # MessagePack, compressed with Zstandard: PostgreSQL takes long to send large values.
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["annotation", "into"], name="one_index_of_a_kind")]

    def __str__(self) -> str:
        return f"index of annotation {self.annotation_id}"


class Genre(models.Model):
    """A text's genre. A text without a row has the genre of its scheme."""

    text = models.OneToOneField(Text, models.CASCADE, primary_key=True, related_name="genre")
    name = models.CharField(max_length=limits.NAME_LENGTH)

    def __str__(self) -> str:
        return self.name


class Relabelling(models.Model):
    """One label applied to many search results at once. Its edits contain the states that undo it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="relabellings")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    attribute = models.TextField()
    value = models.TextField()
    count = models.PositiveIntegerField()
    # How many of them an undo has restored.
    restored_count = models.PositiveIntegerField(default=0)
    edits = models.ManyToManyField(StoredEdit, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    # Set once no label is left to restore.
    undone_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.attribute}: {self.value}"

    def get_absolute_url(self) -> str:
        return reverse("relabellings", args=[self.project_id])
