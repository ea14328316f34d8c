"""Only leads can access a project's schemes. Every member can read its guidelines."""

from django.shortcuts import get_object_or_404

from annotator.accounts.models import User
from annotator.projects.access import get_managed_projects, get_member_projects
from annotator.projects.models import Project, ProjectScheme


def get_managed_scheme_or_404(user: User, scheme_id: int) -> ProjectScheme:
    schemes = ProjectScheme.objects.filter(project__in=get_managed_projects(user)).select_related("project")
    return get_object_or_404(schemes, pk=scheme_id)


def get_member_project_or_404(user: User, project_id: int) -> Project:
    return get_object_or_404(get_member_projects(user), pk=project_id)
