"""What a change of level does to its roles, in the words of a preview."""

from collections.abc import Iterator

from corpus.role_proposal import describe_pronouns
from corpus.roles import (
    ANAPHORIC,
    ATTRIBUTE_ROLES,
    CATAPHORIC,
    CHAIN,
    FUNCTION,
    MENTION,
    NO_EXPLICIT_ANTECEDENT,
    NOUN_PHRASE,
    POINTER,
    PRONOUN_ROLES,
    SIMPLE_ANTECEDENT,
    SPLIT,
    SPLIT_REFERENCE,
    Roles,
    index_roles,
)
from corpus.scheme_changes.effects import Transition
from corpus.scheme_changes.mapping import Target

_DEFAULT_LOSS = "pre-marking, analysis and MT test suites will no longer use it"
# What follows when nothing holds an attribute role, or a value role, any more.
_ATTRIBUTE_LOSSES = {
    MENTION: "texts can no longer be pre-marked",
    POINTER: "antecedents will follow only from chains, where there are any",
    CHAIN: "chains will follow only from links to antecedents, where there are any",
    FUNCTION: "no pronoun will need an antecedent, and no function will be pre-marked or counted",
    SPLIT: "“no explicit antecedent” and split references will no longer be recognized",
}
_VALUE_LOSSES = {
    (MENTION, NOUN_PHRASE): "noun phrases will no longer be pre-marked, and new ones will get no label",
    (FUNCTION, ANAPHORIC): "no value will ask for an earlier antecedent",
    (FUNCTION, CATAPHORIC): "no value will ask for a later antecedent",
    (SPLIT, SIMPLE_ANTECEDENT): "no value will follow from a single link",
    (SPLIT, SPLIT_REFERENCE): "no value will follow from several links",
    (SPLIT, NO_EXPLICIT_ANTECEDENT): "no value will excuse a pronoun from a link",
}


def describe_role_changes(transition: Transition) -> list[str]:
    """Return one sentence for each role that is lost, gained or moved. A rename changes no role."""
    old_roles, new_roles = index_roles(transition.old), index_roles(transition.new)
    renamed = {(usage.name, usage.value): target for usage, target in transition.renamed.items()}
    renamed_names = {(name, target.name) for (name, _), target in renamed.items()}
    sentences = []
    for role, definition in ATTRIBUTE_ROLES.items():
        old_names, new_names = old_roles.holders.get(role, []), new_roles.holders.get(role, [])
        added = [
            name
            for name in new_names
            if not any(name == old_name or (old_name, name) in renamed_names for old_name in old_names)
        ]
        if old_names and not new_names:
            loss = _ATTRIBUTE_LOSSES.get(role, _DEFAULT_LOSS)
            sentences.append(f"No attribute will have the role “{definition.label}”, so {loss}.")
        elif added:
            sentences.append(f"{' and '.join(added)} will have the role “{definition.label}”.")
        elif old_names:
            sentences += _describe_value_changes(role, old_roles, new_roles, renamed)
    for old_attribute in transition.old.attributes:
        successors = [
            attribute for attribute in transition.new.attributes if attribute.id == old_attribute.id
        ]
        sentences += [
            f"{attribute.name} will not have the role “{ATTRIBUTE_ROLES[role].label}”."
            for attribute in successors
            for role in old_attribute.roles
            if role in new_roles.holders and attribute.name.lower() not in new_roles.holders[role]
        ]
    if _get_pronoun_test(old_roles, renamed) != _get_pronoun_test(new_roles, {}):
        sentences.insert(0, f"Pronouns will be: {describe_pronouns(new_roles)}.")
    return list(dict.fromkeys(sentences))


def _rename_values(
    roles: Roles, attribute_role: str, renamed: dict[tuple[str, str], Target]
) -> dict[str, tuple[str, str]]:
    """Return the new attribute name and the role of each value, by the value's new name."""
    values = {}
    for value_name, value_role in roles.values.get(attribute_role, {}).items():
        names = roles.holders[attribute_role]
        targets = (renamed[name, value_name] for name in names if (name, value_name) in renamed)
        target = next(targets, Target(names[0], value_name))
        values[target.value.lower()] = target.name, value_role
    return values


def _get_pronoun_test(roles: Roles, renamed: dict[tuple[str, str], Target]) -> object:
    """Return something that is equal for two `Roles` that count the same markables as pronouns."""
    values = _rename_values(roles, MENTION, renamed)
    pronoun_values = {(name, value) for value, (name, role) in values.items() if role in PRONOUN_ROLES}
    return roles.distinguishes_pronouns, pronoun_values, set(roles.pronoun_forms)


def _describe_value_changes(
    attribute_role: str, old_roles: Roles, new_roles: Roles, renamed: dict[tuple[str, str], Target]
) -> Iterator[str]:
    old_values = {
        value: role for value, (_, role) in _rename_values(old_roles, attribute_role, renamed).items()
    }
    new_values, name = new_roles.values.get(attribute_role, {}), new_roles.attributes[attribute_role]
    for value, role in old_values.items():
        is_pronoun = attribute_role == MENTION and role in PRONOUN_ROLES
        if role not in new_values.values() and not is_pronoun:
            loss = _VALUE_LOSSES.get((attribute_role, role), _DEFAULT_LOSS)
            yield f"No value of {name} will have the role “{role}”, so {loss}."
        elif value not in new_values:
            yield f"The value “{value}” of {name} will not have the role “{role}”."
    for value, role in new_values.items():
        if old_values.get(value) != role:
            yield f"The value “{value}” of {name} will have the role “{role}”."
