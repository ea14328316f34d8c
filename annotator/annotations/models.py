import msgspec
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse

from annotator.accounts.models import User
from annotator.annotations.choices import Baseline
from annotator.annotations.choices import Kind as Kind
from annotator.annotations.querysets import AnnotationQuerySet, AnnotationStatus
from annotator.projects.models import Project, ProjectScheme
from annotator.texts.models import Document
from corpus import limits
from corpus.corrections import PositionMapping
from corpus.scheme_changes.mapping import ValueMapping, allows_value, group_attributes_by_name


class Source(models.Model):
    """What an imported file held besides markables. Annotations copied from it share the row."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="sources")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"source {self.pk}"


class Annotation(models.Model):
    """One full set of markables over a document."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="annotations")
    kind = models.CharField(max_length=6, choices=Kind)
    annotator = models.ForeignKey(User, models.PROTECT, null=True, related_name="annotations")
    scheme = models.ForeignKey(ProjectScheme, models.RESTRICT, related_name="annotations")
    source = models.ForeignKey(Source, models.RESTRICT, null=True, related_name="annotations")
    baseline = models.CharField(max_length=7, choices=Baseline, default=Baseline.PARTIAL)
    # Whether any markable differs from the baseline.
    is_modified = models.BooleanField(default=False)
    # False while it is a mere copy or placeholder, which may be replaced without losing anything.
    has_work = models.BooleanField(default=False)
    # Its annotator was shown gold, so the next edit sets `edited_after_gold`.
    saw_gold = models.BooleanField(default=False)
    edited_after_gold = models.BooleanField(default=False)
    begun_as_practice = models.BooleanField(default=False)
    # Increases by one with each edit, and when the markables are replaced as a whole.
    version = models.PositiveIntegerField(default=0)
    # The version of the last such replacement. An editor that has an older one must reload.
    base_version = models.PositiveIntegerField(default=0)
    # The version of the annotation that this one was last copied from.
    copied_version = models.PositiveIntegerField(default=0)
    # On all levels, without deleted ones.
    markable_count = models.IntegerField(default=0)
    pronoun_count = models.IntegerField(default=0)
    complete_count = models.IntegerField(default=0)
    # Time between edits, pauses left out, and the pronouns completed in that time.
    active_seconds = models.FloatField(default=0)
    timed_pronouns = models.IntegerField(default=0)
    # What the lead said when reopening finished work.
    reopened_with = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    edited_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    set_aside_at = models.DateTimeField(null=True)

    objects = AnnotationQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["document", "annotator"], name="one_annotation_a_person"),
            models.UniqueConstraint(
                fields=["document", "kind"], condition=Q(annotator=None), name="one_start_and_one_gold"
            ),
            models.CheckConstraint(
                condition=Q(kind=Kind.PERSON, annotator__isnull=False)
                | Q(kind__in=[Kind.START, Kind.GOLD], annotator=None),
                name="only_a_person_has_an_annotator",
            ),
        ]

    def __str__(self) -> str:
        return self.annotator.username if self.annotator else self.get_kind_display()

    def get_absolute_url(self) -> str:
        return reverse("annotation", args=[self.pk])

    def get_status(self) -> AnnotationStatus:
        """One query. For many annotations, use `AnnotationQuerySet.get_statuses`."""
        return Annotation.objects.filter(pk=self.pk).get_statuses()[self.pk]

    def is_practice(self) -> bool:
        """Whether the editor shows gold's answers: on a practice text with gold, except to gold's sources."""
        return (
            self.kind == Kind.PERSON
            and self.document.text.training
            and Annotation.objects.filter(document=self.document_id).gold().exists()
            and not self.adjudications.exists()
        )


def build_practice_condition() -> Exists:
    """For documents: whether trainees practise on it, which needs gold in its own language."""
    return Exists(Annotation.objects.filter(document=OuterRef("pk"), document__text__training=True).gold())


