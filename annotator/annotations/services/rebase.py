"""Rebasing edits that were made before a text correction or a scheme change, and arrive after it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from annotator.annotations.models import Annotation, SchemeChange, StoredCorrection
from annotator.annotations.services.store import DELETED, reload_annotation
from annotator.texts.selectors import load_tokens
from corpus.corrections import BoundaryChange, PositionMapping
from corpus.edit import Edit, check_span
from corpus.errors import InputError
from corpus.markable import Markable
from corpus.scheme_changes.mapping import apply_mappings

Content = TypeVar("Content")
Record = TypeVar("Record", StoredCorrection, SchemeChange)


def get_base_digest(annotation: Annotation) -> str:
    """Return the digest of the tokens and the scheme that an edit is based on."""
    return f"{annotation.document.tokens_digest[:12]}-{annotation.scheme.digest}"


def read_with_retry(annotation: Annotation, read_content: Callable[[Annotation], Content]) -> Content:
    """Read without a lock, and retry if the base digest changed meanwhile, since positions may be mixed."""
    while True:
        content, current = read_content(annotation), reload_annotation(annotation)
        if get_base_digest(current) == get_base_digest(annotation):
            return content
        annotation = current


def build_state_mapper(annotation: Annotation, made_on: str) -> Callable[[Markable | None], Markable | None]:
    """Return a function that maps a state from the base digest `made_on` to the current tokens and scheme."""
    old_tokens_digest, _, old_scheme_digest = made_on.partition("-")
    tokens_digest, _, scheme_digest = get_base_digest(annotation).partition("-")
    position_mappers: list[Callable[[Markable], Markable]] = []
    if old_tokens_digest != tokens_digest:
        corrections = _get_records_since(old_tokens_digest, list(annotation.document.corrections.all()))
        if not corrections:
            raise InputError("the edit was made on words that this document never had")
        for position_mapping in (correction.position_mapping for correction in corrections):
            # Where a boundary was removed, the two markables may have stayed apart.
            boundary_changes = {
                level: change
                for level, change in get_boundary_changes(annotation, position_mapping).items()
                if change.new is not None
            }
            position_mappers.append(partial(position_mapping.map_markable, boundary_changes=boundary_changes))
    changes = (
        _get_records_since(old_scheme_digest, list(annotation.scheme_changes.all()))
        if old_scheme_digest != scheme_digest
        else []
    )
    mappings = [mapping for change in changes for mapping in change.mappings]
    tokens = load_tokens(annotation.document)

    def map_state(state: Markable | None) -> Markable | None:
        if state is None:
            return None
        for span in (state.span, *state.alternatives):
            check_span(span, span[-1][1] if span else 0)
        for shift in position_mappers:
            state = shift(state)
        return apply_mappings(state, mappings=mappings, tokens=tokens)

    return map_state


def _get_records_since(digest: str, records: Sequence[Record]) -> Sequence[Record]:
    """Return `records` from the last one that was made on `digest`, or none if there is no such record."""
    indexes = [index for index, record in enumerate(records) if record.before[:12] == digest]
    return records[indexes[-1] :] if indexes else []


def rebase_edit(annotation: Annotation, edit: Edit) -> Edit:
    """Return `edit` on the current base digest. Call inside the transaction in which `lock` took the row
    lock.
    """
    if edit.made_on in (None, get_base_digest(annotation)):
        return edit
    map_state = build_state_mapper(annotation, edit.made_on or "")
    changes = [replace(change, state=map_state(change.state)) for change in edit.changes]
    return replace(edit, changes=changes, made_on=None)


def get_boundary_changes(
    annotation: Annotation, position_mapping: PositionMapping
) -> dict[str, BoundaryChange]:
    """Return the boundary changes by level. As on import, a level without markables holds no sentences."""
    if position_mapping.rewording:
        return {}
    used_levels = set(annotation.markables.exclude(state=DELETED).values_list("level", flat=True).distinct())
    return position_mapping.get_boundary_changes(
        level.name for level in annotation.scheme.scheme.levels if level.name in used_levels
    )
