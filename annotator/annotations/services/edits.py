"""Applying edits. Every change to a stored markable goes through `apply_edit`, or through `rewriting`."""

import uuid
from collections.abc import Callable, Mapping
from datetime import timedelta
from functools import cached_property

import msgspec
from django.db import connection, transaction
from django.utils import timezone
from msgspec import Struct

from annotator.accounts.models import User
from annotator.annotations.flags import FLAG_COLUMNS, FlagCalculator
from annotator.annotations.models import Annotation, Kind, StoredMarkable
from annotator.annotations.selectors.lookups import MarkableRow, find_edit_version, load_markable_rows
from annotator.annotations.services.coverage import update_coverage
from annotator.annotations.services.modifications import (
    WORK_FIELDS,
    differs_from_baseline,
    has_modified_rows,
    update_work_flags,
)
from annotator.annotations.services.store import (
    DELETED,
    count_progress,
    encode_state,
    load_document,
    load_linking_markables,
    reload_annotation,
)
from annotator.texts.selectors import load_tokens
from corpus.document import Document
from corpus.edit import Change, Edit, check_positions, check_state
from corpus.errors import InputError, StaleVersionError
from corpus.markable import DECISIONS, Key, Markable
from corpus.validation import check_markable_count, check_mention_size

# A longer gap between two edits is a pause.
IDLE_THRESHOLD = timedelta(minutes=5)
INSERT_BATCH_SIZE = 2000

_state_decoder: msgspec.json.Decoder[Markable | None] = msgspec.json.Decoder(Markable | None)


class Step(Struct, frozen=True):
    """What an edit did to one markable. Swapping `before` and `after` undoes it."""

    level: str
    id: str
    before: Markable | None
    after: Markable | None


decode_steps = msgspec.json.Decoder(list[Step]).decode


class Current(Struct, frozen=True):
    """A markable as the server has it now."""

    level: str
    id: str
    revision: str | None
    state: Markable | None


class EditConflictError(StaleVersionError):
    """The edit was made on markables that have changed since. None of its changes was applied."""

    def __init__(self, current: list[Current]) -> None:
        super().__init__("these markables have changed: " + ", ".join(markable.id for markable in current))
        self.current = current


@transaction.atomic
def apply_edit(*, annotation: Annotation, edit: Edit, author: User | None) -> int:
    """Apply `edit` unless it was applied before, and return the annotation's version after it.

    Raises `EditConflictError`, or InputError if the scheme or the document does not allow the edit.
    """
    lock_annotation(annotation)
    applied_version = find_edit_version(annotation.pk, edit.id)
    return applied_version or apply_new_edit(annotation=annotation, edit=edit, author=author)


def apply_new_edit(*, annotation: Annotation, edit: Edit, author: User | None) -> int:
    """As `apply_edit`, for an edit that was never applied.

    Call in the transaction that called `lock_annotation`.
    """
    keys = {change.key for change in edit.changes}
    if len(keys) < len(edit.changes):
        raise InputError("an edit may change each markable once")
    rows = load_markable_rows(annotation.pk, keys)
    steps, conflicts = [], []
    for change in edit.changes:
        current = _build_current(change.key, rows.get(change.key))
        # Two tabs that made the same change do not conflict.
        if current.revision != change.seen and current.state != change.state:
            conflicts.append(current)
        steps.append(Step(change.level, change.id, current.state, change.state))
    if conflicts:
        raise EditConflictError(conflicts)
    extra_values = _ExtraValues(annotation)
    for change in edit.changes:
        _check_change(annotation, change, rows.get(change.key), extra_values)
    _check_links(annotation, steps, rows)
    _update_coverage_within_limits(annotation, steps)
    _save_steps(annotation, edit.id, steps, rows, author)
    return annotation.version


@transaction.atomic
def revise_annotation(
    *,
    annotation: Annotation,
    author: User | None,
    new_states: Callable[[Document], Mapping[Key, Markable | None]],
) -> int:
    """Apply the states that `new_states` computes under the lock as one edit. Return how many changed."""
    lock_annotation(annotation)
    document = load_document(annotation)
    states = {key: state for key, state in new_states(document).items() if state != document.by_key.get(key)}
    if states:
        rows = load_markable_rows(annotation.pk, states.keys())
        changes = [
            Change(level=key[0], id=key[1], seen=rows[key].revision if key in rows else None, state=state)
            for key, state in states.items()
        ]
        apply_edit(annotation=annotation, edit=Edit(id=uuid.uuid4().hex, changes=changes), author=author)
    return len(states)


