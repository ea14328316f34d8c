"""Repairs the corruption that has an unambiguous fix. It can run on a live site."""

from collections.abc import Iterator

import msgspec
from django.db import transaction
from msgspec.structs import replace

from annotator.annotations.models import Annotation, Kind
from annotator.annotations.services.coverage import load_coverage
from annotator.annotations.services.edits import revise_annotation
from annotator.annotations.services.rewriting import (
    lock_annotations,
    rewrite_annotation,
    update_annotation_counts,
)
from annotator.annotations.services.store import DELETED, load_decisions, load_markables
from annotator.operations.race_checks import find_displaced_markables, find_moved_source, shift_span
from annotator.review.services.gold import is_finished_undecided, reopen_undecided
from annotator.texts.models import Document
from annotator.texts.selectors import load_tokens
from corpus import document as corpus
from corpus.errors import InputError
from corpus.markable import Key, Markable
from corpus.progress import Progress, ignore_progress
from corpus.scheme_changes.mapping import apply_mappings


def repair_data(progress: Progress = ignore_progress) -> list[str]:
    """Returns what was repaired. A document with other damage is left as it is, for the check to report."""
    repairs = []
    documents = list(Document.objects.select_related("text__project"))
    for index, document in enumerate(documents):
        progress(index / len(documents), f"Repairing {document}")
        try:
            with transaction.atomic():
                document_repairs = [
                    f"{document.text.project}, {document}, {annotation}: {repair}"
                    for annotation in lock_annotations(document.annotations.all())
                    for repair in _repair_annotation(annotation)
                ]
        except (InputError, msgspec.DecodeError):
            continue
        repairs += document_repairs
    return repairs


def _repair_annotation(annotation: Annotation) -> Iterator[str]:
    if source := find_moved_source(annotation):
        _apply_missed_scheme_move(annotation, source)
        yield f"moved it to the scheme {source.scheme.name}"
    if _recount(annotation):
        yield "counted its markables and progress again"
    if offsets := find_displaced_markables(annotation):
        _revert_displacements(annotation, offsets)
        yield f"moved {', '.join(markable_id for _, markable_id in offsets)} back"
    if is_finished_undecided(annotation):
        reopen_undecided(annotation)
        yield "reopened it, since decisions are open"


def _recount(annotation: Annotation) -> bool:
    """Whether any count was wrong."""

    def get_counts() -> tuple[object, ...]:
        counts = annotation.pronoun_count, annotation.complete_count, annotation.markable_count
        return *counts, load_coverage(annotation)

    counts_before, markables = get_counts(), load_markables(annotation)
    decision_count = len(load_decisions(annotation)) if annotation.kind == Kind.GOLD else 0
    annotation.markable_count = len(markables) + decision_count
    annotation.save(update_fields=["markable_count"])
    update_annotation_counts(annotation, markables)
    return get_counts() != counts_before


def _apply_missed_scheme_move(gold: Annotation, source: Annotation) -> None:
    """Gold was copied after the move that it missed, so only its edited states have the old values."""
    changes = list(source.scheme_changes.exclude(annotations=gold))
    later_changes = [change for change in changes if change.created_at > gold.created_at]
    missed_changes = changes[max(len(changes) - len(later_changes) - 1, 0) :]
    rows = gold.markables.values_list("state", "initial")
    copied_states = {initial or state for state, initial in rows} - {DELETED}
    tokens = load_tokens(gold.document)

    def map_state(state: Markable) -> Markable:
        is_copied = msgspec.json.encode(state).decode() in copied_states
        mappings = [
            mapping
            for change in (later_changes if is_copied else missed_changes)
            for mapping in change.mappings
        ]
        return apply_mappings(state, mappings=mappings, tokens=tokens)

    gold.scheme = source.scheme
    gold.save(update_fields=["scheme"])
    gold.scheme_changes.add(*missed_changes)
    rewrite_annotation(gold, map_state)


def _revert_displacements(annotation: Annotation, offsets: dict[Key, int]) -> None:
    """As an edit, so that it shows in the history and can be undone."""

    def get_states(document: corpus.Document) -> dict[Key, Markable]:
        return {key: _shift_markable(document.by_key[key], -offset) for key, offset in offsets.items()}

    revise_annotation(annotation=annotation, author=None, new_states=get_states)


def _shift_markable(markable: Markable, offset: int) -> Markable:
    return replace(
        markable,
        span=shift_span(markable.span, offset),
        head=None if markable.head is None else markable.head + offset,
        alternatives=tuple(shift_span(span, offset) for span in markable.alternatives),
    )
