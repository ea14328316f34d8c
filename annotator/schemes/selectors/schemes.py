"""Looking up a project's schemes."""

from annotator.projects.models import Project, ProjectScheme
from corpus.scheme import Scheme
from corpus.scheme_changes.languages import adapt_to_language
from corpus.schemes import BUILT_IN_SCHEMES, built_in_scheme


def is_built_in(stored: ProjectScheme) -> bool:
    """Built-in schemes are never edited, so that their names mean the same in every project."""
    return stored.name in BUILT_IN_SCHEMES


def get_copy_source(project: Project, name: str, language: str, source_language: str | None = None) -> Scheme:
    """Return the built-in or project scheme called `name`, adapted to `language`.

    Without `source_language`, the project's scheme for `language` is preferred, and then the oldest.
    """
    schemes = project.schemes.filter(name=name).exclude(name__in=BUILT_IN_SCHEMES)
    if source_language:
        schemes = schemes.filter(language=source_language)
    if source := schemes.filter(language=language).first() or schemes.first():
        return adapt_to_language(source.scheme, source.language, language).scheme
    return built_in_scheme(name, language)


def get_default_schemes(project: Project) -> dict[str, ProjectScheme]:
    """Return the scheme that new texts get, by language."""
    return {stored.language: stored for stored in project.schemes.order_by("is_default", "-pk")}
