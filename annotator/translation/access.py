"""Leads can access everything; other members only the queues that a lead has opened."""

from django.http import Http404
from django.shortcuts import get_object_or_404

from annotator.accounts.models import User
from annotator.projects.access import get_managed_projects, get_member_projects, is_project_lead
from annotator.translation.models import JudgingTask, Suite, System
from corpus.translation.selection import has_selection_task


def get_managed_system_or_404(user: User, system_id: int) -> System:
    systems = System.objects.filter(document__text__project__in=get_managed_projects(user))
    return get_object_or_404(systems.select_related("document__text__project"), pk=system_id)


def get_managed_suite_or_404(user: User, suite_id: int) -> Suite:
    suites = Suite.objects.filter(project__in=get_managed_projects(user))
    return get_object_or_404(suites.select_related("project"), pk=suite_id)


def get_suite_tasks(suite: Suite) -> list[JudgingTask]:
    if not suite.is_frozen:
        return []
    return list(JudgingTask) if has_selection_task(suite.language) else [JudgingTask.JUDGING]


def get_judgeable_suite_or_404(user: User, suite_id: int, task: str) -> Suite:
    suites = Suite.objects.filter(project__in=get_member_projects(user))
    suite = get_object_or_404(suites.select_related("project"), pk=suite_id)
    if task not in get_suite_tasks(suite) or not (
        task in suite.open_tasks or is_project_lead(user, suite.project_id)
    ):
        raise Http404
    return suite


def get_open_queues(user: User) -> list[tuple[Suite, JudgingTask]]:
    suites = Suite.objects.filter(project__in=get_member_projects(user)).select_related("project")
    return [(suite, task) for suite in suites for task in get_suite_tasks(suite) if task in suite.open_tasks]
