from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """A superuser is a site admin."""

    # Issuer and subject at the OpenID Connect provider, once the person has signed in there.
    single_sign_on = models.CharField(max_length=600, null=True, unique=True, editable=False)  # noqa: DJ001
    # Admins and leads can anyway. A lead gets this when a project of theirs is deleted permanently.
    can_create_projects = models.BooleanField(default=False, db_default=False)


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField("What the token is for", max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name
