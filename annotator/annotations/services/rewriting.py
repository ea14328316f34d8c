"""Rewriting annotations with their whole history, as if the tokens or the scheme had always been so.

A rewrite is not an edit: versions and revisions are unchanged, so history, undo and queued edits stay valid.
`StateRewriter` computes the row updates without a lock, and `save_rewrites` writes them under the lock.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
from django.db.models import QuerySet
from msgspec.structs import replace

from annotator.annotations.flags import FLAG_COLUMNS, FlagCalculator, MarkableFlags
from annotator.annotations.models import Annotation, Kind, StoredEdit, StoredMarkable
from annotator.annotations.services.coverage import CoverageBlocks, compute_coverage, save_coverage
from annotator.annotations.services.edits import INSERT_BATCH_SIZE, Step, decode_steps
from annotator.annotations.services.modifications import WORK_FIELDS, differs_from_baseline, update_work_flags
from annotator.annotations.services.store import DELETED, count_progress, encode_state
from annotator.site.bulk import update_rows
from annotator.texts.selectors import load_tokens
from corpus.errors import InputError
from corpus.markable import Markable
from corpus.scheme import Scheme

REWRITTEN_COLUMNS = ("state", "initial", *FLAG_COLUMNS)
# A `StoredMarkable`'s primary key, followed by its REWRITTEN_COLUMNS.
MarkableValues = tuple[int, str, str, bool, bool]
# A `StoredEdit`'s primary key and steps.
EditValues = tuple[int, str]

_decode_state = msgspec.json.Decoder(Markable).decode


@dataclass
class RowUpdates:
    """The new values of those rows of one annotation that a rewrite changes."""

    markables: list[MarkableValues] = field(default_factory=list)
    edits: list[EditValues] = field(default_factory=list)


class RewrittenState(NamedTuple):
    encoded: str
    flags: MarkableFlags


class StateRewriter:
    """Applies `transform` to stored states and edits. Each distinct state is transformed once."""

    def __init__(
        self,
        transform: Callable[[Markable], Markable],
        scheme: Scheme,
        precomputed: Mapping[str, Markable] | None = None,
    ) -> None:
        """`scheme` applies after the rewrite. `precomputed` has results of `transform`, by encoded state."""
        self._transform, self._precomputed = transform, precomputed or {}
        self._flag_calculator = FlagCalculator(scheme)
        # An empty `initial` means that the markable was never edited.
        self._cache = {encoded: RewrittenState(encoded, MarkableFlags()) for encoded in ("", DELETED)}

    def rewrite_state(self, encoded: str) -> RewrittenState:
        if encoded not in self._cache:
            markable = self._precomputed.get(encoded) or self._transform(_decode_state(encoded))
            flags = self._flag_calculator.compute_flags(markable)
            self._cache[encoded] = RewrittenState(encode_state(markable), flags)
        return self._cache[encoded]

    def compute_updates(self, markables: Iterable[MarkableValues], edits: Iterable[EditValues]) -> RowUpdates:
        updates = RowUpdates(edits=_compute_edit_updates(edits, self._rewrite_step))
        for row in markables:
            pk, state, initial = row[:3]
            new_state, flags = self.rewrite_state(state)
            new_row = (pk, new_state, self.rewrite_state(initial).encoded, *flags)
            if new_row != row:
                updates.markables.append(new_row)
        return updates

    def _rewrite_step(self, step: Step) -> Step:
        return _transform_step(step, self._transform)


def save_rewrites(updates: Collection[RowUpdates]) -> None:
    """Call inside the transaction in which `lock_annotations` took the annotations' row locks."""
    update_rows(StoredMarkable, REWRITTEN_COLUMNS, [row for update in updates for row in update.markables])
    update_rows(StoredEdit, ["steps"], [row for update in updates for row in update.edits])


def lock_annotations(annotations: QuerySet[Annotation]) -> list[Annotation]:
    """Lock `annotations` until the transaction ends, and return them as they are under the lock.

    Starting points are locked first, so that a copy that is being made of one is included.
    """
    list(annotations.filter(kind=Kind.START).select_for_update(of=["self"]).values_list("pk"))
    list(annotations.select_for_update(of=["self"]).values_list("pk"))
    return list(annotations.select_related("scheme", "annotator", "document__text__project"))


