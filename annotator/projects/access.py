"""Who may access which project. An inaccessible project answers 404, like a missing one."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from annotator.accounts.models import User
from annotator.projects.models import Project, Role


def get_member_projects(user: User) -> QuerySet[Project]:
    return Project.objects.all() if user.is_superuser else Project.objects.filter(memberships__user=user)


def get_managed_projects(user: User) -> QuerySet[Project]:
    """An admin leads every project."""
    if user.is_superuser:
        return Project.objects.all()
    return Project.objects.filter(memberships__user=user, memberships__role=Role.LEAD)


def is_project_lead(user: User, project_id: int) -> bool:
    return user.is_superuser or get_managed_projects(user).filter(pk=project_id).exists()


def can_create_projects(user: User) -> bool:
    """Leading a project that is in the trash counts too."""
    return user.is_superuser or user.can_create_projects or user.memberships.filter(role=Role.LEAD).exists()


def get_managed_project_or_404(user: User, project_id: int) -> Project:
    return get_object_or_404(get_managed_projects(user), pk=project_id)
