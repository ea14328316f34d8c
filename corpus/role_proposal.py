"""Proposing roles for another team's scheme, and reporting the roles that a level has."""

import re
from collections.abc import Sequence

from corpus.level import Level
from corpus.markable import Markable
from corpus.pronoun_forms import get_pronoun_forms
from corpus.role_assignment import AttributeRoles, RoleAssignment, assign_roles, get_assignment, inherit_roles
from corpus.roles import (
    ATTRIBUTE_ROLES,
    MENTION,
    NOUN_PHRASE,
    POINTER,
    PRONOUN,
    UNIQUE_ROLES,
    Roles,
    index_roles,
)

__all__ = ["describe_pronouns", "describe_roles", "inherit_roles", "propose_import_roles"]

# In order of preference.
_ANTECEDENT_POINTERS = (re.compile("ante|anaphor|coref|koref"), re.compile("(^|[^a-z])ref|ident"))
_OTHER_POINTER = re.compile(
    "bridg|assoc|related|part|subset|element|poss|pred|appos|head|^min|align|parent|dep"
)
_PRONOUN_VALUE = re.compile(r"(?!no[nt][^a-z]?pro)(.*prono(un|m).*|(.*[^a-z])?(p?pro|p?pron|prp|vnw))")
_NOUN_PHRASE_VALUE = re.compile("np|noun.?phrase|nom|nominal|noun|common")


def propose_import_roles(level: Level, language: str, markables: Sequence[Markable] = ()) -> Level:
    """Return the annotated `level` of an import with proposed roles, or unchanged if it stores roles.

    If no value says "pronoun", the pronoun forms of `language` do. If `markables` are given, a value
    in another team's spelling says so only if one of them has it.
    """
    if level.has_roles:
        return level
    attributes = {
        name: entry for name, entry in get_assignment(level).attributes.items() if POINTER not in entry.roles
    }
    if pointer := _propose_pointer(level):
        attributes[pointer] = AttributeRoles((POINTER,))
    if index_roles(level).mention is None:
        attributes = _propose_mention(level, markables) | attributes
    return assign_roles(level, RoleAssignment(attributes, get_pronoun_forms(language)))


def _propose_pointer(level: Level) -> str | None:
    names = [
        attribute.name.lower()
        for attribute in level.attributes
        if attribute.kind == "pointer" and not _OTHER_POINTER.search(attribute.name.lower())
    ]
    for pattern in _ANTECEDENT_POINTERS:
        if name := next(filter(pattern.search, names), None):
            return name
    # Without sets, a level's only pointer is its only way to link mentions.
    return names[0] if len(set(names)) == 1 and index_roles(level).chain is None else None


def _propose_mention(level: Level, markables: Sequence[Markable]) -> dict[str, AttributeRoles]:
    dependent_ids = {
        attribute_id
        for attribute in level.attributes
        for value in attribute.values
        for attribute_id in value.next
    }
    for attribute in level.attributes:
        if attribute.kind != "nominal" or attribute.id in dependent_ids:
            continue
        name, value_names = attribute.name.lower(), [value.name.lower() for value in attribute.values]
        pronoun_roles = dict.fromkeys(filter(_PRONOUN_VALUE.fullmatch, value_names), PRONOUN)
        if not pronoun_roles:
            continue
        if not markables or any(
            markable.values.get(name, "").lower() in pronoun_roles for markable in markables
        ):
            noun_phrase_roles = dict.fromkeys(filter(_NOUN_PHRASE_VALUE.fullmatch, value_names), NOUN_PHRASE)
            return {name: AttributeRoles((MENTION,), pronoun_roles | noun_phrase_roles)}
    return {}


def describe_roles(level: Level) -> list[str]:
    """Return one "role: holder" line for each of UNIQUE_ROLES, for an import's report."""
    roles = index_roles(level)
    role_lines = (
        f"{ATTRIBUTE_ROLES[role].label.lower()}: {roles.get_attribute_name(role) or 'no attribute'}"
        for role in UNIQUE_ROLES
        if role != MENTION
    )
    return [f"pronouns: {describe_pronouns(roles)}", *role_lines]


def describe_pronouns(roles: Roles) -> str:
    """Return a noun phrase for the markables that count as pronouns."""
    if roles.mention and roles.pronoun_values:
        return f"markables whose {roles.mention} is {' or '.join(roles.pronoun_values)}"
    if roles.mention:
        return "no markable"
    if forms := roles.pronoun_forms:
        examples = ", ".join(forms[:3]) + ", …" * (len(forms) > 3)
        return f"markables with one of {len(forms):,} pronoun forms ({examples})"
    return "every markable"
