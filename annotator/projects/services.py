from functools import lru_cache

import msgspec
from django.db import transaction
from msgspec.structs import replace

from annotator.accounts.models import User
from annotator.accounts.services import get_or_create_user
from annotator.projects.models import Membership, Project, ProjectScheme, Role
from corpus.errors import InputError
from corpus.names import UniqueNames, validate_name
from corpus.roles import ensure_roles, strip_roles
from corpus.scheme import Scheme
from corpus.schemes import BUILT_IN_SCHEMES


@transaction.atomic
def create_project(project: Project, *, lead: User) -> Project:
    project.save()
    project.memberships.create(user=lead, role=Role.LEAD)
    return project


def lock_project(project_id: int) -> None:
    """Lock the project's row until the transaction ends. Rows that refer to it can still be written."""
    if Project.objects.select_for_update(no_key=True).filter(pk=project_id).first() is None:
        raise InputError("the project has been deleted")


def lock_scheme(stored: ProjectScheme) -> None:
    """Reload `stored`, and lock its row until the transaction ends."""
    stored.refresh_from_db(from_queryset=ProjectScheme.objects.select_for_update(no_key=True))


def get_or_create_project(name: str) -> Project:
    """Return the project named `name`, which is created if it does not exist."""
    return Project.objects.get_or_create(name=validate_name(name, "a project"))[0]


def get_or_create_member(project: Project, name: str) -> User:
    """Return the account named `name`, which is created and added to `project` as needed."""
    user = get_or_create_user(name)
    Membership.objects.get_or_create(project=project, user=user)
    return user


@transaction.atomic
def store_scheme(project: Project, language: str, scheme: Scheme) -> ProjectScheme:
    """Return the project's copy of `scheme`, shared by all documents that have the same attributes.

    The stored roles win over those of `scheme`, because a lead may have changed them since its first import.
    """
    lock_project(project.pk)
    scheme = replace(scheme, levels=tuple(map(ensure_roles, scheme.levels)))
    project_schemes = list(project.schemes.filter(language=language))

    def has_other_roles(candidate: ProjectScheme) -> bool:
        return candidate.scheme.levels != scheme.levels

    def get_rank(candidate: ProjectScheme) -> tuple[bool, ...]:
        # A fresh copy equals its original, so the name decides between them.
        return candidate.name != scheme.name, has_other_roles(candidate), not candidate.is_default

    for candidate in sorted(project_schemes, key=get_rank):
        # A lead cannot change a built-in scheme's roles, so a scheme with others needs a copy of its own.
        if candidate.name in BUILT_IN_SCHEMES and has_other_roles(candidate):
            continue
        if _get_structure(candidate.scheme) == _get_structure(scheme):
            return candidate
    name = UniqueNames(candidate.name for candidate in project_schemes).allocate(scheme.name)
    definition = msgspec.json.encode(replace(scheme, name=name)).decode()
    return project.schemes.create(language=language, name=name, definition=definition)


@lru_cache(maxsize=64)
def _get_structure(scheme: Scheme) -> tuple[object, ...]:
    return scheme.genre, *map(strip_roles, scheme.levels)
