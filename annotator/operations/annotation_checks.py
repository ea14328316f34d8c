"""The invariants of one stored annotation."""

from collections.abc import Iterator, Mapping, Set
from typing import NamedTuple

import msgspec

from annotator.annotations.models import Annotation, Kind
from annotator.annotations.services.coverage import compute_coverage, load_coverage
from annotator.annotations.services.edits import Step
from annotator.annotations.services.store import count_progress
from corpus.document import Tokens
from corpus.edit import check_positions
from corpus.errors import InputError
from corpus.markable import DECISIONS, Key, Markable

_STATE_DECODER: msgspec.json.Decoder[Markable | None] = msgspec.json.Decoder(Markable | None)
_STEPS_DECODER = msgspec.json.Decoder(list[Step])


class _MarkableRow(NamedTuple):
    state: Markable | None
    # Before the first edit.
    initial: Markable | None
    revision: str
    version: int
    has_pointer: bool


def find_annotation_problems(
    annotation: Annotation, tokens: Tokens, missing_targets: Set[Key]
) -> Iterator[str]:
    """Yield a message for each violation. `missing_targets` were already missing in the imported files."""
    location, rows = "its scheme", {}
    try:
        scheme = annotation.scheme.scheme
        columns = ("level", "markable_id", "state", "initial", "revision", "version", "has_pointer")
        for record in annotation.markables.values_list(*columns, named=True):
            location = record.markable_id
            state = _STATE_DECODER.decode(record.state)
            initial = _STATE_DECODER.decode(record.initial) if record.initial else state
            rows[record.level, record.markable_id] = _MarkableRow(
                state, initial, record.revision, record.version, record.has_pointer
            )
    except msgspec.DecodeError as error:
        yield f"{location} cannot be read: {error}"
        return

    levels = {level.name for level in scheme.levels} | (
        {DECISIONS} if annotation.kind == Kind.GOLD else set()
    )
    pointer_attributes, valid_markables = scheme.pointer_names, []
    for key, row in rows.items():
        if (markable := row.state) is None:
            continue
        if markable.key != key:
            yield f"{key[1]} is stored with another id or level"
        if markable.level not in levels:
            yield f"{key[1]} is on the level {markable.level!r}, which the scheme does not have"
        try:
            check_positions(markable, len(tokens.words))
            valid_markables.append(markable)
        except InputError as error:
            yield f"{key[1]}: {error}"
        if row.has_pointer != any(map(markable.get_relation, pointer_attributes)):
            yield f"{key[1]} is wrongly indexed as {'having a' if row.has_pointer else 'having no'} link"
        for target in (target for name in pointer_attributes for target in markable.get_targets(name)):
            if not (target in rows and rows[target].state) and target not in missing_targets:
                yield f"{key[1]} links to {target[1]}, which does not exist"

    pronoun_count, complete_count = count_progress(valid_markables, scheme, tokens)
    if (pronoun_count, complete_count) != (annotation.pronoun_count, annotation.complete_count):
        yield (
            f"its progress reads {annotation.complete_count} of {annotation.pronoun_count} pronouns, "
            f"but its markables give {complete_count} of {pronoun_count}"
        )
    if annotation.markable_count != sum(row.state is not None for row in rows.values()):
        yield "its count of markables is wrong"
    try:
        if compute_coverage(
            markable for markable in valid_markables if markable.level == scheme.level
        ) != load_coverage(annotation):
            yield "its count of the markables on each token is wrong"
    except InputError as error:
        yield str(error)
    yield from _find_history_problems(annotation, rows)


def _find_history_problems(annotation: Annotation, rows: Mapping[Key, _MarkableRow]) -> Iterator[str]:
    """Replay the edits since the markables were last replaced, and compare the result with `rows`."""
    states = {key: row.initial for key, row in rows.items()}
    last_edit: dict[Key, tuple[str, int]] = {}
    replayed_version = annotation.base_version
    edits = annotation.edits.filter(version__gt=replayed_version).order_by("version")
    for client_id, version, encoded_steps in edits.values_list("client_id", "version", "steps").iterator(500):
        if version != replayed_version + 1:
            break
        try:
            steps = _STEPS_DECODER.decode(encoded_steps)
        except msgspec.DecodeError as error:
            yield f"edit {version} of its history cannot be read: {error}"
            return
        for step in steps:
            key = (step.level, step.id)
            if states.get(key) != step.before:
                yield f"edit {version} of its history does not begin from the state that {step.id} had"
            states[key], last_edit[key] = step.after, (client_id, version)
        replayed_version = version
    if replayed_version != annotation.version:
        yield f"it is at version {annotation.version}, but its history leads to version {replayed_version}"
        return
    for key, state in states.items():
        if (row := rows.get(key)) is None or row.state != state:
            yield f"{key[1]} is not in the state that its history gives"
        elif (row.revision, row.version) != last_edit.get(key, (str(annotation.base_version), 0)):
            yield f"{key[1]} does not have the revision that its history gives"
