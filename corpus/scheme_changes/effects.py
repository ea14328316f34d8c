"""A change of one level, and the form in which its effects on stored values are reported."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from corpus.errors import InputError
from corpus.excerpt import ExcerptPiece
from corpus.level import Attribute, Level, Value
from corpus.roles import MENTION, PRONOUN, PRONOUN_ROLES, ensure_roles
from corpus.scheme import Scheme
from corpus.scheme_changes.mapping import Target, Usage, ValueMapping, allows_value, group_attributes_by_name

# `default`: no value is stored, and the first value has changed. `asked`: the attribute newly applies.
Cause = Literal["renamed", "removed", "inapplicable", "default", "asked"]

# A person's answer for each usage. None keeps it as it is.
Choices = dict[Usage, Target | None]


class Transition(Struct, frozen=True):
    """One level, before and after."""

    old: Level
    new: Level
    renamed: dict[Usage, Target] = {}

    def suggest_targets(self) -> dict[Usage, Target]:
        """Return the targets that preserve every markable's meaning."""
        targets, new_attributes = dict(self.renamed), group_attributes_by_name(self.new)
        for attribute in self.old.attributes:
            if attribute.kind != "nominal" or not attribute.values:
                continue
            default_usage = Usage(attribute.id, attribute.name.lower(), attribute.values[0].name.lower())
            target = self.renamed.get(default_usage, Target(default_usage.name, default_usage.value))
            successors = new_attributes.get(target.name, [])
            for successor in [
                candidate for candidate in successors if candidate.id == attribute.id
            ] or successors:
                expected_value = target.value.lower()
                if expected_value == attribute.unlabelled and not allows_value(successor, expected_value):
                    expected_value = successor.unlabelled or ""
                matching_names = [
                    value.name for value in successor.values if value.name.lower() == expected_value
                ]
                if (
                    successor.kind == "nominal"
                    and matching_names
                    and matching_names[0] != successor.values[0].name
                ):
                    targets[replace(default_usage, implied=True)] = Target(target.name, matching_names[0])
        return targets

    def list_targets(self, usage: Usage) -> list[Target]:
        """Return the targets that `usage` may be mapped to, except "not labelled", which would drop a
        value.
        """
        old = next(
            (
                attribute
                for attribute in group_attributes_by_name(self.old).get(usage.name, [])
                if attribute.id == usage.attribute_id
            ),
            None,
        )
        kind = old.kind if old else "nominal"
        suggested = self.suggest_targets().get(usage)
        same_kind = [attribute for attribute in self.new.attributes if attribute.kind == kind]
        successor = suggested.name if suggested else usage.name
        targets = [suggested] if suggested else []
        for attribute in sorted(same_kind, key=lambda attribute: attribute.name.lower() != successor):
            labels = [value.name for value in attribute.values if value.name.lower() != attribute.unlabelled]
            targets += [
                Target(attribute.name.lower(), label) for label in (labels if kind == "nominal" else [""])
            ]
        current = (usage.name, usage.value)
        return [
            target
            for target in dict.fromkeys(targets)
            if usage.implied or (target.name, target.value.lower()) != current
        ]

    def build_mapping(self, choices: Choices) -> ValueMapping:
        suggested = self.suggest_targets()
        for usage, target in choices.items():
            if target and target != suggested.get(usage) and target not in self.list_targets(usage):
                raise InputError(f"{usage.name} {usage.value} cannot become {target.name} {target.value}")
        chosen = (suggested | choices).items()
        return ValueMapping(self.old, tuple((usage, target) for usage, target in chosen if target))

    @property
    def is_wording_only(self) -> bool:
        """Whether only keys, labels and help differ, so that no markable is affected."""
        return not self.renamed and _strip_wording(self.old) == _strip_wording(self.new)


def _strip_wording(level: Level) -> Level:
    def strip_attribute(attribute: Attribute) -> Attribute:
        values = tuple(replace(value, key="", help="", example="") for value in attribute.values)
        return replace(attribute, label="", help="", values=values)

    return replace(level, attributes=tuple(map(strip_attribute, level.attributes)))


class EffectExample(NamedTuple):
    location: str
    language: str
    pieces: list[ExcerptPiece]


@dataclass
class Effect:
    level: str
    usage: Usage
    cause: Cause
    count: int = 0
    # How many stay as they are although they are mapped, because the target holds a value already.
    blocked: int = 0
    annotations: int = 0
    examples: list[EffectExample] = field(default_factory=list)


@dataclass
class Effects:
    rows: list[Effect] = field(default_factory=list)
    # Pronouns, and complete ones, over all the annotations.
    before: tuple[int, int] = (0, 0)
    after: tuple[int, int] = (0, 0)
    # Levels that documents bring with them into another scheme.
    added_levels: list[str] = field(default_factory=list)
    # One sentence for each role of the annotated level that is lost, gained or moved.
    role_changes: list[str] = field(default_factory=list)


def find_transitions(old: Scheme, new: Scheme) -> list[Transition]:
    """Return a transition for each level that both schemes have, and that differs."""
    levels = {level.name: level for level in new.levels}
    return [
        Transition(level, levels[level.name], _match_by_role(level, levels[level.name]))
        for level in old.levels
        if levels.get(level.name, level) != level
    ]


def _match_by_role(old: Level, new: Level) -> dict[Usage, Target]:
    """Return a target for each usage whose role `new` has under another name."""
    renamed = {}
    new_attributes = ensure_roles(new).attributes
    for attribute in ensure_roles(old).attributes:
        name = attribute.name.lower()
        successors = [
            candidate for candidate in new_attributes if set(candidate.roles) & set(attribute.roles)
        ]
        successors.sort(key=lambda candidate: (candidate.id != attribute.id, candidate.name.lower() != name))
        if successors and attribute.kind != "nominal" and successors[0].name.lower() != name:
            renamed[Usage(attribute.id, name)] = Target(successors[0].name.lower())
        for value in attribute.values if attribute.kind == "nominal" else ():
            target = _match_value(attribute, value, successors)
            if target and (target.name, target.value.lower()) != (name, value.name.lower()):
                renamed[Usage(attribute.id, name, value.name.lower())] = target
    return renamed


def _match_value(attribute: Attribute, value: Value, successors: list[Attribute]) -> Target | None:
    """Return the best counterpart of `value`: by role and name, by role, or else by name."""
    name = value.name.lower()
    is_pronoun = MENTION in attribute.roles and value.role in PRONOUN_ROLES
    best_score, best_target = (False, False, False), None
    for successor in successors:
        for candidate in successor.values:
            candidate_name = candidate.name.lower()
            score = (
                bool(value.role) and candidate.role == value.role,
                candidate_name == name
                or (name == attribute.unlabelled and candidate_name == successor.unlabelled),
                is_pronoun and candidate.role == PRONOUN,
            )
            if score > best_score:
                best_score, best_target = score, Target(successor.name.lower(), candidate.name)
    return best_target
