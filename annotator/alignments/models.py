from django.db import models
from django.db.models import F, Q
from django.urls import reverse

from annotator.jobs.models import Job
from annotator.texts.models import Document
from corpus.alignment import Group


class Pair(models.Model):
    """Two documents of a text. The older one is the source."""

    source = models.ForeignKey(Document, models.CASCADE, related_name="pairs_as_source")
    target = models.ForeignKey(Document, models.CASCADE, related_name="pairs_as_target")
    # Incremented by every change to its groups. 0 until the sentences are aligned.
    revision = models.PositiveIntegerField(default=0)
    sentence_job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    word_job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["source", "target"], name="one_pair_of_two_documents"),
            models.CheckConstraint(condition=Q(source__lt=F("target")), name="older_document_is_source"),
        ]

    def __str__(self) -> str:
        return f"{self.source.text.name} ({self.source.language.upper()}–{self.target.language.upper()})"

    def get_absolute_url(self) -> str:
        return reverse("alignment", args=[self.source_id, self.target_id])

    def order_documents(self, document_id: int) -> tuple[Document, Document]:
        """Return both documents, the one with `document_id` first."""
        return (self.source, self.target) if self.source_id == document_id else (self.target, self.source)


class SentenceGroup(models.Model):
    """A correction replaces the row, so a stale form that holds its id cannot revert a newer change."""

    pair = models.ForeignKey(Pair, models.CASCADE, related_name="groups", db_index=False)
    # The number of sentences of both documents that precede it.
    position = models.PositiveIntegerField()
    # Half-open ranges of sentence numbers.
    source_start = models.PositiveIntegerField()
    source_end = models.PositiveIntegerField()
    target_start = models.PositiveIntegerField()
    target_end = models.PositiveIntegerField()
    confidence = models.FloatField()
    fixed = models.BooleanField()
    # Automatic links as JSON, in token indices. "", unlike "[]", means that they have not been computed.
    links = models.TextField(blank=True)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["pair", "position"], name="one_group_at_a_position")]
        indexes = [models.Index(fields=["pair"], condition=Q(links=""), name="groups_without_links")]

    def __str__(self) -> str:
        return str(self.group)

    @property
    def group(self) -> Group:
        source, target = range(self.source_start, self.source_end), range(self.target_start, self.target_end)
        return Group(tuple(source), tuple(target), self.confidence, self.fixed)


class OwnWordLinks(models.Model):
    """A stored `corpus.alignment.ManualLinks`: manual or imported links, which no aligner changes."""

    pair = models.ForeignKey(Pair, models.CASCADE, related_name="own_links")
    # Half-open ranges of token positions.
    source_start = models.PositiveIntegerField()
    source_end = models.PositiveIntegerField()
    target_start = models.PositiveIntegerField()
    target_end = models.PositiveIntegerField()
    links = models.TextField()
    # From a file, and replaced by the next import. Links that are set per word take precedence.
    imported = models.BooleanField()

    class Meta:
        ordering = ["-imported", "pk"]

    def __str__(self) -> str:
        return f"links of tokens {self.source_start} to {self.source_end}"
