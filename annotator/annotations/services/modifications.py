"""Keeping the stored flags from which an annotation's status is computed."""

from collections.abc import Iterable

import msgspec

from annotator.accounts.models import User
from annotator.annotations.choices import Baseline, Kind
from annotator.annotations.models import Annotation, GoldView
from corpus.markable import Markable

WORK_FIELDS = ("is_modified", "has_work", "begun_as_practice", "edited_after_gold")

_decode_state = msgspec.json.Decoder(Markable | None).decode


def has_modified_rows(rows: Iterable[tuple[str, str]]) -> bool:
    """Return whether any `state` in `rows` differs from its `initial`, ignoring the order of values."""
    return any(state != initial and _decode_state(state) != _decode_state(initial) for state, initial in rows)


def differs_from_baseline(annotation: Annotation) -> bool:
    edited_rows = annotation.markables.filter(version__gt=0).values_list("state", "initial")
    return has_modified_rows(edited_rows)


def update_work_flags(annotation: Annotation) -> None:
    """Derive the rest of WORK_FIELDS after `is_modified` or `finished_at` changed. The caller saves them."""
    had_work = annotation.has_work
    annotation.has_work = (
        annotation.baseline != Baseline.COPY or annotation.is_modified or annotation.finished_at is not None
    )
    if not annotation.has_work:
        annotation.begun_as_practice = annotation.edited_after_gold = False
    elif not had_work:
        annotation.begun_as_practice = annotation.is_practice()


def record_gold_view(annotation: Annotation, user: User) -> None:
    """Call before `annotation` is shown to `user`. If it is gold, their later edits are not independent."""
    if annotation.kind == Kind.GOLD:
        GoldView.objects.get_or_create(document_id=annotation.document_id, user=user)
        unflagged_annotations = Annotation.objects.filter(
            document=annotation.document_id, annotator=user, saw_gold=False
        )
        if unflagged_annotations.exists():
            unflagged_annotations.update(saw_gold=True)