class GoldView(models.Model):
    """A lead was shown a document's gold, possibly before they had an annotation of their own."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="gold_views", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "user"], name="one_gold_view_a_user")]

    def __str__(self) -> str:
        return f"{self.user} saw the gold of document {self.document_id}"


class StoredMarkable(models.Model):
    """One row for each markable, so that an edit costs the same in any size of document."""

    annotation = models.ForeignKey(Annotation, models.CASCADE, related_name="markables", db_index=False)
    level = models.CharField(max_length=limits.NAME_LENGTH)
    markable_id = models.CharField(max_length=limits.NAME_LENGTH)
    # A corpus.markable.Markable as JSON. A deleted one is `null`, and keeps its row and revision.
    state = models.TextField()
    # The state before the first edit (`null` if an edit made it), or "" if it was never edited.
    initial = models.TextField(default="")
    # The id of the last edit that touched it, or the annotation's base version.
    revision = models.CharField(max_length=64)
    # The annotation's version after that edit, or 0.
    version = models.PositiveIntegerField(default=0)
    # Derived from the state on every write: see `annotator.annotations.flags`.
    has_pointer = models.BooleanField(default=False)
    is_question = models.BooleanField(default=False, db_default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["annotation", "level", "markable_id"], name="one_markable_of_an_id"
            )
        ]
        indexes = [
            models.Index(
                fields=["annotation", "version"], condition=Q(version__gt=0), name="edited_markables"
            ),
            models.Index(fields=["annotation"], condition=Q(has_pointer=True), name="pointing_markables"),
            models.Index(fields=["annotation"], condition=Q(is_question=True), name="questions"),
        ]

    def __str__(self) -> str:
        return f"{self.level}:{self.markable_id}"


class Coverage(models.Model):
    """How many markables of the annotated level lie on each token of a block. See `coverage`."""

    annotation = models.ForeignKey(Annotation, models.CASCADE, related_name="coverage", db_index=False)
    block = models.PositiveIntegerField()
    # A byte for each token, without the zeros at the end.
    counts = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["annotation", "block"], name="one_count_a_block")]

    def __str__(self) -> str:
        return f"block {self.block} of annotation {self.annotation_id}"


class StoredEdit(models.Model):
    """An edit that was applied. It is never removed, and changes only with its tokens or scheme."""

    annotation = models.ForeignKey(Annotation, models.CASCADE, related_name="edits", db_index=False)
    client_id = models.CharField(max_length=64)
    # None for the pipeline.
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="edits")
    # The annotation's version after it.
    version = models.PositiveIntegerField()
    # A list of annotator.annotations.services.edits.Step as JSON.
    steps = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["annotation", "client_id"], name="an_edit_applies_once"),
            models.UniqueConstraint(fields=["annotation", "version"], name="one_edit_a_version"),
        ]

    def __str__(self) -> str:
        return self.client_id


class StoredCorrection(models.Model):
    """A correction that was made, kept so that an earlier edit can be rebased."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="corrections")
    # The digest of the tokens that it was made on.
    before = models.CharField(max_length=64)
    # A corpus.corrections.PositionMapping as JSON.
    content = models.TextField()
    description = models.TextField()
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.description

    @property
    def position_mapping(self) -> PositionMapping:
        return msgspec.json.decode(self.content, type=PositionMapping)


class SchemeChange(models.Model):
    """How the values of some annotations were mapped, so that an earlier edit can be rebased."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="scheme_changes")
    annotations = models.ManyToManyField(Annotation, related_name="scheme_changes")
    # The digest of the scheme that they had.
    before = models.CharField(max_length=64)
    # A list of corpus.scheme_changes.mapping.ValueMapping as JSON, one for each level that changed.
    content = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"scheme change {self.pk}"

    @property
    def mappings(self) -> list[ValueMapping]:
        return msgspec.json.decode(self.content, type=list[ValueMapping])

    def was_value_allowed(self, name: str, value: str) -> bool:
        """Return whether the scheme allowed `value` for the attribute `name` before the change."""
        attributes = (
            attribute
            for mapping in self.mappings
            for attribute in group_attributes_by_name(mapping.level).get(name, [])
        )
        return any(allows_value(attribute, value) for attribute in attributes)
