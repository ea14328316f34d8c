"""Opening, saving to, finishing and reopening an annotation."""

from collections.abc import Callable

from django.db import transaction
from django.utils import timezone

from annotator.accounts.models import User
from annotator.annotations.choices import Baseline
from annotator.annotations.models import Annotation, Kind
from annotator.annotations.selectors.content import get_basis_digest
from annotator.annotations.selectors.lookups import find_edit_version
from annotator.annotations.services.edits import apply_new_edit, lock_annotation
from annotator.annotations.services.modifications import WORK_FIELDS, update_work_flags
from annotator.annotations.services.rebase import rebase_edit
from annotator.annotations.services.store import copy_annotation, get_or_create_annotation
from annotator.texts.models import Document
from corpus.edit import Edit
from corpus.errors import InputError, StaleVersionError


class StaleAnnotationError(StaleVersionError):
    """The editor has not seen that the annotation was replaced or finished."""


def open_annotation(document: Document, user: User) -> Annotation:
    """Return the user's annotation. An unedited copy is refreshed if the starting point has changed."""
    annotation = get_or_create_annotation(document, user)
    corrected = document.annotations.filter(kind=Kind.START, version__gt=annotation.copied_version)
    if not annotation.has_work and corrected.exists():
        with transaction.atomic():
            start = corrected.select_for_update().get()
            lock_annotation(annotation)
            if not annotation.has_work and annotation.copied_version < start.version:
                copy_annotation(start, annotation)
    return annotation


@transaction.atomic
def save_edit(
    *,
    annotation: Annotation,
    edit: Edit,
    author: User,
    seen_basis: str | None,
    prepare: Callable[[Edit], Edit] = lambda edit: edit,
) -> int:
    """Return the version after `edit`. `prepare` is called under the lock, if the edit is new."""
    lock_annotation(annotation)
    if version := find_edit_version(annotation.pk, edit.id):
        return version
    if annotation.finished_at or seen_basis not in (None, get_basis_digest(annotation)):
        raise StaleAnnotationError
    return apply_new_edit(annotation=annotation, edit=rebase_edit(annotation, prepare(edit)), author=author)


@transaction.atomic
def set_finished(annotation: Annotation, *, finished: bool) -> None:
    """Finish or reopen an annotation. `review.gold.finish_annotation` also checks gold's decisions."""
    lock_annotation(annotation)
    if annotation.kind == Kind.START:
        raise InputError("the starting point is nobody's work, and cannot be finished")
    if finished:
        annotation.finished_at = annotation.finished_at or timezone.now()
        annotation.reopened_with = ""
    else:
        annotation.finished_at = None
        if annotation.kind == Kind.PERSON and annotation.baseline == Baseline.WHOLE:
            annotation.baseline = Baseline.PARTIAL
    update_work_flags(annotation)
    annotation.save(update_fields=["finished_at", "reopened_with", "baseline", *WORK_FIELDS])
