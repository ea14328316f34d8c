"""Reading and replacing all the roles of a level at once."""

from msgspec import Struct
from msgspec.structs import replace

from corpus import limits
from corpus.edit import check_text
from corpus.errors import InputError
from corpus.level import Attribute, Level
from corpus.roles import ATTRIBUTE_ROLES, MENTION, PRONOUN_ROLES, UNIQUE_ROLES, ensure_roles, index_roles


class AttributeRoles(Struct, frozen=True, forbid_unknown_fields=True):
    """An attribute's roles, and the role of each value that has one, by value name."""

    roles: tuple[str, ...]
    values: dict[str, str] = {}


class RoleAssignment(Struct, frozen=True, forbid_unknown_fields=True):
    """All roles of a level, by attribute name. An attribute or value that is not listed has no role.

    `pronoun_forms` count as pronouns if no attribute has the role `mention`.
    """

    attributes: dict[str, AttributeRoles]
    pronoun_forms: tuple[str, ...] = ()


def get_assignment(level: Level) -> RoleAssignment:
    """Return the roles of `level`, with names in lower case."""
    roles = index_roles(level)
    attributes = {}
    for name, attribute_roles in roles.get_roles_by_name().items():
        value_names = _get_value_names(level, name)
        values = {
            value_name: value_role
            for role in attribute_roles
            for value_name, value_role in roles.values.get(role, {}).items()
            if value_name in value_names
        }
        attributes[name] = AttributeRoles(attribute_roles, values)
    return RoleAssignment(attributes, roles.pronoun_forms)


def assign_roles(level: Level, assignment: RoleAssignment) -> Level:
    """Return `level` with exactly these roles, skipping unknown names and roles of the wrong kind."""
    assigned = {name.lower(): entry for name, entry in assignment.attributes.items()}

    def assign_attribute(attribute: Attribute) -> Attribute:
        entry = assigned.get(attribute.name.lower(), AttributeRoles(()))
        roles = tuple(
            role
            for role, definition in ATTRIBUTE_ROLES.items()
            if role in entry.roles and definition.kind == attribute.kind
        )
        value_roles = {name.lower(): role for name, role in entry.values.items()} if roles else {}
        values = (replace(value, role=value_roles.get(value.name.lower(), "")) for value in attribute.values)
        return replace(attribute, roles=roles, values=tuple(values))

    attributes = tuple(map(assign_attribute, level.attributes))
    has_mention = any(MENTION in attribute.roles for attribute in attributes)
    forms = () if has_mention else normalize_forms(assignment.pronoun_forms)
    return replace(level, attributes=attributes, has_roles=True, pronoun_forms=forms)


def normalize_forms(forms: tuple[str, ...]) -> tuple[str, ...]:
    """Return the distinct `forms`, spelled as `Tokens.form` spells them."""
    return tuple(dict.fromkeys(" ".join(form.lower().split()) for form in forms if form.strip()))


def inherit_roles(level: Level, source: Level) -> Level:
    """Return `level` with the roles that the same names have in `source`; others keep or imply theirs."""
    inherited, proposed = get_assignment(assign_roles(level, get_assignment(source))), get_assignment(level)
    attributes = {name: entry for name, entry in inherited.attributes.items() if _has_required_values(entry)}
    used_roles = {role for entry in attributes.values() for role in entry.roles}
    names_without_roles = {
        attribute.name.lower() for attribute in ensure_roles(source).attributes if not attribute.roles
    }
    for name, implied in proposed.attributes.items():
        if name in attributes and attributes[name].roles == implied.roles:
            values, source_values = attributes[name].values, _get_value_names(source, name)
            added = {
                value_name: role
                for value_name, role in implied.values.items()
                if value_name not in source_values and role not in values.values()
            }
            attributes[name] = AttributeRoles(implied.roles, values | added)
        elif name not in (*attributes, *names_without_roles) and used_roles.isdisjoint(implied.roles):
            attributes[name] = implied
    return assign_roles(level, RoleAssignment(attributes, inherited.pronoun_forms or proposed.pronoun_forms))


def _has_required_values(entry: AttributeRoles) -> bool:
    """A list that shares only its name with another, such as `type`, need not have the same meaning."""
    if MENTION in entry.roles:
        return not set(PRONOUN_ROLES).isdisjoint(entry.values.values())
    return bool(entry.values) or not any(ATTRIBUTE_ROLES[role].value_roles for role in entry.roles)


def validate_assignment(level: Level, assignment: RoleAssignment) -> None:
    """Raise InputError unless `level` can hold every role of `assignment`."""
    for name, entry in assignment.attributes.items():
        _validate_attribute(level, name.lower(), entry)
    for role in UNIQUE_ROLES:
        holders = [name for name, entry in assignment.attributes.items() if role in entry.roles]
        if len(holders) > 1:
            label = ATTRIBUTE_ROLES[role].label
            raise InputError(f"only one attribute can have the role “{label}”, not {' and '.join(holders)}")
    if len(assignment.pronoun_forms) > limits.SCHEME_VALUES:
        raise InputError(f"a level may have at most {limits.SCHEME_VALUES:,} pronoun forms")
    for form in assignment.pronoun_forms:
        check_text(form, "a pronoun form")


def _validate_attribute(level: Level, name: str, entry: AttributeRoles) -> None:
    kinds = {attribute.kind for attribute in level.attributes if attribute.name.lower() == name}
    if not kinds:
        raise InputError(f"the level {level.name} has no attribute {name!r}")
    for role in entry.roles:
        if role not in ATTRIBUTE_ROLES:
            raise InputError(f"there is no role {role!r}; the roles are {', '.join(ATTRIBUTE_ROLES)}")
        if (kind := ATTRIBUTE_ROLES[role].kind) not in kinds:
            raise InputError(f"the role {role} needs a {kind} attribute, and {name} is not one")
    value_names = _get_value_names(level, name)
    allowed_roles = [value_role for role in entry.roles for value_role in ATTRIBUTE_ROLES[role].value_roles]
    for value_name, value_role in entry.values.items():
        if value_name.lower() not in value_names:
            raise InputError(f"{name} has no value {value_name!r}")
        if value_role not in allowed_roles:
            choices = ", ".join(allowed_roles) or "none"
            raise InputError(f"a value of {name} cannot have the role {value_role!r}; allowed: {choices}")
    if MENTION in entry.roles and not _has_required_values(entry):
        raise InputError(f"{name} tells the kind of mention, so one of its values needs the role pronoun")


def _get_value_names(level: Level, attribute_name: str) -> set[str]:
    attributes = (attribute for attribute in level.attributes if attribute.name.lower() == attribute_name)
    return {value.name.lower() for attribute in attributes for value in attribute.values}
