from django.db import models

from annotator.accounts.models import ApiToken, User
from annotator.projects.models import Project, Role


class Invitation(models.Model):
    """A link that makes one person a member. It is deleted when used."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role, default=Role.ANNOTATOR)
    note = models.CharField("For whom", max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    created_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    # The token that authenticated the creating request. Revoking it deletes the invitation.
    api_token = models.ForeignKey(ApiToken, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.role} in {self.project}"


class PasswordLink(models.Model):
    """A link with which `user` sets a password."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    created_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    api_token = models.ForeignKey(ApiToken, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"password reset link for {self.user}"
