"""Mapping stored values when their level changes. A value is mapped or kept, never dropped."""

from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from corpus.document import Tokens
from corpus.level import Attribute, Level
from corpus.markable import Markable
from corpus.rules import Rules


class Usage(Struct, frozen=True, order=True):
    """One value of one attribute, as markables hold it. Names are in lower case."""

    # Attributes on different branches may share a name, so the id counts too. Empty outside the scheme.
    attribute_id: str
    name: str
    # Empty for every value of an attribute that has no list of them.
    value: str = ""
    # The markable holds nothing, which reads as the attribute's first value.
    implied: bool = False


class Target(Struct, frozen=True):
    # In lower case.
    name: str
    # Empty leaves the value as it is.
    value: str = ""


class ValueMapping(Struct, frozen=True, dict=True):
    # As it was before the change.
    level: Level
    targets: tuple[tuple[Usage, Target], ...] = ()

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.level)

    @cached_property
    def _targets(self) -> dict[Usage, Target]:
        return dict(self.targets)

    @cached_property
    def _attributes_by_name(self) -> dict[str, list[Attribute]]:
        return group_attributes_by_name(self.level)

    @cached_property
    def _non_nominal_names(self) -> set[str]:
        return {
            name
            for name, attributes in self._attributes_by_name.items()
            if all(attribute.kind != "nominal" for attribute in attributes)
        }

    @cached_property
    def _moves_cache(self) -> dict[object, dict[str, Target]]:
        return {}

    def get_usages(self, markable: Markable, form: str) -> dict[str, Usage]:
        """Return the values that `markable` holds or implies, by attribute name."""
        applicable = self.rules.get_applicable_attributes(markable, form)
        usages = {
            name: Usage(attribute.id, name, attribute.values[0].name.lower(), implied=True)
            for name, attribute in applicable.items()
            if attribute.kind == "nominal" and attribute.values
        }
        for name, value in markable.values.items():
            if not value:
                continue
            candidates = [applicable[name]] if name in applicable else []
            candidates += self._attributes_by_name.get(name, [])
            owner = next(
                (attribute for attribute in candidates if allows_value(attribute, value)),
                candidates[0] if candidates else None,
            )
            is_listed = owner is None or owner.kind == "nominal"
            usages[name] = Usage(owner.id if owner else "", name, value.lower() if is_listed else "")
        return usages

    def get_moves(self, markable: Markable, form: str) -> dict[str, Target]:
        """Return the targets of the values that change, by attribute name, except those that would
        overwrite one.
        """
        if markable.level != self.level.name or not self.targets:
            return {}
        # Most markables differ only in links and free text, of which only presence matters.
        cache_key = (
            form if form in self.rules.forms else None,
            *[
                (name, bool(value), bool(markable.get_relation(name)))
                if name in self._non_nominal_names
                else (name, value)
                for name, value in markable.values.items()
            ],
        )
        if cache_key not in self._moves_cache:
            self._moves_cache[cache_key] = self._compute_moves(markable, form)
        return self._moves_cache[cache_key]

    def _compute_moves(self, markable: Markable, form: str) -> dict[str, Target]:
        usages = self.get_usages(markable, form)
        moves = {name: self._targets[usage] for name, usage in usages.items() if usage in self._targets}
        filled_names = {
            name
            for name, usage in usages.items()
            if not (usage.implied or self.is_empty_usage(markable, usage))
        }
        while True:
            taken_names = {name for name in filled_names if name not in moves or moves[name].name == name}
            for name in sorted(moves, key=lambda name: name not in filled_names):
                keeps_name = name in filled_names and moves[name].name == name
                if not keeps_name and moves[name].name in taken_names:
                    del moves[name]
                    break
                taken_names.add(moves[name].name)
            else:
                return moves

    def is_blocked(self, markable: Markable, form: str, usage: Usage) -> bool:
        return (
            not usage.implied and usage in self._targets and usage.name not in self.get_moves(markable, form)
        )

    def is_empty_usage(self, markable: Markable, usage: Usage) -> bool:
        """Return whether `usage` means that the attribute is unlabelled or has no link."""
        attributes = self._attributes_by_name.get(usage.name, [])
        if any(attribute.kind in ("set", "pointer") for attribute in attributes):
            return not markable.get_relation(usage.name)
        return any(usage.value == attribute.unlabelled for attribute in attributes)

    def apply(self, markable: Markable, form: str) -> Markable:
        moves = self.get_moves(markable, form)
        if not moves:
            return markable
        target_names = {target.name for target in moves.values()}
        values = {
            name: value
            for name, value in markable.values.items()
            if name not in moves and name not in target_names
        }
        origins = {name: origin for name, origin in markable.origins.items() if name in values}
        for name, target in moves.items():
            values[target.name] = target.value or markable.values[name]
            if name in markable.origins:
                origins[target.name] = markable.origins[name]
        return replace(markable, values=values, origins=origins)


def apply_mappings(markable: Markable, *, mappings: Iterable[ValueMapping], tokens: Tokens) -> Markable:
    for mapping in mappings:
        if mapping.targets and markable.level == mapping.level.name:
            markable = mapping.apply(markable, tokens.get_form(markable.span))
    return markable


def group_attributes_by_name(level: Level) -> dict[str, list[Attribute]]:
    """Return the attributes by lower-case name."""
    attributes_by_name: dict[str, list[Attribute]] = {}
    for attribute in level.attributes:
        attributes_by_name.setdefault(attribute.name.lower(), []).append(attribute)
    return attributes_by_name


def allows_value(attribute: Attribute, value: str) -> bool:
    return attribute.kind != "nominal" or any(
        choice.name.lower() == value.lower() for choice in attribute.values
    )
