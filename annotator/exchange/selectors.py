"""Which annotations an export holds."""

from typing import Literal

from msgspec import Struct

from annotator.annotations.models import Annotation, Kind
from annotator.annotations.querysets import AnnotationQuerySet
from annotator.projects.models import Project
from corpus.errors import InputError
from corpus.names import validate_name

AnnotationScope = Literal["start", "person", "gold", "all"]

# These formats hold the texts alone, so they need no choice of annotation.
TEXT_ONLY_FORMATS = ("aligned", "tmx")


class ExportSelection(Struct, frozen=True, kw_only=True):
    # A key of annotator.exchange.formats.FORMATS.
    format: str
    # "all" is every annotator's work and gold. None is the starting point, if nobody has annotated.
    whose: AnnotationScope | None = None
    # The username, if `whose` is "person".
    annotator: str | None = None
    # Text names. Empty selects the whole project.
    texts: tuple[str, ...] = ()
    # Whether missing word links are computed before a pronoun table is written.
    align: bool = True
    # Whether gold with open decisions is exported, with its disputed values unlabelled.
    include_unfinished: bool = False

    def get_scope(self) -> AnnotationScope:
        return self.whose or ("start" if self.annotator is None else "person")


def get_annotations_to_export(project: Project, selection: ExportSelection) -> AnnotationQuerySet:
    """Return the selected annotations in a stable order, without unedited copies of the starting point.

    Raise InputError if there are none, or if `selection` names an unknown text.
    """
    annotations = Annotation.objects.filter(document__text__project=project)
    if names := {validate_name(name, "a text") for name in selection.texts}:
        if unknown_names := names - set(project.texts.values_list("name", flat=True)):
            known_names = ", ".join(project.texts.values_list("name", flat=True)[:20]) or "none yet"
            raise InputError(f"{project} has no text {min(unknown_names)!r}; its texts are: {known_names}")
        annotations = annotations.filter(document__text__name__in=names)
    whose, scope = selection.get_scope(), " in these texts" if names else ""
    if selection.whose is None and whose == "start" and selection.format not in TEXT_ONLY_FORMATS:
        _check_no_work(annotations, f"{project} has people's work{scope}")
    selected, description = {
        "start": (annotations.filter(kind=Kind.START), "texts"),
        "gold": (annotations.filter(kind=Kind.GOLD), "gold annotation"),
        "all": (annotations.begun(), "annotator's work and no gold"),
        "person": (
            annotations.begun().filter(annotator__username__iexact=selection.annotator or ""),
            f"annotation by {selection.annotator}",
        ),
    }[whose]
    if not selected.exists():
        raise InputError(f"{project} has no {description}{scope}")
    return selected.select_related("scheme", "annotator", "document__text").order_by(
        "-kind", "annotator__username", "document"
    )


def _check_no_work(annotations: AnnotationQuerySet, cause: str) -> None:
    owners = set(annotations.begun().values_list("annotator__username", flat=True))
    if not owners:
        return
    usernames = sorted(owners - {None})
    choices = [
        *([f"--annotator NAME ({', '.join(usernames[:20])})"] if usernames else []),
        *(["--gold"] if None in owners else []),
        "--all",
    ]
    raise InputError(
        f"{cause}, so choose what to export: {', '.join(choices)}, or --start for the starting point. "
        'In the API, "whose" is "person" with "annotator", "gold", "all" or "start"'
    )
