"""Adding schemes to a project, deleting them, and choosing the default."""

import msgspec
from django.db import transaction
from django.db.models import QuerySet
from msgspec.structs import replace

from annotator.projects.models import Project, ProjectScheme
from annotator.projects.services import lock_project
from corpus.errors import InputError
from corpus.formats.mmax2.schemes import read_level
from corpus.languages import get_language_name
from corpus.names import validate_name
from corpus.role_assignment import inherit_roles
from corpus.role_proposal import propose_import_roles
from corpus.roles import ensure_roles
from corpus.scheme import Scheme
from corpus.scheme_changes.checks import check_dependencies
from corpus.schemes import BUILT_IN_SCHEMES, built_in_scheme


def merge_scheme_file(scheme: Scheme, content: bytes, file: str, language: str) -> Scheme:
    """Return `scheme` with the attributes of an MMAX2 scheme file on its annotated level.

    Names that `scheme` also has keep their roles.
    """
    uploaded_level = read_level(scheme.level, content, file)
    if not uploaded_level.attributes:
        raise InputError("the scheme has no attribute", file=file)
    try:
        check_dependencies(uploaded_level)
    except InputError as error:
        raise InputError(error.cause, file=file) from None
    uploaded_level = inherit_roles(propose_import_roles(uploaded_level, language), scheme.rules.level)
    return replace(
        scheme,
        levels=tuple(
            uploaded_level if level.name == uploaded_level.name else level for level in scheme.levels
        ),
    )


@transaction.atomic
def add_scheme(
    *, project: Project, language: str, name: str, scheme: Scheme, default: bool = False
) -> ProjectScheme:
    """Store a copy of a scheme under this name."""
    lock_project(project.pk)
    scheme = replace(
        scheme, name=validate_name(name, "a scheme"), levels=tuple(map(ensure_roles, scheme.levels))
    )
    if scheme.name in BUILT_IN_SCHEMES and scheme != built_in_scheme(scheme.name, language):
        raise InputError(f"{scheme.name} is the name of a built-in scheme; choose another")
    if project.schemes.filter(language=language, name=scheme.name).exists():
        raise InputError(f"the project has a scheme {scheme.name} for {get_language_name(language)} already")
    definition = msgspec.json.encode(scheme).decode()
    stored = project.schemes.create(language=language, name=scheme.name, definition=definition)
    if default:
        make_default(stored=stored)
    return stored


@transaction.atomic
def make_default(*, stored: ProjectScheme) -> None:
    """Make `stored` the scheme of new texts in its language."""
    schemes = stored.project.schemes.filter(language=stored.language)
    _lock_schemes_and_project(schemes, stored.project_id)
    schemes.update(is_default=False)
    stored.is_default = True
    stored.save(update_fields=["is_default"])


@transaction.atomic
def delete_scheme(*, stored: ProjectScheme) -> None:
    _lock_schemes_and_project(ProjectScheme.objects.filter(pk=stored.pk), stored.project_id)
    if stored.annotations.exists():
        raise InputError(f"documents use {stored.name}, perhaps in the trash; move them first")
    stored.delete()


def _lock_schemes_and_project(schemes: QuerySet[ProjectScheme], project_id: int) -> None:
    """In the order in which a scheme change takes these locks, so that the two cannot deadlock."""
    list(schemes.order_by("pk").select_for_update(no_key=True).values_list("pk"))
    lock_project(project_id)
