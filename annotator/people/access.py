"""Who may manage which account, membership and invitation."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from annotator.accounts.models import User
from annotator.people.models import Invitation
from annotator.people.selectors import get_open_invitations
from annotator.projects.access import get_managed_projects
from annotator.projects.models import Membership


def get_resettable_users(user: User) -> QuerySet[User]:
    """Return the users whose password `user` may reset: for a lead, those who have no other access."""
    if user.is_superuser:
        return User.objects.all()
    managed_projects = get_managed_projects(user)
    external_member_ids = Membership.objects.exclude(project__in=managed_projects).values("user")
    member_ids = Membership.objects.filter(project__in=managed_projects).values("user")
    return User.objects.filter(pk__in=member_ids, is_superuser=False).exclude(pk__in=external_member_ids)


def get_managed_invitations(user: User) -> QuerySet[Invitation]:
    return get_open_invitations().filter(project__in=get_managed_projects(user))


def get_managed_membership_or_404(user: User, membership_id: int) -> Membership:
    return get_object_or_404(Membership, project__in=get_managed_projects(user), pk=membership_id)
