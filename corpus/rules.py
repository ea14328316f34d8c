"""What a scheme means for one markable.

The editor repeats `get_applicable_attributes` and `get_missing_names`; both sides run tests/cases/rules.json.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from corpus.level import Attribute, Level
from corpus.markable import Key, Markable
from corpus.roles import (
    AGREEMENT,
    ANAPHORIC,
    AUDIENCE,
    BRIDGING,
    CATAPHORIC,
    FUNCTION,
    GENERIC_YOU,
    NO_EXPLICIT_ANTECEDENT,
    RELATION,
    SPLIT,
    index_roles,
)

# Stands for the link among what a pronoun is missing, whichever attribute holds it.
ANTECEDENT = "antecedent"


class Rules:
    """The rules of one level. `form` is always `Tokens.form` of the markable's span."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self.roles = index_roles(level)
        self._pronoun_forms = frozenset(self.roles.pronoun_forms)
        dependent_ids = {
            attribute_id
            for attribute in level.attributes
            for value in attribute.values
            for attribute_id in value.next
        }
        self._roots = [attribute for attribute in level.attributes if attribute.id not in dependent_ids]
        self._branching_names = sorted(
            {
                attribute.name.lower()
                for attribute in level.attributes
                if any(value.next for value in attribute.values)
            }
        )
        self.forms = {form for attribute in level.attributes for form in attribute.forms}
        self._defaults = {
            attribute.name.lower(): attribute.values[0].name
            for attribute in reversed(level.attributes)
            if attribute.values
        }
        self._applicable_cache: dict[tuple[str | None, ...], dict[str, Attribute]] = {}

    def get_applicable_attributes(self, markable: Markable, form: str) -> dict[str, Attribute]:
        """Return the attributes that apply, by lower-case name, each directly after the one it depends on."""
        branch = (form if form in self.forms else None, *map(markable.values.get, self._branching_names))
        if branch not in self._applicable_cache:
            self._applicable_cache[branch] = self._find_applicable(markable, form)
        return self._applicable_cache[branch]

    def _find_applicable(self, markable: Markable, form: str) -> dict[str, Attribute]:
        applicable: dict[str, Attribute] = {}
        stack = self._roots[::-1]
        while stack:
            attribute = stack.pop()
            name = attribute.name.lower()
            if name in applicable or (attribute.forms and form not in attribute.forms):
                continue
            applicable[name] = attribute
            for attribute_id in reversed(_get_dependent_ids(attribute, markable)):
                stack.extend(candidate for candidate in self.level.attributes if candidate.id == attribute_id)
        return applicable

    def get_labels(self, markable: Markable, form: str) -> dict[str, str | None]:
        """Return each nominal attribute that applies, with its value in lower case, or None if unlabelled."""
        labels: dict[str, str | None] = {}
        for name, attribute in self.get_applicable_attributes(markable, form).items():
            if attribute.kind == "nominal":
                value = _get_effective_value(attribute, markable)
                labels[name] = None if value in (attribute.unlabelled, "") else value
        return labels

    def get_suggested_names(self, markable: Markable) -> list[str]:
        """Return the attributes whose automatic value waits for a person. The kind of mention never does."""
        if markable.certain:
            return []
        origins = markable.origins.items()
        return [name for name, origin in origins if origin == "automatic" and name != self.roles.mention]

    def has_implied_labels(self, markable: Markable) -> bool:
        """Whether an absent attribute stands for its first value, as in MMAX2: only after a person's work."""
        if not markable.origins:
            return True
        is_edited = any(markable.get_origin(name) != "automatic" for name in markable.values)
        return is_edited and self.roles.function not in self.get_suggested_names(markable)

    def get_confirmed_labels(self, markable: Markable, form: str) -> dict[str, str | None]:
        """Return `get_labels` with None for each value that nobody has confirmed."""
        suggested_names = self.get_suggested_names(markable)
        has_implied_labels = self.has_implied_labels(markable)
        if has_implied_labels and not suggested_names:
            return self.get_labels(markable, form)
        values = {name: value for name, value in markable.values.items() if name not in suggested_names}
        return {
            name: label if values.get(name) or (has_implied_labels and name not in suggested_names) else None
            for name, label in self.get_labels(replace(markable, values=values), form).items()
        }

    def is_pronoun(self, markable: Markable, form: str) -> bool:
        mention = self.roles.mention
        if markable.level != self.level.name:
            return False
        if mention is None:
            return not self._pronoun_forms or form in self._pronoun_forms
        return (
            markable.values.get(mention) or self._defaults.get(mention, "")
        ).lower() in self.roles.pronoun_values

    def get_antecedent_keys(self, markable: Markable) -> list[Key]:
        """Return the targets of the antecedent pointer, or none if it is labelled as a bridging link."""
        keys = markable.get_targets(self.roles.pointer)
        return [] if keys and self.roles.get_canonical_value(RELATION, markable.values) == BRIDGING else keys

    def needs_antecedent(self, labels: Mapping[str, str | None]) -> bool:
        """`get_labels` has the scheme's own attribute and value names."""
        roles = self.roles
        return (
            bool(roles.pointer or roles.chain)
            and roles.get_canonical_value(FUNCTION, labels) in (ANAPHORIC, CATAPHORIC)
            and roles.get_canonical_value(SPLIT, labels) != NO_EXPLICIT_ANTECEDENT
        )

    def get_missing_names(self, markable: Markable, form: str) -> list[str]:
        """Return what a person must still label, confirm or link before this pronoun is complete."""
        if markable.certain:
            return []
        labels = self.get_labels(markable, form)
        names = [
            name
            for name, value in labels.items()
            if name != self.roles.mention and (value is None or markable.get_origin(name) == "automatic")
        ]
        if names and self._is_generic_you(markable, labels):
            # Guillou (2016), A.6.4: its number may be recorded, but need not be.
            names = [name for name in names if name not in self.roles.holders.get(AGREEMENT, ())]
        link_value = markable.get_relation(self.roles.pointer) or markable.get_relation(self.roles.chain)
        return [*names, ANTECEDENT] if self.needs_antecedent(labels) and not link_value else names

    def _is_generic_you(self, markable: Markable, labels: Mapping[str, str | None]) -> bool:
        return any(
            name in labels and self.roles.get_value_role(AUDIENCE, markable.values.get(name)) == GENERIC_YOU
            for name in self.roles.holders.get(AUDIENCE, ())
        )


def _get_effective_value(attribute: Attribute, markable: Markable) -> str:
    """Return the lower-case value. As in MMAX2, an absent nominal attribute has its first value."""
    default = attribute.values[0].name if attribute.values else ""
    return (markable.values.get(attribute.name.lower()) or default).lower()


def _get_dependent_ids(attribute: Attribute, markable: Markable) -> tuple[str, ...]:
    if attribute.kind == "pointer":
        value_index = int(bool(markable.get_relation(attribute.name.lower())))
        return attribute.values[value_index].next if value_index < len(attribute.values) else ()
    if attribute.kind == "nominal":
        value_name = _get_effective_value(attribute, markable)
        return next((value.next for value in attribute.values if value.name.lower() == value_name), ())
    return ()
