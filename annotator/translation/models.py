"""Systems and suites each keep a snapshot of the source, so correcting a document cannot invalidate them.

Their rows reference a document, and are deleted when its text is deleted permanently.
"""

from django.db import models
from django.db.models import F
from django.urls import reverse

from annotator.accounts.models import User
from annotator.annotations.models import Annotation
from annotator.projects.models import Project
from annotator.texts.models import Document
from corpus import limits


class System(models.Model):
    """One system's translation of one document. Translations of the same name are scored together."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="systems")
    # Of the translation.
    language = models.CharField(max_length=8)
    name = models.CharField(max_length=limits.NAME_LENGTH)
    description = models.TextField(blank=True)
    # The document's, when the translation was stored.
    tokens_digest = models.CharField(max_length=64)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["document", "language", "name"], name="one_system_of_a_name")
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("mt-system", args=[self.pk])

    @property
    def is_current(self) -> bool:
        return self.tokens_digest == self.document.tokens_digest

    @property
    def can_be_repaired(self) -> bool:
        return (self.document.language, self.language) == ("en", "fr")


class SystemContent(models.Model):
    """A system's text and alignment, in a separate table so that listings never read them."""

    system = models.OneToOneField(System, models.CASCADE, primary_key=True, related_name="content")
    # As the system wrote it, a line for each source sentence.
    text = models.TextField()
    # A `corpus.translation.parallel.SystemOutput` as JSON.
    output = models.TextField()

    def __str__(self) -> str:
        return f"content of system {self.pk}"


class StoredScore(models.Model):
    """A cache of a system's counts against the reference. It is used only while its key is current."""

    is_cache = True

    system = models.OneToOneField(System, models.CASCADE, primary_key=True, related_name="+")
    key = models.CharField(max_length=64)
    # A `corpus.translation.system_scores.SystemScore` as JSON, or `null` if the system is out of date.
    content = models.TextField()

    def __str__(self) -> str:
        return f"score of system {self.pk}"


class Suite(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="suites")
    name = models.CharField(max_length=limits.NAME_LENGTH)
    # Of the translations.
    language = models.CharField(max_length=8)
    seed = models.PositiveIntegerField()
    # By category.
    quotas = models.JSONField()
    # How many pronouns fit no category, by reason.
    left_out = models.JSONField(default=dict)
    # How many of the requested texts had no annotation that counts, by reason.
    excluded_texts = models.JSONField(default=dict)
    # The number of its pronouns when it was frozen. None while it is under review.
    frozen_size = models.PositiveIntegerField(null=True)
    # The tasks that the project's members may work on.
    open_tasks = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_suite_of_a_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("mt-comparison" if self.is_frozen else "mt-suite", args=[self.pk])

    @property
    def is_frozen(self) -> bool:
        return self.frozen_size is not None

    def get_active_texts(self) -> models.QuerySet["SuiteText"]:
        """Return the suite's texts, excluding those in the trash."""
        return self.texts.filter(document__text__project=F("suite__project")).select_related("document__text")

    def get_active_items(self) -> models.QuerySet["Item"]:
        return Item.objects.filter(text__in=self.get_active_texts())


class SuiteText(models.Model):
    suite = models.ForeignKey(Suite, models.CASCADE, related_name="texts")
    document = models.ForeignKey(Document, models.CASCADE, related_name="suite_texts")
    # Empty if the suite came from a file with other words than the document's.
    tokens_digest = models.CharField(max_length=64, blank=True)
    # The annotation that its items were drawn from, and its status then. Both are empty for a suite file.
    annotation = models.ForeignKey(Annotation, models.SET_NULL, null=True, related_name="+")
    annotation_status = models.TextField(default="")
    # A `corpus.translation.suite.SuiteFileText` as JSON, without its items.
    content = models.TextField()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["suite", "document"], name="a_text_once_in_a_suite")]

    def __str__(self) -> str:
        return self.document.text.name


class ItemStatus(models.TextChoices):
    DRAWN = "drawn"
    SPARE = "spare"
    REJECTED = "rejected"


class Item(models.Model):
    """A pronoun that fits a category. Freezing keeps only the drawn ones."""

    text = models.ForeignKey(SuiteText, models.CASCADE, related_name="items")
    standing = models.CharField(max_length=8, choices=ItemStatus)
    category = models.CharField(max_length=30)
    # The reference's pronoun, over which a draw is balanced. Can be empty.
    expected = models.TextField(default="")
    # A `corpus.translation.suite.SuiteItem` as JSON.
    content = models.TextField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"pronoun {self.pk}"


class JudgingTask(models.TextChoices):
    JUDGING = "judging", "Judging"
    SELECTION = "selection", "Pronoun selection"


class Case(models.Model):
    """What a judge is shown. Systems with the same translation share a case, which survives their
    deletion.
    """

    item = models.ForeignKey(Item, models.CASCADE, related_name="cases")
    task = models.CharField(max_length=9, choices=JudgingTask)
    # A hash of the judged content. It is used in URLs and as the queue order, and reveals no system.
    key = models.CharField(max_length=32, unique=True)
    # A `corpus.translation.display.ItemDisplay` as JSON.
    display = models.TextField()
    # The translation of the pronoun and the heads, by which an accepted one is remembered. Can be empty.
    wording = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.key


class Outcome(models.Model):
    """A system's result on an item. `case` is null if the system's source had a different token there."""

    system = models.ForeignKey(System, models.CASCADE, related_name="outcomes")
    item = models.ForeignKey(Item, models.CASCADE, related_name="outcomes")
    matches = models.BooleanField(default=False)
    # The forms that translate the pronoun, separated by spaces.
    forms = models.TextField(blank=True)
    case = models.ForeignKey(Case, models.CASCADE, null=True, related_name="outcomes")
    gap = models.ForeignKey(Case, models.CASCADE, null=True, related_name="gap_outcomes")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["system", "item"], name="one_outcome_of_an_item")]

    def __str__(self) -> str:
        return f"outcome {self.pk}"


class Judgement(models.Model):
    case = models.ForeignKey(Case, models.CASCADE, related_name="judgements")
    judge = models.ForeignKey(User, models.PROTECT, related_name="judgements")
    # The names of the chosen options, sorted and separated by spaces.
    answer = models.CharField(max_length=500)
    # A lead's answer, which overrides the votes. A case has at most one.
    is_decision = models.BooleanField(default=False)
    judged_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["case", "judge"], name="one_judgement_a_judge")]

    def __str__(self) -> str:
        return self.answer
