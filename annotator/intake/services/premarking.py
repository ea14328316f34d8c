"""Pre-marking a document that is in a project already: preview, apply and undo."""

import hashlib
from typing import NamedTuple

from django.db import transaction
from msgspec.structs import replace

from annotator.accounts.models import User
from annotator.annotations.models import Annotation, Kind, StoredEdit
from annotator.annotations.selectors.rewrites import load_rewrite_versions
from annotator.annotations.services.edits import decode_steps, revise_annotation
from annotator.annotations.services.rewriting import lock_annotations
from annotator.annotations.services.store import load_document, refresh_copies
from annotator.annotations.services.undo import load_pending_steps, undo_edits
from annotator.site.reports import ReportEntry, format_count
from annotator.texts.models import Document
from corpus import document as corpus
from corpus.errors import InputError
from corpus.languages import get_language_name
from corpus.markable import Key, Markable
from corpus.pipeline.premark import can_premark, premark
from corpus.progress import Progress


class Premarking(NamedTuple):
    edit: StoredEdit
    added_count: int
    # The number of added markables that no undo has removed.
    pending_count: int


def compute_start_revision(document: Document) -> str:
    """Return a digest that changes with anything that pre-marking `document` depends on."""
    starting_points = document.annotations.filter(kind=Kind.START)
    start_id, *state = starting_points.values_list(
        "pk", "version", "document__tokens_digest", "scheme__definition"
    ).get()
    return hashlib.sha256(
        repr((start_id, state, load_rewrite_versions(starting_points)(document.pk, start_id))).encode()
    ).hexdigest()


def premark_document(
    document: Document, progress: Progress, *, dry_run: bool = False, previewed_revision: str = ""
) -> list[ReportEntry]:
    """Add the missing pronouns and NPs to the starting point. Annotations that hold work stay as they are.

    With `dry_run`, only report them. With `previewed_revision`, from `compute_start_revision`, refuse to add
    anything if the starting point has changed since.
    """
    if not can_premark(document.language):
        raise InputError(
            f"{document} cannot be pre-marked: there are no rules for {get_language_name(document.language)}"
        )
    expected_revision = previewed_revision or compute_start_revision(document)
    start = document.annotations.get(kind=Kind.START)
    is_labelled_corpus = start.get_status().is_whole
    original = load_document(start)
    # Parsing is slow, so it runs before any lock is taken.
    premarked = premark(original, progress)
    additions = {
        # The corpus's authors did not mark it, so it is a suggestion regardless of the pipeline's certainty.
        markable.key: replace(markable, certain=False) if is_labelled_corpus else markable
        for markable in premarked.markables
        if markable.key not in original.by_key
    }

    def get_additions(_: corpus.Document) -> dict[Key, Markable]:
        if compute_start_revision(document) != expected_revision:
            raise InputError(f"the starting point of {document} was changed meanwhile, so nothing was added")
        return additions

    if additions and not dry_run:
        with transaction.atomic():
            revise_annotation(annotation=start, author=None, new_states=get_additions)
            refresh_copies(document)

    pronoun_count = len(premarked.pronouns) - len(original.pronouns)
    summary = (
        f"{document}: {'would add' if dry_run else 'added'} {format_count(pronoun_count, 'pronoun')} and "
        f"{format_count(len(additions) - pronoun_count, 'noun phrase')}"
    )
    report = [ReportEntry(kind="done", text=summary, url=document.get_absolute_url())]
    if not additions:
        return report
    notes = [
        f"The starting point goes from {len(original.mentions):,} to {len(premarked.mentions):,} markables."
    ]
    if is_labelled_corpus:
        notes.append(
            "It is an imported corpus with labels of its own. The additions are suggestions: its statistics "
            "leave them out until somebody confirms them, and its exports contain them."
        )
    if names := _format_begun_annotations(document):
        notes.append(
            f"These annotations hold work and {'would be' if dry_run else 'were'} left as they are: {names}"
        )
    return report + [ReportEntry(kind="note", text=note) for note in notes]


def _format_begun_annotations(document: Document) -> str:
    return ", ".join(
        map(str, Annotation.objects.filter(document=document).begun().select_related("annotator"))
    )


def find_premarkings(document: Document) -> list[Premarking]:
    """Return the pre-markings of the current starting point, newest first."""
    start = document.annotations.get(kind=Kind.START)
    premarkings = []
    for edit in start.edits.filter(author=None, version__gt=start.base_version).order_by("-version"):
        steps = decode_steps(edit.steps)
        if all(step.before is None and step.after and step.after.origins for step in steps):
            premarkings.append(Premarking(edit, len(steps), len(load_pending_steps(edit))))
    return premarkings


@transaction.atomic
def undo_premarking(document: Document, author: User | None, edit_id: int | None = None) -> list[ReportEntry]:
    """Remove what the pre-marking with `edit_id` added; by default the newest that is not undone.

    Markables that a lead has edited or linked to since then stay.
    """
    lock_annotations(document.annotations.all())
    edits = [premarking.edit for premarking in find_premarkings(document) if premarking.pending_count]
    edit = next((edit for edit in edits if edit_id in (None, edit.pk)), None)
    if edit is None:
        problem = (
            "no pre-marking to undo" if edit_id is None else "no such pre-marking, or it was undone already"
        )
        raise InputError(f"{document} has {problem}")
    result = undo_edits(
        StoredEdit.objects.filter(pk=edit.pk),
        later_edits=StoredEdit.objects.filter(pk__in=[later.pk for later in edits if later.pk > edit.pk]),
        operation_name="pre-marking",
        author=author,
    )
    refresh_copies(document)
    summary = f"{document}: removed {format_count(result.restored_count, 'pre-marked markable')}"
    notes = []
    if result.changed_count:
        notes.append(f"Edited or linked to since, and left as they are: {result.changed_count:,}")
    if names := _format_begun_annotations(document):
        notes.append(f"These annotations hold work and were left as they are: {names}")
    return [
        ReportEntry(kind="done", text=summary, url=document.get_absolute_url()),
        *(ReportEntry(kind="note", text=note) for note in notes),
    ]