def lock_annotation(annotation: Annotation) -> None:
    """Take the annotation's row lock until the transaction ends, and refresh `annotation` in place."""
    # SQLite has no row locks; there, a transaction holds the database's write lock from its start.
    if connection.features.has_select_for_update:
        with connection.cursor() as cursor:
            query = f"SELECT id FROM {Annotation._meta.db_table} WHERE id = %s FOR UPDATE"
            cursor.execute(query, [annotation.pk])
    # A separate query, since one that waits for a lock joins the scheme and document as they were before.
    vars(annotation).update(vars(reload_annotation(annotation)))


def get_current_states(annotation: Annotation, keys: list[Key]) -> list[Current]:
    rows = load_markable_rows(annotation.pk, set(keys))
    return [_build_current(key, rows.get(key)) for key in keys]


def _build_current(key: Key, row: MarkableRow | None) -> Current:
    return Current(*key, row.revision, _state_decoder.decode(row.state)) if row else Current(*key, None, None)


def _decode_earlier_states(row: MarkableRow | None) -> list[Markable]:
    encoded_states = (row.state, row.initial or DELETED) if row else ()
    return [state for state in map(_state_decoder.decode, encoded_states) if state]


class _ExtraValues:
    """The values outside its scheme that an annotation accepts. They are read only if an edit needs one."""

    def __init__(self, annotation: Annotation) -> None:
        self._annotation = annotation

    def has_value(self, name: str, value: str) -> bool:
        # Undo and queued edits may bring a value that the scheme had before a lead changed it.
        if any(change.was_value_allowed(name, value) for change in self._annotation.scheme_changes.all()):
            return True
        # Gold may take an annotator's imported value, even one from outside the scheme.
        return self._annotation.kind == Kind.GOLD and (name, value) in self._document_values

    @cached_property
    def _document_values(self) -> set[tuple[str, str]]:
        """Every attribute name and value that any annotation of the document holds."""
        rows = StoredMarkable.objects.filter(annotation__document=self._annotation.document_id)
        markables = map(_state_decoder.decode, rows.values_list("state", flat=True).iterator())
        return {item for markable in markables if markable for item in markable.values.items()}


def _check_change(
    annotation: Annotation, change: Change, row: MarkableRow | None, extra_values: _ExtraValues
) -> None:
    scheme, state = annotation.scheme.scheme, change.state
    is_decision = change.level == DECISIONS and annotation.kind == Kind.GOLD
    if not is_decision and all(level.name != change.level for level in scheme.levels):
        raise InputError(f"the scheme has no level {change.level!r}")
    if state is None:
        return
    if state.key != change.key:
        raise InputError(f"the new state of {change.id} has another id or level")
    check_positions(state, annotation.document.token_count)
    if is_decision:
        if state != Markable(id=state.id, level=DECISIONS, span=state.span):
            raise InputError("a decision holds nothing but its span")
        return
    rules = scheme.rules if change.level == scheme.level else scheme.build_rules(change.level)
    form = load_tokens(annotation.document).get_form(state.span)
    check_state(state, _decode_earlier_states(row), rules=rules, form=form, in_use=extra_values.has_value)


