"""Remapping an annotation's markables and history after a correction."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from annotator.annotations.flags import FlagCalculator
from annotator.annotations.models import Annotation
from annotator.annotations.services.rebase import get_boundary_changes
from annotator.annotations.services.rewriting import rewrite_annotation, update_annotation_counts
from annotator.annotations.services.store import (
    encode_state,
    load_level,
    load_linking_markables,
    load_markables,
)
from corpus.corrections import BoundaryChange, PositionMapping, Rewording
from corpus.markable import DECISIONS, Markable
from corpus.span import get_positions
from corpus.validation import check_markable_count


@dataclass
class AffectedCounts:
    """The numbers of markables whose meaning the correction affected, over all annotations."""

    widened_count: int = 0
    duplicate_count: int = 0
    split_count: int = 0
    unmerged_count: int = 0


def remap_markables(
    annotation: Annotation, position_mapping: PositionMapping, counts: AffectedCounts
) -> None:
    """Call inside the transaction in which `locked` took the row lock, after the tokens were replaced."""
    if position_mapping.rewording and not position_mapping.rewording.length_change:
        # No position changes, but the attributes that apply to a pronoun can depend on its form.
        update_annotation_counts(annotation, load_markables(annotation))
        return
    boundary_changes = get_boundary_changes(annotation, position_mapping)
    added_markables = []
    for level, boundary_change in list(boundary_changes.items()):
        affected_markables = [
            markable
            for markable in load_level(annotation, level)
            if boundary_change.low <= markable.start < boundary_change.high
        ]
        if boundary_change.new is None:
            if not _merge_markables(annotation, boundary_change, affected_markables):
                counts.unmerged_count += 1
                del boundary_changes[level]
        elif boundary_change.old is None:
            preceding = [markable for markable in affected_markables if markable.start < boundary_change.new]
            if not preceding or any(markable.start == boundary_change.new for markable in affected_markables):
                del boundary_changes[level]
            else:
                added_markables.append(
                    boundary_change.build_added_markable(
                        max(preceding, key=lambda markable: markable.start),
                        _generate_markable_id(annotation, level),
                    )
                )
    if not position_mapping.rewording and not boundary_changes:
        return
    for markable in added_markables:
        _insert_markable(annotation, markable)
    added_keys = {markable.key for markable in added_markables}
    remap = partial(position_mapping.map_markable, boundary_changes=boundary_changes)
    old_markables = rewrite_annotation(
        annotation, lambda markable: markable if markable.key in added_keys else remap(markable)
    )
    # Sentence and paragraph markables may have been added or removed.
    check_markable_count(len(old_markables))
    annotation.markable_count = len(old_markables)
    annotation.save(update_fields=["markable_count"])
    if position_mapping.rewording:
        _count_affected_markables(old_markables, position_mapping.rewording, counts)


def _generate_markable_id(annotation: Annotation, level: str) -> str:
    markable_ids = annotation.markables.filter(level=level).values_list("markable_id", flat=True)
    numbers = (
        int(match[1])
        for markable_id in markable_ids
        if (match := re.fullmatch("markable_([0-9]{1,20})", markable_id))
    )
    return f"markable_{max(numbers, default=0) + 1}"


def _insert_markable(annotation: Annotation, markable: Markable) -> None:
    """Insert `markable` as part of the baseline, without an edit."""
    annotation.markables.create(
        level=markable.level,
        markable_id=markable.id,
        state=encode_state(markable),
        revision=str(annotation.base_version),
        **FlagCalculator(annotation.scheme.scheme).compute_flags(markable)._asdict(),
    )


def _merge_markables(
    annotation: Annotation, boundary_change: BoundaryChange, affected_markables: list[Markable]
) -> bool:
    """Delete the second sentence's markable unless that loses data. Return whether it was deleted."""
    if len(affected_markables) != 2:
        return False
    first, second = sorted(affected_markables, key=lambda markable: markable.start)
    is_same = replace(boundary_change.map_markable(second), id=first.id) == boundary_change.map_markable(
        first
    )
    unedited = annotation.markables.filter(level=second.level, markable_id=second.id, initial="")
    return is_same and not load_linking_markables(annotation, {second.key}) and bool(unedited.delete()[0])


def _count_affected_markables(
    markables: list[Markable], rewording: Rewording, counts: AffectedCounts
) -> None:
    start, end = rewording.start, rewording.end
    overlapping = [
        markable
        for markable in markables
        if markable.start < end and start < markable.end and markable.level != DECISIONS
    ]
    if rewording.length_change > 0:
        counts.split_count += sum(markable.span == ((start, end),) for markable in overlapping)
        return
    covered_counts = (
        sum(start <= position < end for position in get_positions(markable.span)) for markable in overlapping
    )
    counts.widened_count += sum(0 < count < end - start for count in covered_counts)
    spans = Counter(
        (level, rewording.map_span(span))
        for level, span in {(markable.level, markable.span) for markable in overlapping}
    )
    counts.duplicate_count += sum(count - 1 for count in spans.values())
