"""Looking up projects and their schemes."""

from annotator.projects.models import Project
from corpus.errors import InputError
from corpus.names import validate_name
from corpus.scheme import Scheme
from corpus.schemes import BUILT_IN_SCHEMES, DEFAULT_SCHEME, built_in_scheme


def get_project_by_name(name: str) -> Project:
    if project := Project.objects.filter(name=validate_name(name, "a project")).first():
        return project
    project_names = ", ".join(Project.objects.values_list("name", flat=True)[:20]) or "none yet"
    raise InputError(f"there is no project {name!r}; the projects are: {project_names}")


def resolve_scheme(
    project: Project, language: str, name: str | None = None, hint: str | None = None
) -> Scheme:
    """Return the project's or the built-in scheme named `name`.

    Without `name`: the default that a lead chose, the one that `hint` names, or what the project uses.
    """
    schemes = project.schemes.filter(language=language)
    if not name and (default := schemes.filter(is_default=True).first()):
        return default.scheme
    name = name or hint
    if stored := (schemes.filter(name=name) if name else schemes).first():
        return stored.scheme
    used_elsewhere = project.schemes.filter(name__in=BUILT_IN_SCHEMES).values_list("name", flat=True)
    return built_in_scheme(name or used_elsewhere.first() or DEFAULT_SCHEME, language)
