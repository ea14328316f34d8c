"""The annotators whose work can be selected."""

from django.db.models import QuerySet

from annotator.accounts.models import User
from annotator.annotations.models import Annotation, Kind
from annotator.annotations.querysets import AnnotationQuerySet
from annotator.projects.models import Project
from corpus.adjudication.items import GOLD
from corpus.errors import InputError


def _get_annotators(annotations: AnnotationQuerySet) -> QuerySet[User]:
    return User.objects.filter(pk__in=annotations.begun().values("annotator")).order_by("username")


def get_author_names(annotations: AnnotationQuerySet) -> list[str]:
    """Return the names of the annotators who have begun any of `annotations`, and GOLD if there is gold."""
    names = list(_get_annotators(annotations).values_list("username", flat=True))
    return [*names, GOLD] if annotations.filter(kind=Kind.GOLD).exists() else names


def resolve_author_name(project: Project, name: str) -> str:
    """Return the username of the project's annotator called `name` in any letter case, or raise
    InputError.
    """
    annotators = _get_annotators(Annotation.objects.filter(document__text__project=project))
    if user := annotators.filter(username__iexact=name).first():
        return user.username
    known_names = ", ".join(annotators.values_list("username", flat=True)) or "nobody yet"
    raise InputError(f"{name!r} has annotated nothing in {project}; its annotators are: {known_names}")
