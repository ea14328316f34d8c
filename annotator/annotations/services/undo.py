"""Undoing an operation that changed many markables, such as relabelling or pre-marking.

An operation's stored edits are rewritten with every text correction and scheme change, so their steps can be
reversed at any later time. An undo is itself an edit, whose id names the version that it reverses. The steps
that no undo has reversed yet are pending.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from msgspec.structs import replace

from annotator.accounts.models import User
from annotator.annotations.models import Annotation, StoredEdit
from annotator.annotations.services.edits import Step, apply_edit, decode_steps, get_current_states
from annotator.annotations.services.rewriting import lock_annotations
from annotator.annotations.services.store import load_document
from corpus.document import Document
from corpus.edit import Change, Edit
from corpus.errors import InputError
from corpus.markable import Key, Markable

UNDO_ID_PREFIX = "undo-"


class UndoResult(NamedTuple):
    restored_count: int
    # Markables that were left as they are, because of a later edit. Their steps stay pending.
    changed_count: int


def load_pending_steps(edit: StoredEdit) -> list[Step]:
    undo_edits = StoredEdit.objects.filter(
        annotation=edit.annotation_id, client_id__startswith=f"{UNDO_ID_PREFIX}{edit.version}-"
    )
    undone_keys = {
        (step.level, step.id)
        for steps in undo_edits.values_list("steps", flat=True)
        for step in decode_steps(steps)
    }
    return [step for step in decode_steps(edit.steps) if (step.level, step.id) not in undone_keys]


@transaction.atomic
def undo_edits(
    edits: QuerySet[StoredEdit],
    *,
    later_edits: QuerySet[StoredEdit],
    operation_name: str,
    author: User | None,
) -> UndoResult:
    """Reverse the pending steps of `edits`, except on markables that were edited since.

    `later_edits` belong to later operations of the same kind. Raises InputError, and changes nothing, if one
    of them must be undone first, or if no pending step can be reversed.
    """
    documents = edits.values("annotation__document")
    annotations = {
        annotation.pk: annotation
        for annotation in lock_annotations(Annotation.objects.filter(document__in=documents))
    }
    later_edits_by_annotation = defaultdict(list)
    for later_edit in later_edits.filter(annotation__in=edits.values("annotation")):
        later_edits_by_annotation[later_edit.annotation_id].append(later_edit)
    restored_count = changed_count = 0
    for edit in edits.order_by("pk"):
        annotation, steps = annotations[edit.annotation_id], load_pending_steps(edit)
        document, keys = load_document(annotation), {(step.level, step.id) for step in steps}
        for later_edit in later_edits_by_annotation[annotation.pk]:
            shared_steps = [step for step in load_pending_steps(later_edit) if (step.level, step.id) in keys]
            later_states = _compute_restored_states(annotation, document, later_edit, shared_steps)
            if any(state != document.by_key.get(key) for key, state in later_states.items()):
                raise InputError(
                    f"nothing was undone, because a later {operation_name} changed the same markables in "
                    f"{annotation.document}; undo that one first"
                )
        states = _compute_restored_states(annotation, document, edit, steps)
        restored_count += len(states)
        changed_count += len(steps) - len(states)
        if states:
            changes = [
                Change(level=row.level, id=row.id, seen=row.revision, state=states[row.level, row.id])
                for row in get_current_states(annotation, list(states))
            ]
            undo_id = f"{UNDO_ID_PREFIX}{edit.version}-{annotation.version + 1}"
            apply_edit(annotation=annotation, edit=Edit(id=undo_id, changes=changes), author=author)
    if changed_count and not restored_count:
        raise InputError(
            f"nothing was undone, because every remaining markable of this {operation_name} "
            f"({changed_count:,}) was edited since, or depends on a later edit"
        )
    return UndoResult(restored_count, changed_count)


def _compute_restored_states(
    annotation: Annotation, document: Document, edit: StoredEdit, steps: list[Step]
) -> dict[Key, Markable | None]:
    """Return the states that reverse those of `steps` that can be reversed without losing a later edit."""
    # After the markables were replaced as a whole, the same ids may mean other markables.
    if not steps or edit.version < annotation.base_version:
        return {}
    pointers = document.scheme.pointer_names

    def get_targets(markables: Iterable[Markable | None]) -> set[Key]:
        return {
            key
            for markable in markables
            if markable
            for name in pointers
            for key in markable.get_targets(name)
        }

    linked_keys = get_targets(document.markables)
    missing_targets = get_targets(step.before for step in steps) - document.by_key.keys()
    # A target without a row was already missing on import.
    deleted_keys = {
        (row.level, row.id) for row in get_current_states(annotation, list(missing_targets)) if row.revision
    }
    chain = document.scheme.rules.roles.chain
    regrouped_sets = _find_regrouped_sets(edit, chain)
    states: dict[Key, Markable | None] = {}
    for step in steps:
        key, before = (step.level, step.id), step.before
        current = document.by_key.get(key)
        if before is None:
            if current is None or (current == step.after and key not in linked_keys):
                states[key] = None
        elif (
            current and step.after and _get_labels(current) in (_get_labels(step.after), _get_labels(before))
        ):
            rejoins_set = before.get_relation(chain) != current.get_relation(chain)
            is_set_regrouped = rejoins_set and before.get_relation(chain) in regrouped_sets
            if not is_set_regrouped and deleted_keys.isdisjoint(get_targets([before])):
                states[key] = replace(
                    current, values=before.values, origins=before.origins, certain=before.certain
                )
    return states


def _get_labels(markable: Markable) -> object:
    """A later comment or change of span does not stand in the way of an undo."""
    return markable.values, markable.origins, markable.certain


def _find_regrouped_sets(edit: StoredEdit, chain: str | None) -> set[str]:
    """Return the sets that lost a member to another set after `edit`, as in a merge or a split."""
    if chain is None:
        return set()
    later_edits = StoredEdit.objects.filter(annotation=edit.annotation_id, version__gt=edit.version)
    return {
        step.before.get_relation(chain)
        for steps in later_edits.values_list("steps", flat=True).iterator()
        for step in decode_steps(steps)
        if step.before
        and step.after
        and step.after.get_relation(chain) not in ("", step.before.get_relation(chain))
    } - {""}
