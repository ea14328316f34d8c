"""Reading invitations."""

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.accounts.secrets import hash_secret
from annotator.people.models import Invitation
from annotator.projects.models import Membership, Role


def get_authorized_invitations() -> QuerySet[Invitation]:
    """Return the invitations whose creator can sign in and leads the project."""
    lead_memberships = Membership.objects.filter(
        project=OuterRef("project"), user=OuterRef("created_by"), role=Role.LEAD
    )
    return Invitation.objects.filter(
        Q(created_by__is_superuser=True) | Exists(lead_memberships), created_by__is_active=True
    )


def get_open_invitations() -> QuerySet[Invitation]:
    return get_authorized_invitations().filter(expires_at__gt=timezone.now(), project__hidden=False)


def find_invitation(secret: str) -> Invitation | None:
    return get_open_invitations().select_related("project").filter(digest=hash_secret(secret)).first()
