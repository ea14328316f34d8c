"""Detects the corruption that race conditions in release 0.1.0 caused. `repair` fixes it."""

from collections.abc import Iterator
from itertools import accumulate

import msgspec
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Subquery

from annotator.annotations.models import Annotation, Kind
from annotator.annotations.services.edits import Step
from annotator.annotations.services.store import load_markables
from annotator.review.services.gold import is_finished_undecided
from corpus.corrections import Rewording
from corpus.markable import Key
from corpus.span import Span

_decode_steps = msgspec.json.Decoder(list[Step]).decode


def describe_race_damage(annotation: Annotation) -> Iterator[str]:
    if source := find_moved_source(annotation):
        yield f"it has the scheme {annotation.scheme.name}, but its source was moved to {source.scheme.name}"
    elif is_finished_undecided(annotation):
        yield "it was finished with open decisions"
    for (_, markable_id), offset in find_displaced_markables(annotation).items():
        yield f"{markable_id} was moved by {offset:+} token(s) by an edit that missed a text correction"


def find_moved_source(annotation: Annotation) -> Annotation | None:
    """Return the source of this gold annotation if a scheme move included the source but not gold."""
    if annotation.kind != Kind.GOLD:
        return None
    sources = Annotation.objects.filter(adjudications__gold=annotation, scheme_changes__isnull=False)
    return sources.exclude(scheme=annotation.scheme_id).first()


def find_displaced_markables(annotation: Annotation) -> dict[Key, int]:
    """Return the offset in tokens of each displaced markable.

    One edit moved these by exactly the growth of the latest corrections before them, and they have
    not been moved since. Only edits from before the upgrade can have done so.
    """
    corrections = [
        (correction.created_at, rewording)
        for correction in annotation.document.corrections.filter(created_at__gt=annotation.created_at)
        if (rewording := correction.position_mapping.rewording) and rewording.length_change
    ]
    if not corrections:
        return {}
    upgrade = MigrationRecorder.Migration.objects.filter(app="annotations", name="0002_work_status")
    edits = annotation.edits.filter(
        version__gt=annotation.base_version,
        author__isnull=False,
        created_at__gt=corrections[0][0],
        created_at__lt=Subquery(upgrade.values("applied")[:1]),
    )
    displacements: dict[Key, tuple[int, Span]] = {}
    for created_at, steps in edits.order_by("version").values_list("created_at", "steps"):
        rewordings = [rewording for corrected_at, rewording in corrections if corrected_at < created_at]
        for step in _decode_steps(steps):
            if (
                step.before
                and step.after
                and (offset := _get_missed_offset(step.before.span, step.after.span, rewordings))
            ):
                key = step.level, step.id
                displacements[key] = offset + displacements.get(key, (0, ()))[0], step.after.span
    spans = {markable.key: markable.span for markable in load_markables(annotation)} if displacements else {}
    return {key: offset for key, (offset, span) in displacements.items() if offset and spans.get(key) == span}


def _get_missed_offset(before: Span, after: Span, rewordings: list[Rewording]) -> int:
    """The offset from `before` to `after` if the last of `rewordings` explain it, and otherwise 0."""
    offset = after[0][0] - before[0][0]
    if after != shift_span(before, offset):
        return 0
    growths = [
        rewording.length_change for rewording in reversed(rewordings) if rewording.start <= before[0][0]
    ]
    # The corrections were either not applied to the edit, or applied twice.
    return offset if abs(offset) in map(abs, accumulate(growths)) else 0


def shift_span(span: Span, offset: int) -> Span:
    return tuple((start + offset, end + offset) for start, end in span)
