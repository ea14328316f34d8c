"""Adding, changing and removing one attribute of a level."""

from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace

from corpus.errors import InputError
from corpus.level import Attribute, AttributeKind, Level, Value
from corpus.names import UniqueNames
from corpus.roles import UNIQUE_ROLES, ensure_roles, index_roles, propose_value_role
from corpus.scheme_changes.checks import check_level
from corpus.scheme_changes.effects import Transition
from corpus.scheme_changes.mapping import Target, Usage

UNLABELLED = "none"

# The index of an attribute in its level, and that of one of its values.
Parent = tuple[int, int]


class ValueDraft(Struct, frozen=True, kw_only=True):
    # Its index among the attribute's existing values, or None for a new value.
    was: int | None = None
    name: str
    key: str = ""
    help: str = ""
    example: str = ""


class AttributeDraft(Struct, frozen=True, kw_only=True):
    """The requested definition of an attribute. Existing values that are omitted are removed."""

    name: str
    # Ignored for an existing attribute.
    kind: AttributeKind = "nominal"
    label: str = ""
    help: str = ""
    values: Sequence[ValueDraft] = ()
    # It applies while one of these is chosen; with none, always.
    parents: Collection[Parent] = ()
    forms: Sequence[str] = ()
    max_targets: int = 0


def find_parents(level: Level, attribute: Attribute) -> list[Parent]:
    return [
        (attribute_index, value_index)
        for attribute_index, parent in enumerate(level.attributes)
        for value_index, value in enumerate(parent.values)
        if attribute.id in value.next
    ]


def build_attribute_draft(level: Level, attribute_index: int) -> AttributeDraft:
    attribute = level.attributes[attribute_index]
    return AttributeDraft(
        name=attribute.name,
        kind=attribute.kind,
        label=attribute.label,
        help=attribute.help,
        values=[
            ValueDraft(was=old_index, name=value.name, key=value.key, help=value.help, example=value.example)
            for old_index, value in enumerate(attribute.values)
        ],
        parents=find_parents(level, attribute),
        forms=attribute.forms,
        max_targets=attribute.max_targets,
    )


def with_attribute(level: Level, attribute_index: int | None, draft: AttributeDraft) -> Transition:
    """Return the transition that changes the attribute at `attribute_index`, or adds one if that is None."""
    level = ensure_roles(level)
    old = (
        _build_empty_attribute(level, draft) if attribute_index is None else level.attributes[attribute_index]
    )
    if any(parent_index == attribute_index for parent_index, _ in draft.parents):
        raise InputError(f"{draft.name} cannot depend on itself")
    new = replace(
        old,
        name=draft.name,
        label=draft.label,
        help=draft.help,
        forms=tuple(dict.fromkeys(" ".join(form.lower().split()) for form in draft.forms)),
        max_targets=draft.max_targets if old.kind == "pointer" else 0,
    )
    if old.kind == "nominal":
        new = _replace_values(new, draft.values)
    attributes = [
        _set_dependencies(old.id, attribute, parent_index, draft.parents)
        for parent_index, attribute in enumerate(level.attributes)
    ]
    if attribute_index is None:
        attributes.append(_propose_roles(new, level))
    else:
        attributes[attribute_index] = _release_shared_roles(new, level)
    return _build_validated_transition(
        level,
        attributes,
        old.id,
        {} if attribute_index is None else _find_renamed_usages(old, new, draft.values),
    )


def _propose_roles(added: Attribute, level: Level) -> Attribute:
    """Return a new attribute with the roles that its names imply, if no attribute of `level` has them."""
    [proposed] = ensure_roles(Level(name=level.name, attributes=(added,))).attributes
    return proposed if index_roles(level).holders.keys().isdisjoint(proposed.roles) else added


def _release_shared_roles(changed: Attribute, level: Level) -> Attribute:
    """If `changed` no longer has the name of the other holders of a unique role, they keep the role."""
    taken_roles = {
        role
        for attribute in level.attributes
        if attribute.id != changed.id and attribute.name.lower() != changed.name.lower()
        for role in attribute.roles
        if role in UNIQUE_ROLES
    }
    if taken_roles.isdisjoint(changed.roles):
        return changed
    return replace(changed, roles=(), values=tuple(replace(value, role="") for value in changed.values))


