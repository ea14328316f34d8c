from secrets import token_urlsafe

from django.db import transaction
from django.urls import reverse

from annotator.accounts.models import ApiToken, User
from annotator.accounts.secrets import hash_secret
from annotator.assignments.models import Assignment
from annotator.people.models import Invitation
from annotator.people.selectors import get_open_invitations
from annotator.people.services.credentials import compute_expiry, delete_lapsed_credentials
from annotator.projects.models import Membership, Project, Role
from annotator.projects.services import lock_project
from corpus.errors import InputError


def create_invitation(
    *, project: Project, role: str, note: str, created_by: User, api_token: ApiToken | None = None
) -> str:
    """Return the path of a new invitation. `api_token` is the one that authenticated the request."""
    secret = token_urlsafe(24)
    project.invitations.create(
        role=role,
        note=note,
        digest=hash_secret(secret),
        created_by=created_by,
        api_token=api_token,
        expires_at=compute_expiry(),
    )
    return reverse("invitation", args=[secret])


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> None:
    """Saves `user` if the account is new. An invitation never lowers someone's role."""
    lock_project(invitation.project_id)
    if not get_open_invitations().filter(pk=invitation.pk).delete()[0]:
        raise InputError("this invitation has just been used or revoked")
    if user.pk is None:
        user.save()
    membership, _ = invitation.project.memberships.get_or_create(user=user)
    if invitation.role == Role.LEAD:
        membership.role = Role.LEAD
        membership.save()
    delete_lapsed_credentials(user)


@transaction.atomic
def change_member(member: Membership, *, role: str | None = None, languages: list[str] | None = None) -> None:
    """None leaves a value as it is stored."""
    lock_project(member.project_id)
    # The member may have been changed or removed since `member` was read.
    stored = Membership.objects.filter(pk=member.pk).first()
    if stored is None:
        return
    member.role = stored.role if role is None else role
    member.languages = stored.languages if languages is None else languages
    if member.role != Role.LEAD:
        _check_not_last_lead(member)
    member.save(update_fields=["role", "languages"])
    delete_lapsed_credentials(member.user)


@transaction.atomic
def remove_member(member: Membership) -> None:
    """Keep the member's annotations and begun assignments, and delete their other assignments."""
    lock_project(member.project_id)
    _check_not_last_lead(member)
    begun_document_ids = member.user.annotations.begun().values("document")
    assignments = Assignment.objects.filter(user=member.user, document__text__project=member.project)
    assignments.exclude(document__in=begun_document_ids).delete()
    member.delete()
    delete_lapsed_credentials(member.user)


def _check_not_last_lead(member: Membership) -> None:
    """Call inside the transaction in which `lock_project` locked the member's project."""
    if list(member.project.memberships.filter(role=Role.LEAD)) == [member]:
        raise InputError("a project needs a lead; make someone else lead first")


def lock_accounts(*users: User) -> None:
    """Read `users` again and lock them until the transaction ends, in id order to avoid a deadlock."""
    for user in sorted(users, key=lambda user: user.pk):
        user.refresh_from_db(from_queryset=User.objects.select_for_update(no_key=True))


@transaction.atomic
def change_account(
    user: User,
    *,
    changed_by: User,
    admin: bool | None,
    active: bool | None,
    can_create_projects: bool | None = None,
) -> None:
    """`changed_by` is the admin who makes the change. None leaves a right as it is."""
    if user == changed_by:
        raise InputError("ask another admin to change your own rights, so that the site always keeps one")
    lock_accounts(user, changed_by)
    # Two admins who demote each other concurrently would leave the site with none.
    if not (changed_by.is_active and changed_by.is_superuser):
        raise InputError("you are no longer an admin")
    user.is_superuser = user.is_staff = user.is_superuser if admin is None else admin
    user.is_active = user.is_active if active is None else active
    if can_create_projects is not None:
        user.can_create_projects = can_create_projects
    user.save(update_fields=["is_superuser", "is_staff", "is_active", "can_create_projects"])
    delete_lapsed_credentials(user)
