"""Roles: what a level's attributes and values mean to the program, whatever they are called.

A role is stored on the attribute or value that holds it, and is identified by the name that ParCor
gives that attribute or value, its canonical name.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from corpus.level import Attribute, AttributeKind, Level

MENTION = "mention"
FUNCTION = "type"
SPLIT = "split"
CHAIN = "coref_class"
POINTER = "antecedent"
AGREEMENT = "agreement"
POSITION = "position"
CASE = "case"
AUDIENCE = "audience"
PRONOUN_TYPE = "type_of_pronoun"
REFLEXIVITY = "personal_or_reflexive"
ANTECEDENT_TYPE = "antetype"
RELATION = "relation"

PRONOUN = "pronoun"
NOUN_PHRASE = "np"
ANAPHORIC = "anaphoric"
CATAPHORIC = "cataphoric"
EVENT = "event"
PLEONASTIC = "pleonastic"
SPEAKER_REFERENCE = "speaker reference"
ADDRESSEE_REFERENCE = "addressee reference"
EXTRATEXTUAL_REFERENCE = "extratextual reference"
GENERIC = "generic"
NOT_SURE = "not sure. help!"
GENERIC_YOU = "generic you"
BRIDGING = "bridging"
SIMPLE_ANTECEDENT = "simple antecedent"
SPLIT_REFERENCE = "split reference"
NO_EXPLICIT_ANTECEDENT = "no explicit antecedent"

# ParCor's word for a pronoun, and the STTS tags that German corpora use.
PRONOUN_ROLES = (PRONOUN, "pper", "ppos", "pds", "padv", "prel", "prefl")
# Precedes the name of a value without a role, so that it cannot be mistaken for a canonical name.
NO_ROLE_PREFIX = "other:"


class RoleDefinition(NamedTuple):
    label: str
    kind: AttributeKind
    # The roles that the attribute's values can hold.
    value_roles: tuple[str, ...] = ()


ATTRIBUTE_ROLES = {
    MENTION: RoleDefinition("Kind of mention", "nominal", (*PRONOUN_ROLES, NOUN_PHRASE, "vp", "clause")),
    FUNCTION: RoleDefinition(
        "Function",
        "nominal",
        (
            *(ANAPHORIC, CATAPHORIC, EVENT, PLEONASTIC, SPEAKER_REFERENCE, ADDRESSEE_REFERENCE),
            *(EXTRATEXTUAL_REFERENCE, GENERIC, PRONOUN, "antecedent", "comparative", "nom substitution"),
            *("anaphoric but no explicit antecedent", NOT_SURE),
        ),
    ),
    POINTER: RoleDefinition("Link to the antecedent", "pointer"),
    CHAIN: RoleDefinition("Chain", "set"),
    SPLIT: RoleDefinition(
        "Kind of antecedent", "nominal", (SIMPLE_ANTECEDENT, SPLIT_REFERENCE, NO_EXPLICIT_ANTECEDENT)
    ),
    RELATION: RoleDefinition("Kind of link", "nominal", (BRIDGING,)),
    ANTECEDENT_TYPE: RoleDefinition("Entity or event antecedent", "nominal", ("entity", EVENT, GENERIC)),
    AGREEMENT: RoleDefinition(
        "Agreement", "nominal", ("singular", "plural", "they (sg.)", "they (pl.)", "you (sg.)", "you (pl.)")
    ),
    POSITION: RoleDefinition(
        "Position",
        "nominal",
        ("subject", "non-subject", "it (subject)", "it (non-subject)", "you (subject)", "you (non-subject)"),
    ),
    CASE: RoleDefinition("Case", "nominal", ("nominative", "accusative", "dative", "possessive")),
    AUDIENCE: RoleDefinition(
        "Audience",
        "nominal",
        ("exclusive we", "co-present we", "all-inclusive we", "deictic you", GENERIC_YOU),
    ),
    PRONOUN_TYPE: RoleDefinition(
        "Form of pronoun",
        "nominal",
        ("personal", "possessive", "demonstrative", "reflexive", "relative", "indefinite", "adverb"),
    ),
    REFLEXIVITY: RoleDefinition("Personal or reflexive", "nominal", ("personal", "reflexive")),
}
# The roles that only one attribute name of a level can hold.
UNIQUE_ROLES = (MENTION, POINTER, CHAIN, FUNCTION, SPLIT)

# Other corpora's spellings of canonical values.
_VALUE_ALIASES = {"pron": PRONOUN, "defnp": NOUN_PHRASE, "event reference": EVENT, "bridge": BRIDGING}
# An attribute is proposed for the role only if one of its values would get one of these roles.
_REQUIRED_VALUES = {
    MENTION: PRONOUN_ROLES,
    FUNCTION: (ANAPHORIC,),
    SPLIT: (SPLIT_REFERENCE,),
    RELATION: (BRIDGING,),
}
# An attribute without the canonical name is proposed for the role if it has one of these values.
_DISTINCTIVE_VALUES = _REQUIRED_VALUES | {
    role: ATTRIBUTE_ROLES[role].value_roles for role in (AGREEMENT, POSITION, AUDIENCE)
}


class Roles(Struct, frozen=True, kw_only=True):
    """A level's roles. Names are the scheme's own, in lower case; None if nothing has the role."""

    # Tells pronouns from other mentions. Without it `pronoun_forms` does; without both, all are pronouns.
    mention: str | None
    pronoun_values: tuple[str, ...]
    pronoun_forms: tuple[str, ...]
    np_value: str | None
    function: str | None
    split: str | None
    chain: str | None
    pointer: str | None
    # Attribute role -> attribute names. Only a role outside UNIQUE_ROLES can have several.
    holders: dict[str, list[str]]
    # Attribute role -> the first of its holders.
    attributes: dict[str, str]
    # Attribute role -> value name -> value role.
    values: dict[str, dict[str, str]]

    @property
    def distinguishes_pronouns(self) -> bool:
        """False if every markable of the level counts as a pronoun."""
        return bool(self.mention or self.pronoun_forms)

    def get_attribute_name(self, attribute_role: str) -> str | None:
        return self.attributes.get(attribute_role)

    def get_roles_by_name(self) -> dict[str, tuple[str, ...]]:
        """Return the roles of each attribute name that has any."""
        names = dict.fromkeys(name for names in self.holders.values() for name in names)
        return {
            name: tuple(role for role in ATTRIBUTE_ROLES if name in self.holders.get(role, ()))
            for name in names
        }

    def get_value_name(self, attribute_role: str, value_role: str) -> str | None:
        """Return the name of the first value that holds `value_role`."""
        value_roles = self.values.get(attribute_role, {})
        return next((name for name, role in value_roles.items() if role == value_role), None)

    def get_value_role(self, attribute_role: str, value_name: str | None) -> str | None:
        """Return the role of the value called `value_name` in any letter case, or None if it has none."""
        return self.values.get(attribute_role, {}).get((value_name or "").lower())

    def get_canonical_value(self, attribute_role: str, labels: Mapping[str, str | None]) -> str | None:
        """Return the role of the value that `labels` has for the attribute with `attribute_role`."""
        return self.get_value_role(attribute_role, self._get_label(attribute_role, labels))

    def canonicalize_labels(self, labels: Mapping[str, str | None]) -> dict[str, str]:
        """Return `labels` under canonical names, omitting unlabelled attributes and those without a role.

        A value without a role is returned as its own name after `NO_ROLE_PREFIX`.
        """
        return {
            attribute_role: value_roles.get(value.lower()) or NO_ROLE_PREFIX + value.lower()
            for attribute_role, value_roles in self.values.items()
            if (value := self._get_label(attribute_role, labels))
        }

    def _get_label(self, attribute_role: str, labels: Mapping[str, str | None]) -> str | None:
        for name in self.holders.get(attribute_role, ()):
            if label := labels.get(name):
                return label
        return None


def index_roles(level: Level) -> Roles:
    """Return the index of the roles that `level` stores."""
    holders: dict[str, list[str]] = {}
    values: dict[str, dict[str, str]] = {}
    for attribute in ensure_roles(level).attributes:
        name = attribute.name.lower()
        for role in attribute.roles:
            # A side file may hold anything.
            definition = ATTRIBUTE_ROLES.get(role)
            if definition is None or definition.kind != attribute.kind:
                continue
            names = holders.setdefault(role, [name])
            if name not in names and role not in UNIQUE_ROLES:
                names.append(name)
            if name in names and attribute.kind == "nominal":
                values.setdefault(role, {}).update(
                    (value.name.lower(), value.role)
                    for value in attribute.values
                    if value.role in definition.value_roles
                )
    attributes = {role: names[0] for role, names in holders.items()}
    mention_values = values.get(MENTION, {})
    return Roles(
        mention=attributes.get(MENTION),
        pronoun_values=tuple(name for name, role in mention_values.items() if role in PRONOUN_ROLES),
        pronoun_forms=() if MENTION in attributes else level.pronoun_forms,
        np_value=next((name for name, role in mention_values.items() if role == NOUN_PHRASE), None),
        function=attributes.get(FUNCTION),
        split=attributes.get(SPLIT),
        chain=attributes.get(CHAIN),
        pointer=attributes.get(POINTER),
        holders=holders,
        attributes=attributes,
        values=values,
    )


@lru_cache(maxsize=256)
def ensure_roles(level: Level) -> Level:
    """Return `level` unchanged if it stores roles, or else with the roles that its names imply."""
    if level.has_roles:
        return level
    holders = {role: _propose_attribute(level, role) for role in ATTRIBUTE_ROLES}
    attributes = []
    for attribute in level.attributes:
        roles = tuple(
            role
            for role, name in holders.items()
            if name == attribute.name.lower() and attribute.kind == ATTRIBUTE_ROLES[role].kind
        )
        values = tuple(
            replace(value, role=propose_value_role(roles, value.name)) for value in attribute.values
        )
        attributes.append(replace(attribute, roles=roles, values=values))
    return replace(level, attributes=tuple(attributes), has_roles=True)


def strip_roles(level: Level) -> Level:
    """Return `level` without roles, as an MMAX2 scheme file would hold it."""
    attributes = tuple(
        replace(attribute, roles=(), values=tuple(replace(value, role="") for value in attribute.values))
        for attribute in level.attributes
    )
    return replace(level, attributes=attributes, has_roles=False, pronoun_forms=())


def propose_value_role(attribute_roles: tuple[str, ...], value_name: str) -> str:
    """Return the role that `value_name` implies in an attribute with `attribute_roles`, or ""."""
    name = value_name.lower()
    value_role = NOT_SURE if name.startswith("not sure") else _VALUE_ALIASES.get(name, name)
    is_allowed = any(value_role in ATTRIBUTE_ROLES[role].value_roles for role in attribute_roles)
    return value_role if is_allowed else ""


def _propose_attribute(level: Level, role: str) -> str | None:
    """Return the lower-case name of the attribute whose name or values imply `role`."""
    candidates = [attribute for attribute in level.attributes if attribute.kind == ATTRIBUTE_ROLES[role].kind]
    names = [attribute.name.lower() for attribute in candidates]
    if role == CHAIN:
        return next((name for name in names if "coref" in name), next(iter(names), None))
    if role == POINTER:
        # Other pointers, such as those for bridging, do not lead to an antecedent.
        return next(
            (name for name in names if any(part in name for part in ("ante", "anaphor", "coref"))), None
        )

    def has_distinctive_value(attribute: Attribute) -> bool:
        value_roles = (propose_value_role((role,), value.name) for value in attribute.values)
        return any(value_role in _DISTINCTIVE_VALUES.get(role, ()) for value_role in value_roles)

    matches = {attribute.name.lower() for attribute in candidates if has_distinctive_value(attribute)}
    if role in (matches if role in _REQUIRED_VALUES else names):
        return role
    return next((name for name in names if name in matches), None)
