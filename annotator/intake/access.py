"""Fetching a draft for its owner."""

from django.shortcuts import get_object_or_404

from annotator.accounts.models import User
from annotator.intake.models import Draft
from annotator.projects.access import get_managed_projects


def get_owned_draft_or_404(user: User, draft_id: int) -> Draft:
    drafts = user.drafts.filter(project__in=get_managed_projects(user)).select_related("project")
    return get_object_or_404(drafts, pk=draft_id)
