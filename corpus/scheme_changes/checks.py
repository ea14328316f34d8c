"""Validating a level, and listing the keyboard shortcuts that a change affects."""

import re
from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from corpus.edit import INVALID_XML_CHARACTER
from corpus.errors import InputError
from corpus.level import Attribute, Level
from corpus.names import is_attribute_name, validate_name
from corpus.schemes.keys import KEY_LETTERS, KEY_PREFIX, assign_keys
from corpus.validation import check_level_size

_KEY_PATTERN = re.compile(f"{KEY_PREFIX}{{0,3}}[{KEY_LETTERS}]")


def check_level(level: Level, *, before: Level | None = None) -> None:
    """Raise InputError for the first problem of `level` that it did not have `before`, as after an import."""
    check_level_size(level)
    existing_problems = set(_find_problems(before)) if before else set()
    if problem := next(
        (candidate for candidate in _find_problems(level) if candidate not in existing_problems), None
    ):
        raise InputError(problem)


def check_dependencies(level: Level) -> None:
    dependent_ids: dict[str, set[str]] = {}
    for attribute in level.attributes:
        dependent_ids.setdefault(attribute.id, set()).update(
            attribute_id for value in attribute.values for attribute_id in value.next
        )
    try:
        TopologicalSorter(
            {attribute_id: sorted(ids) for attribute_id, ids in dependent_ids.items()}
        ).prepare()
    except CycleError as error:
        names = {attribute.id: attribute.name for attribute in level.attributes}
        cycle = ", which depends on ".join(names[attribute_id] for attribute_id in error.args[1][1:])
        first = names[error.args[1][0]]
        raise InputError(f"the dependencies run in a circle: {first} depends on {cycle}") from None


def _find_problems(level: Level) -> Iterator[str]:
    for attribute in level.attributes:
        yield from _find_attribute_problems(attribute)
    for name, count in Counter(attribute.name.lower() for attribute in level.attributes).items():
        yield from (
            f"{duplicate_count} attributes would be called {name}" for duplicate_count in range(2, count + 1)
        )
    try:
        check_dependencies(level)
    except InputError as error:
        yield error.cause
    yield from _find_key_problems(level)


def _find_attribute_problems(attribute: Attribute) -> Iterator[str]:
    name = attribute.name
    if not is_attribute_name(name):
        yield (
            f"a markable file cannot hold an attribute called {name!r}: use letters, digits, - and _, "
            "begin with a letter, and avoid id, span, mmax_level and xmlns"
        )
    if attribute.kind == "nominal" and not attribute.values:
        yield f"{name} needs at least one value"
    for description, text in (
        ("an attribute", name),
        *(("a value", value.name) for value in attribute.values),
    ):
        try:
            validate_name(text, description)
        except InputError as error:
            yield error.cause
    texts = [attribute.label, attribute.help, *attribute.forms]
    texts += [text for value in attribute.values for text in (value.name, value.help, value.example)]
    if match := INVALID_XML_CHARACTER.search("".join(texts)):
        yield f"{name} holds the control character U+{ord(match[0]):04X}"
    for value, count in Counter(value.name.lower() for value in attribute.values).items():
        if count > 1:
            yield f"{name} has the value {value!r} twice; letter case does not tell values apart"


def _find_key_problems(level: Level) -> Iterator[str]:
    keyed_attributes = assign_keys(level).attributes
    for attribute, keyed_attribute in zip(level.attributes, keyed_attributes, strict=True):
        for value, keyed_value in zip(attribute.values, keyed_attribute.values, strict=True):
            if value.key and not _KEY_PATTERN.fullmatch(value.key):
                yield (
                    f"{value.key!r} cannot be a key: use one letter other than q, w, x and {KEY_PREFIX}, "
                    f"or {KEY_PREFIX} followed by such a letter"
                )
            elif value.key and not keyed_value.key:
                yield f"{value.name!r} takes no key, as nobody chooses it by hand"
            elif value.key not in ("", keyed_value.key):
                conflicting_names = (
                    other_value.name
                    for candidate in (keyed_attribute, *keyed_attributes)
                    for other_value in candidate.values
                    if other_value.key == value.key
                )
                other_name = next(conflicting_names)
                yield f"the key {value.key} would stand for both {value.name!r} and {other_name!r}"


def find_key_changes(old: Level, new: Level) -> list[tuple[str, str, str]]:
    """Return the name, old key and new key of each value whose keyboard shortcut changes."""

    def get_keys(level: Level) -> dict[tuple[str, str], str]:
        return {
            (attribute.id, value.name): value.key
            for attribute in assign_keys(level).attributes
            for value in attribute.values
        }

    old_keys = get_keys(old)
    return [
        (value_id[1], old_keys[value_id], key)
        for value_id, key in get_keys(new).items()
        if old_keys.get(value_id, key) != key
    ]
