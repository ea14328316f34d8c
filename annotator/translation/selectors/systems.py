"""Reading systems and their stored translations."""

import msgspec
from django.db.models import QuerySet

from annotator.projects.models import Project
from annotator.translation.models import System, SystemContent
from corpus.translation.parallel import SystemOutput


def get_project_systems(project: Project) -> QuerySet[System]:
    return System.objects.filter(document__text__project=project).select_related("document__text")


def load_output(system: System) -> SystemOutput:
    """Return the stored output. Unless `system.is_current`, its source differs from the document's."""
    content = SystemContent.objects.values_list("output", flat=True).get(system=system)
    return msgspec.json.decode(content, type=SystemOutput)


def load_text(system: System) -> str:
    return SystemContent.objects.values_list("text", flat=True).get(system=system)


def load_lines(system: System) -> list[str]:
    return load_text(system).split("\n")[:-1]