def _check_links(annotation: Annotation, steps: list[Step], rows: dict[Key, MarkableRow]) -> None:
    """Refuse to leave a dangling pointer, as when one tab links to a markable that another has deleted."""
    pointer_names = annotation.scheme.scheme.pointer_names

    def get_targets(markable: Markable | None) -> set[Key]:
        return {key for name in pointer_names for key in markable.get_targets(name)} if markable else set()

    new_states = {(step.level, step.id): step.after for step in steps}
    deleted_keys = {key for key, state in new_states.items() if state is None}
    new_targets = {key for state in new_states.values() for key in get_targets(state)}
    if new_targets & deleted_keys:
        raise InputError("an edit cannot link to a markable that it deletes")
    target_rows = load_markable_rows(annotation.pk, new_targets - new_states.keys())
    # An imported pointer to a markable that never existed may stay.
    earlier_targets = {
        key for row in rows.values() for state in _decode_earlier_states(row) for key in get_targets(state)
    }
    if unknown_keys := new_targets - new_states.keys() - target_rows.keys() - earlier_targets:
        raise InputError(f"there is no markable {min(unknown_keys)[1]} to link to")
    old_targets = {key for step in steps for key in get_targets(step.before)}
    stale_keys = [key for key, row in target_rows.items() if row.state == DELETED and key not in old_targets]
    if deleted_keys:
        linking_markables = load_linking_markables(annotation, deleted_keys)
        stale_keys += [markable.key for markable in linking_markables if markable.key not in new_states]
    if stale_keys:
        raise EditConflictError(get_current_states(annotation, stale_keys))


def _update_coverage_within_limits(annotation: Annotation, steps: list[Step]) -> None:
    level = annotation.scheme.scheme.level
    removed_spans = [step.before.span for step in steps if step.before and step.level == level]
    added_mentions = [step.after for step in steps if step.after and step.level == level]
    for mention in added_mentions:
        check_mention_size(mention)
    update_coverage(annotation, removed_spans, (mention.span for mention in added_mentions))
    check_markable_count(annotation.markable_count + _count_added_markables(steps))


def _count_added_markables(steps: list[Step]) -> int:
    """Return the number of markables that `steps` create, minus the number that they delete."""
    return sum((step.before is None) - (step.after is None) for step in steps)


def _save_steps(
    annotation: Annotation, edit_id: str, steps: list[Step], rows: dict[Key, MarkableRow], author: User | None
) -> None:
    annotation.version += 1
    flag_calculator = FlagCalculator(annotation.scheme.scheme)
    new_rows = [
        StoredMarkable(
            annotation=annotation,
            level=step.level,
            markable_id=step.id,
            state=encode_state(step.after),
            initial=(row.initial or row.state) if (row := rows.get((step.level, step.id))) else DELETED,
            revision=edit_id,
            version=annotation.version,
            **flag_calculator.compute_flags(step.after)._asdict(),
        )
        for step in steps
    ]
    StoredMarkable.objects.bulk_create(
        new_rows,
        batch_size=INSERT_BATCH_SIZE,
        update_conflicts=True,
        unique_fields=["annotation", "level", "markable_id"],
        update_fields=["state", "initial", "revision", "version", *FLAG_COLUMNS],
    )
    encoded_steps = msgspec.json.encode(steps).decode()
    annotation.edits.create(client_id=edit_id, author=author, version=annotation.version, steps=encoded_steps)
    # Only an edit that restores every markable it touches, such as an undo, has to read the other rows.
    modifies_rows = has_modified_rows((row.state, row.initial) for row in new_rows)
    annotation.is_modified = modifies_rows or differs_from_baseline(annotation)
    annotation.edited_after_gold |= annotation.saw_gold and author is not None
    update_work_flags(annotation)
    _update_progress(annotation, steps, is_timed=author is not None)
    counts = ["markable_count", "pronoun_count", "complete_count", "active_seconds", "timed_pronouns"]
    annotation.save(update_fields=["version", "edited_at", *WORK_FIELDS, *counts])


def _update_progress(annotation: Annotation, steps: list[Step], *, is_timed: bool) -> None:
    """Update the counts, the active time and `edited_at`. The caller saves them."""
    scheme, tokens = annotation.scheme.scheme, load_tokens(annotation.document)
    old_pronouns, old_complete = count_progress(
        (step.before for step in steps if step.before), scheme, tokens
    )
    new_pronouns, new_complete = count_progress((step.after for step in steps if step.after), scheme, tokens)
    annotation.pronoun_count += new_pronouns - old_pronouns
    annotation.complete_count += new_complete - old_complete
    annotation.markable_count += _count_added_markables(steps)
    now = timezone.now()
    if is_timed and annotation.edited_at and now - annotation.edited_at < IDLE_THRESHOLD:
        annotation.active_seconds += (now - annotation.edited_at).total_seconds()
        annotation.timed_pronouns += new_complete - old_complete
    annotation.edited_at = now