def rewrite_annotation(annotation: Annotation, transform: Callable[[Markable], Markable]) -> list[Markable]:
    """Apply `transform` to every state and edit, update the counts, and return the previous markables.

    Call inside the transaction in which `lock_annotations` took the row lock. `transform` must keep ids and
    levels.
    """
    rows = list(annotation.markables.values_list("pk", *REWRITTEN_COLUMNS))
    old_markables = {state: _decode_state(state) for _, state, *_ in rows if state != DELETED}
    new_markables = {state: transform(markable) for state, markable in old_markables.items()}
    rewriter = StateRewriter(transform, annotation.scheme.scheme, new_markables)
    save_rewrites([rewriter.compute_updates(rows, annotation.edits.values_list("pk", "steps"))])
    update_annotation_counts(annotation, list(new_markables.values()))
    return list(old_markables.values())


def rename_markables(annotation: Annotation, level: str, new_ids: Mapping[str, str]) -> None:
    """Change the ids of markables on `level` in their rows and in every edit. Pointers are not updated.

    Call inside the transaction in which `lock_annotations` took the row lock. `new_ids` may swap ids.
    """

    def rename(markable: Markable) -> Markable:
        return replace(markable, id=new_ids.get(markable.id, markable.id))

    def rename_step(step: Step) -> Step:
        if step.level != level or step.id not in new_ids:
            return step
        return replace(_transform_step(step, rename), id=new_ids[step.id])

    rewriter = StateRewriter(rename, annotation.scheme.scheme)
    level_rows = annotation.markables.filter(level=level)
    rows = list(level_rows)
    for row in rows:
        row.markable_id = new_ids.get(row.markable_id, row.markable_id)
        row.state = rewriter.rewrite_state(row.state).encoded
        row.initial = rewriter.rewrite_state(row.initial).encoded
    # An update that swaps two ids would violate the unique constraint halfway.
    level_rows.delete()
    StoredMarkable.objects.bulk_create(rows, batch_size=INSERT_BATCH_SIZE)
    rewrite_steps(annotation, rename_step)


def rewrite_steps(annotation: Annotation, transform: Callable[[Step], Step]) -> None:
    """Apply `transform` to the steps of every edit, including those before the annotation's base version."""
    edits = annotation.edits.values_list("pk", "steps")
    save_rewrites([RowUpdates(edits=_compute_edit_updates(edits, transform))])


def update_annotation_counts(annotation: Annotation, markables: list[Markable]) -> None:
    """Update progress and coverage after words or spans changed. Raises InputError if a limit is exceeded."""
    scheme, tokens = annotation.scheme.scheme, load_tokens(annotation.document)
    annotation.pronoun_count, annotation.complete_count = count_progress(markables, scheme, tokens)
    # Merging two values can make an edited markable equal to its baseline.
    if annotation.is_modified and not differs_from_baseline(annotation):
        annotation.is_modified = False
        update_work_flags(annotation)
    annotation.save(update_fields=["pronoun_count", "complete_count", *WORK_FIELDS])
    save_coverage(annotation, compute_level_coverage(annotation, markables, scheme.level))


def compute_level_coverage(
    annotation: Annotation, markables: Iterable[Markable], level: str
) -> CoverageBlocks:
    """Return the coverage of those `markables` that are on `level`. An InputError names `annotation`."""
    try:
        return compute_coverage(markable for markable in markables if markable.level == level)
    except InputError as error:
        raise InputError(error.cause, file=f"{annotation.document}, {annotation}") from None


def _transform_step(step: Step, transform: Callable[[Markable], Markable]) -> Step:
    before, after = step.before and transform(step.before), step.after and transform(step.after)
    return Step(step.level, step.id, before, after)


def _compute_edit_updates(edits: Iterable[EditValues], transform: Callable[[Step], Step]) -> list[EditValues]:
    updates = []
    for pk, encoded_steps in edits:
        steps = decode_steps(encoded_steps)
        new_steps = [transform(step) for step in steps]
        if new_steps != steps:
            updates.append((pk, msgspec.json.encode(new_steps).decode()))
    return updates