def without_attribute(level: Level, attribute_index: int) -> Transition:
    level = ensure_roles(level)
    attribute_id = level.attributes[attribute_index].id
    attributes = [
        _set_dependencies(attribute_id, attribute, parent_index, ())
        for parent_index, attribute in enumerate(level.attributes)
        if parent_index != attribute_index
    ]
    return _build_validated_transition(level, attributes, attribute_id, {})


def _build_empty_attribute(level: Level, draft: AttributeDraft) -> Attribute:
    # MMAX2 requires values even for attributes that have no choices.
    names = {"nominal": (), "pointer": ("not_set", "set")}.get(draft.kind, (draft.name,))
    ids = {
        attribute_id
        for attribute in level.attributes
        for attribute_id in (
            attribute.id,
            *(attribute_id for value in attribute.values for attribute_id in value.next),
        )
    }
    values = tuple(Value(name=name) for name in names)
    return Attribute(
        id=UniqueNames(ids).allocate(draft.name), name=draft.name, kind=draft.kind, values=values
    )


def _replace_values(attribute: Attribute, drafts: Sequence[ValueDraft]) -> Attribute:
    values = []
    kept_roles = {attribute.values[draft.was].role for draft in drafts if draft.was is not None}
    unlabelled: str | None = None if attribute.unlabelled else attribute.unlabelled
    for draft in drafts:
        old = None if draft.was is None else attribute.values[draft.was]
        proposed_role = propose_value_role(attribute.roles, draft.name)
        base = old or Value(name=draft.name, role="" if proposed_role in kept_roles else proposed_role)
        values.append(replace(base, name=draft.name, key=draft.key, help=draft.help, example=draft.example))
        if old and old.name.lower() == attribute.unlabelled:
            unlabelled = draft.name.lower()
        elif not old and draft.name.lower() == UNLABELLED:
            unlabelled = unlabelled or UNLABELLED
    return replace(attribute, values=tuple(values), unlabelled=unlabelled)


def _set_dependencies(
    attribute_id: str, attribute: Attribute, attribute_index: int, parents: Collection[Parent]
) -> Attribute:
    """Return `attribute` with `attribute_id` depending on exactly those of its values that are in
    `parents`.
    """

    def get_next_ids(value_index: int, ids: tuple[str, ...]) -> tuple[str, ...]:
        if (attribute_index, value_index) in parents:
            return ids if attribute_id in ids else (*ids, attribute_id)
        return tuple(next_id for next_id in ids if next_id != attribute_id)

    values = (
        replace(value, next=get_next_ids(value_index, value.next))
        for value_index, value in enumerate(attribute.values)
    )
    return replace(attribute, values=tuple(values))


def _find_renamed_usages(old: Attribute, new: Attribute, drafts: Sequence[ValueDraft]) -> dict[Usage, Target]:
    pairs = [("", "")]
    if old.kind == "nominal":
        pairs = [(old.values[draft.was].name, draft.name) for draft in drafts if draft.was is not None]
    old_name, new_name = old.name.lower(), new.name.lower()
    return {
        Usage(old.id, old_name, before.lower()): Target(new_name, after)
        for before, after in pairs
        if (old_name, before) != (new_name, after)
    }


def _build_validated_transition(
    level: Level, attributes: list[Attribute], attribute_id: str, renamed: dict[Usage, Target]
) -> Transition:
    new = replace(level, attributes=tuple(attributes))
    dependent_ids = {
        attribute_id
        for attribute in level.attributes
        for value in attribute.values
        for attribute_id in value.next
    }
    for remaining in attributes:
        # It would apply to every markable instead.
        if (
            remaining.id != attribute_id
            and remaining.id in dependent_ids
            and not find_parents(new, remaining)
        ):
            raise InputError(f"{remaining.name} depends only on what you remove; change or remove it first")
    check_level(new, before=level)
    return Transition(level, new, renamed)
