"""Assigning a keyboard shortcut, and a built-in guideline where there is one, to every value of a scheme."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import count, starmap
from typing import Any

from msgspec.structs import replace

from corpus.level import Attribute, Level, Value
from corpus.roles import SIMPLE_ANTECEDENT, SPLIT_REFERENCE, ensure_roles, index_roles
from corpus.scheme import Scheme
from corpus.schemes import BUILT_IN_SCHEMES, built_in_scheme

# The editor reserves q, w and x. z is the prefix for values for which no single letter is left.
KEY_LETTERS = "abcdefghijklmnoprstuvy"
KEY_PREFIX = "z"
_MAX_DEPENDENCY_DEPTH = 8

# For some attributes, by id, the values of which one must be chosen.
Conditions = dict[str, frozenset[str]]


@lru_cache(maxsize=64)
def build_editor_scheme(scheme: Scheme) -> dict[str, Any]:
    """Return what the editor needs: the annotated level with its keys, and every level's pointer names."""
    return {
        "level": assign_keys(scheme.rules.level),
        "roles": scheme.rules.roles,
        "genre": scheme.genre,
        "pointers": {
            level.name: sorted(
                {attribute.name.lower() for attribute in level.attributes if attribute.kind == "pointer"}
            )
            for level in scheme.levels
        },
    }


def assign_keys(level: Level) -> Level:
    """Return `level` with keys that are unique among attributes that can apply together."""
    level = ensure_roles(level)
    roles = index_roles(level)
    attributes = [_fill_wording(attribute) for attribute in level.attributes]
    conditions = _compute_conditions(level)
    keys: dict[tuple[int, int], str] = {}
    keys_by_attribute: dict[int, set[str]] = {}

    def get_priority(attribute_index: int) -> int:
        return {roles.function: 0, roles.mention: 2}.get(attributes[attribute_index].name.lower(), 1)

    def get_taken_keys(attribute_index: int) -> set[str]:
        conflicting_indexes = (
            other_index
            for other_index in keys_by_attribute
            if other_index == attribute_index
            or _can_apply_together(attributes[attribute_index], attributes[other_index], conditions)
        )
        return {key for other_index in conflicting_indexes for key in keys_by_attribute[other_index]}

    nominal_indexes = [index for index, attribute in enumerate(attributes) if attribute.kind == "nominal"]
    nominal_indexes.sort(key=get_priority)
    # The scheme's explicit keys are assigned first, so that no built-in or generated key displaces them.
    for source in ("scheme", "built-in", "generated"):
        for attribute_index in nominal_indexes:
            attribute, taken_keys = attributes[attribute_index], get_taken_keys(attribute_index)
            prefix_count = int(get_priority(attribute_index) == 2)
            for value_index, value in enumerate(attribute.values):
                name = value.name.lower()
                follows_links = value.role in (SIMPLE_ANTECEDENT, SPLIT_REFERENCE)
                if (attribute_index, value_index) in keys or name == attribute.unlabelled or follows_links:
                    continue
                while all(KEY_PREFIX * prefix_count + letter in taken_keys for letter in KEY_LETTERS):
                    prefix_count += 1
                named_key = (
                    level.attributes[attribute_index].values[value_index].key
                    if source == "scheme"
                    else value.key
                )
                candidates = (
                    _generate_keys(name, prefix_count) if source == "generated" else iter([named_key])
                )
                if key := next((key for key in candidates if key not in taken_keys), ""):
                    keys[attribute_index, value_index] = key
                    taken_keys.add(key)
                    keys_by_attribute.setdefault(attribute_index, set()).add(key)

    def apply_keys(attribute_index: int, attribute: Attribute) -> Attribute:
        values = (
            replace(value, key=keys.get((attribute_index, value_index), ""))
            for value_index, value in enumerate(attribute.values)
        )
        return replace(attribute, values=tuple(values))

    return replace(level, attributes=tuple(starmap(apply_keys, enumerate(attributes))))


def _generate_keys(name: str, prefix_count: int) -> Iterator[str]:
    letters = [letter for letter in name + KEY_LETTERS if letter in KEY_LETTERS]
    return (KEY_PREFIX * length + letter for length in count(prefix_count) for letter in letters)


def _can_apply_together(first: Attribute, second: Attribute, conditions: dict[str, Conditions]) -> bool:
    first_conditions, second_conditions = conditions[first.id], conditions[second.id]
    return first.name.lower() != second.name.lower() and all(
        first_conditions[attribute_id] & second_conditions[attribute_id]
        for attribute_id in first_conditions.keys() & second_conditions
    )


def _compute_conditions(level: Level) -> dict[str, Conditions]:
    """Return, by attribute id, the choices that every dependency path to the attribute requires."""
    parents_by_id: dict[str, list[tuple[str, str]]] = {attribute.id: [] for attribute in level.attributes}
    for attribute in level.attributes:
        for value in attribute.values:
            for attribute_id in parents_by_id.keys() & value.next:
                parents_by_id[attribute_id].append((attribute.id, value.name))
    conditions: dict[str, Conditions] = {attribute_id: {} for attribute_id in parents_by_id}
    # Each iteration adds one level of ancestors. Stopping early only makes fewer attributes share a key.
    for _ in range(_MAX_DEPENDENCY_DEPTH):
        for attribute_id, parents in parents_by_id.items():
            if paths := [conditions[parent] | {parent: frozenset([value])} for parent, value in parents]:
                shared_ids = set(paths[0]).intersection(*paths)
                conditions[attribute_id] = {
                    parent_id: frozenset().union(*(path[parent_id] for path in paths))
                    for parent_id in shared_ids
                }
    return conditions


@cache
def _load_built_in_wording() -> tuple[dict[str, str], dict[tuple[str, str], Value]]:
    schemes = [built_in_scheme(name, language) for name in BUILT_IN_SCHEMES for language in ("en", "de")]
    attributes = [attribute for scheme in schemes for attribute in scheme.rules.level.attributes]
    values = {(attribute.name, value.name): value for attribute in attributes for value in attribute.values}
    return {attribute.name: attribute.label for attribute in attributes}, values


def _fill_wording(attribute: Attribute) -> Attribute:
    """Return `attribute` with missing wording taken from built-in values of the same role or name."""
    labels, built_in_values = _load_built_in_wording()
    name = attribute.name.lower()

    def fill_value(value: Value) -> Value:
        by_role = built_in_values.get((attribute.roles[0], value.role)) if attribute.roles else None
        built_in_value = by_role or built_in_values.get((name, value.name.lower()), value)
        return replace(
            value,
            key=value.key or built_in_value.key,
            help=value.help or built_in_value.help,
            example=value.example or built_in_value.example,
        )

    label = attribute.label or labels.get(name) or attribute.name.replace("_", " ").capitalize()
    return replace(attribute, label=label, values=tuple(map(fill_value, attribute.values)))
