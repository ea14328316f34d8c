import hashlib
from functools import lru_cache

import msgspec
from django.db import models
from django.urls import reverse

from annotator.accounts.models import User
from corpus import limits
from corpus.roles import ensure_roles, strip_roles
from corpus.scheme import Scheme


class VisibleProjectManager(models.Manager["Project"]):
    def get_queryset(self) -> models.QuerySet["Project"]:
        return super().get_queryset().filter(hidden=False)


class Project(models.Model):
    name = models.CharField(max_length=limits.NAME_LENGTH, unique=True)
    description = models.TextField(blank=True)
    show_translation = models.BooleanField(
        "Show the translation in the editor",
        default=True,
        help_text="Switch it off if each language is to be annotated on its own.",
    )
    assisted = models.BooleanField(
        "Assisted mode",
        default=False,
        help_text="Ranks antecedents and suggests functions. Faster, but suggestions can bias annotators.",
    )
    kappa_threshold = models.FloatField(
        default=0.8, help_text="The agreement dashboard marks each kappa below this."
    )
    assigned_only = models.BooleanField(
        "Annotators see only the documents assigned to them",
        default=False,
        help_text="The first assignment switches this on. Practice texts and work already begun stay open.",
    )
    # In the trash, or the placeholder project of a text that is.
    hidden = models.BooleanField(default=False, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = VisibleProjectManager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.pk])

    def members(self) -> models.QuerySet["Membership"]:
        return self.memberships.select_related("user").order_by("user__username")


class Role(models.TextChoices):
    ANNOTATOR = "annotator"
    LEAD = "lead"


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role, default=Role.ANNOTATOR)
    # The codes of the languages that the member can be assigned; empty for all.
    languages = models.JSONField(default=list, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_in_a_project")]

    def __str__(self) -> str:
        return f"{self.user} is {self.role} in {self.project}"

    def can_annotate(self, language: str) -> bool:
        return not self.languages or language in self.languages


class ProjectScheme(models.Model):
    """A scheme that a project uses for one language. New texts get the chosen default, or else the oldest."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="schemes")
    language = models.CharField(max_length=8)
    name = models.CharField(max_length=limits.NAME_LENGTH)
    # A corpus.scheme.Scheme as JSON.
    definition = models.TextField()
    is_default = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["project", "language", "name"], name="one_scheme_of_a_name")
        ]

    def __str__(self) -> str:
        return f"{self.name} ({self.language})"

    @property
    def scheme(self) -> Scheme:
        return _decode_scheme(self.definition)

    @property
    def digest(self) -> str:
        """Changes with any attribute, value or role."""
        return _compute_digest(self.definition)


@lru_cache(maxsize=64)
def _decode_scheme(definition: str) -> Scheme:
    return msgspec.json.decode(definition, type=Scheme)


@lru_cache(maxsize=64)
def _compute_digest(definition: str) -> str:
    """Roles that the names imply are omitted, so digests from before roles were stored remain valid.

    Queued edits, queued jobs and the history of scheme changes hold such digests.
    """
    levels = []
    for level in _decode_scheme(definition).levels:
        stripped_level = strip_roles(level)
        levels.append(stripped_level if ensure_roles(stripped_level) == level else level)
    return hashlib.sha256(msgspec.json.encode(levels)).hexdigest()[:12]
