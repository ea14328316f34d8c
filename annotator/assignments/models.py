from django.db import models
from django.db.models import Q

from annotator.accounts.models import User
from annotator.texts.models import Document


class Assignment(models.Model):
    """A primary annotator's work stands for the document until it has gold; a secondary's checks it."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="assignments")
    user = models.ForeignKey(User, models.CASCADE, related_name="assignments")
    is_primary = models.BooleanField(default=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["document", "user"], name="assigned_once"),
            models.UniqueConstraint(fields=["document"], condition=Q(is_primary=True), name="one_primary"),
        ]

    def __str__(self) -> str:
        return f"{self.document} to {self.user}"
