from django.db import models
from django.urls import reverse

from annotator.projects.models import Project
from corpus import limits


class Text(models.Model):
    """One work, in one or more languages."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="texts")
    name = models.CharField(max_length=limits.NAME_LENGTH)
    training = models.BooleanField(
        default=False,
        help_text="Annotators practise on it against gold, and it never counts toward agreement.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_text_of_a_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("text", args=[self.pk])


class Document(models.Model):
    """A text in one language. Its words are read with `annotator.texts.selectors.load_tokens`."""

    text = models.ForeignKey(Text, models.CASCADE, related_name="documents")
    language = models.CharField(max_length=8)
    token_count = models.PositiveIntegerField()
    sentence_count = models.PositiveIntegerField()
    # Changes whenever the tokens do, so it can key a cache.
    tokens_digest = models.CharField(max_length=64)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["text", "language"], name="one_document_a_language")]

    def __str__(self) -> str:
        return f"{self.text.name} ({self.language.upper()})"

    def get_absolute_url(self) -> str:
        # Not `reverse`: commands print this, and loading every view would double their start-up time.
        return f"/documents/{self.pk}/"


class DocumentTokens(models.Model):
    """Kept apart from the document, so that lists and edits never read it."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="stored_tokens")
    # A corpus.document.Tokens as JSON.
    content = models.TextField()

    def __str__(self) -> str:
        return f"tokens of document {self.pk}"
