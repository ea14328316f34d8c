"""Copying a scheme to another language: the lead's changes stay, and what depends on the language follows."""

from typing import NamedTuple

from msgspec.structs import replace

from corpus.languages import get_language_name
from corpus.level import Attribute, Level, Value
from corpus.pronoun_forms import get_pronoun_forms
from corpus.roles import FUNCTION, MENTION, ensure_roles
from corpus.scheme import Scheme
from corpus.schemes import BUILT_IN_SCHEMES, built_in_scheme


class AdaptedScheme(NamedTuple):
    scheme: Scheme
    # One clause for each change.
    notes: list[str]


def adapt_to_language(scheme: Scheme, source_language: str, target_language: str) -> AdaptedScheme:
    """Return `scheme` with the word forms and the built-in attributes of `target_language`.

    This is a three-way merge, whose base is the built-in scheme of the same genre in `source_language`.
    """
    if source_language == target_language:
        return AdaptedScheme(scheme, [])
    name = next(
        name for name in BUILT_IN_SCHEMES if built_in_scheme(name, source_language).genre == scheme.genre
    )
    source, target = (
        {attribute.id: attribute for attribute in built_in_scheme(name, language).rules.level.attributes}
        for language in (source_language, target_language)
    )
    notes: list[str] = []
    levels = []
    for level in map(ensure_roles, scheme.levels):
        is_derived = all(
            any(attribute.id == role and role in attribute.roles for attribute in level.attributes)
            for role in (MENTION, FUNCTION)
        )
        adapter = _LevelAdapter(source if is_derived else {}, target if is_derived else {}, notes)
        levels.append(adapter.adapt_level(level, target_language))
    return AdaptedScheme(replace(scheme, levels=tuple(levels)), notes)


class _LevelAdapter(NamedTuple):
    # The built-in attributes of each language, by id. Empty for a level that is not a copy of a built-in one.
    source: dict[str, Attribute]
    target: dict[str, Attribute]
    notes: list[str]

    def adapt_level(self, level: Level, language: str) -> Level:
        attributes = [self._adapt_forms(attribute, language) for attribute in level.attributes]
        removed_ids = {attribute.id for attribute in attributes if self._is_removed(attribute)}
        for attribute in self.target.values():
            if attribute.id not in self.source and not _has_counterpart(attributes, attribute):
                attributes = self._add_attribute(attributes, attribute, removed_ids)
        self.notes.extend(
            f"{attribute.name} is left out" for attribute in attributes if attribute.id in removed_ids
        )
        attributes = [
            replace(attribute, values=tuple(_unlink_value(value, removed_ids) for value in attribute.values))
            for attribute in attributes
            if attribute.id not in removed_ids
        ]
        pronoun_forms = get_pronoun_forms(language) if level.pronoun_forms else ()
        if level.pronoun_forms and not pronoun_forms:
            self.notes.append("every markable counts as a pronoun until you list the forms under Roles")
        return replace(level, attributes=tuple(attributes), pronoun_forms=pronoun_forms)

    def _adapt_forms(self, attribute: Attribute, language: str) -> Attribute:
        source, target = self.source.get(attribute.id), self.target.get(attribute.id)
        is_limit_removed = source is not None and source.forms and not attribute.forms
        if is_limit_removed or self._is_removed(attribute):
            return attribute
        forms = target.forms if target else ()
        if attribute.forms and not forms:
            self.notes.append(
                f"{attribute.name} applies to every word until you list its "
                f"{get_language_name(language)} words"
            )
        return replace(attribute, forms=forms)

    def _is_removed(self, attribute: Attribute) -> bool:
        """An attribute on which a lead made others depend is kept."""
        is_source_only = attribute.id in self.source and attribute.id not in self.target
        return is_source_only and not any(value.next for value in attribute.values)

    def _add_attribute(
        self, attributes: list[Attribute], added: Attribute, removed_ids: set[str]
    ) -> list[Attribute]:
        """Return `attributes` with `added` under the values that lead to it in the built-in scheme."""
        parent_roles = {
            (attribute.id, value.role)
            for attribute in self.target.values()
            for value in attribute.values
            if added.id in value.next
        }
        # German case takes the place of position, also under the values that a lead added.
        replaced_ids = removed_ids & {
            next_id
            for attribute in self.source.values()
            for value in attribute.values
            if (attribute.id, value.role) in parent_roles
            for next_id in value.next
        }

        def link_value(attribute: Attribute, value: Value) -> Value:
            is_parent = not replaced_ids.isdisjoint(value.next) or (attribute.id, value.role) in parent_roles
            return replace(value, next=(*value.next, added.id)) if is_parent else value

        linked = [
            replace(attribute, values=tuple(link_value(attribute, value) for value in attribute.values))
            for attribute in attributes
        ]
        if linked == attributes:
            return attributes
        self.notes.append(f"{added.name} is added")
        target_ids = list(self.target)
        later_ids = target_ids[target_ids.index(added.id) + 1 :]
        index = next(
            (index for index, attribute in enumerate(linked) if attribute.id in later_ids), len(linked)
        )
        return [*linked[:index], added, *linked[index:]]


def _has_counterpart(attributes: list[Attribute], built_in: Attribute) -> bool:
    return any(
        built_in.id in (attribute.id, attribute.name.lower())
        or not set(attribute.roles).isdisjoint(built_in.roles)
        for attribute in attributes
    )


def _unlink_value(value: Value, removed_ids: set[str]) -> Value:
    return replace(value, next=tuple(next_id for next_id in value.next if next_id not in removed_ids))
