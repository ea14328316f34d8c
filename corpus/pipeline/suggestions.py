"""Mapping a mention's grammatical features to attribute values in a scheme's own spelling."""

from corpus.errors import InputError
from corpus.level import Attribute
from corpus.pronoun_forms.pronoun import Pronoun
from corpus.roles import (
    ADDRESSEE_REFERENCE,
    AGREEMENT,
    AUDIENCE,
    CASE,
    FUNCTION,
    GENERIC,
    GENERIC_YOU,
    MENTION,
    PLEONASTIC,
    POSITION,
    PRONOUN,
    PRONOUN_TYPE,
    REFLEXIVITY,
    SPEAKER_REFERENCE,
    ensure_roles,
)
from corpus.scheme import Genre, Scheme

UNMARKED_KINDS: dict[Genre, tuple[str, ...]] = {
    "spoken": ("adverb", "indefinite", "relativizer"),
    "written": ("reflexive", "relativizer"),
    "full": (),
}
# For schemes that name a pronoun by its STTS tag.
STTS_TAGS = {
    "personal": "pper",
    "possessive": "ppos",
    "reflexive": "prefl",
    "demonstrative": "pds",
    "relative": "prel",
    "adverb": "padv",
}
# The first ParCor schemes spell values "they (sg.)" and "it (subject)".
NUMBER_ABBREVIATIONS = {"singular": "sg.", "plural": "pl."}


class ValueSuggester:
    """Suggests the values of new markables under one scheme."""

    def __init__(self, scheme: Scheme) -> None:
        self._genre = scheme.genre
        self._roles = scheme.rules.roles
        self._attributes = ensure_roles(scheme.rules.level).attributes
        if not self._roles.pronoun_values:
            raise InputError(
                f"the scheme {scheme.name!r} cannot be pre-marked, because no value of its level "
                f"{scheme.level!r} has the role 'pronoun' that tells pronouns from noun phrases"
            )
        self._mention = self._roles.attributes[MENTION]

    def suggest_noun_phrase_values(self) -> dict[str, str] | None:
        """Return a noun phrase's values, or None if the scheme has no value for noun phrases."""
        return self._build_values(self._roles.np_value, "", {}) if self._roles.np_value else None

    def suggest_pronoun_values(
        self, pronoun: Pronoun, form: str, *, quoted: bool
    ) -> tuple[dict[str, str], bool] | None:
        """Return the values and whether they are certain, or None if the scheme does not mark
        `suggest_pronoun_values`.
        """
        if pronoun.kind in UNMARKED_KINDS[self._genre]:
            return None
        mention_roles = (STTS_TAGS.get(pronoun.kind, PRONOUN), PRONOUN)
        mentions = (self._roles.get_value_name(MENTION, role) for role in mention_roles)
        mention = next(filter(None, mentions), self._roles.pronoun_values[0])
        function_roles = self._get_function_roles(pronoun, quoted)
        values = self._build_values(
            mention, form, self._get_value_roles(pronoun) | {FUNCTION: function_roles}
        )
        is_unambiguous = pronoun.use == "generic" or (
            pronoun.person == 1 and pronoun.number == "singular" and not quoted
        )
        is_labelled = self._roles.get_canonical_value(FUNCTION, values) in function_roles
        has_reflexivity = REFLEXIVITY in self._roles.canonicalize_labels(values)
        return values, is_unambiguous and is_labelled and not pronoun.is_ambiguous and not has_reflexivity

    def _get_function_roles(self, pronoun: Pronoun, quoted: bool) -> tuple[str, ...]:
        if pronoun.use == "pleonastic":
            return (PLEONASTIC,)
        if pronoun.use == "generic":
            return (GENERIC, ADDRESSEE_REFERENCE, PRONOUN)
        if pronoun.use == "determiner":
            return (PRONOUN,)
        if pronoun.person not in (1, 2):
            return ()
        if quoted and self._genre == "written":
            return (PRONOUN,)
        return (SPEAKER_REFERENCE,) if pronoun.person == 1 else (ADDRESSEE_REFERENCE,)

    def _get_value_roles(self, pronoun: Pronoun) -> dict[str, tuple[str, ...]]:
        """Return, by attribute role, the roles of the values that would be right, best first."""
        value_roles: dict[str, tuple[str, ...]] = {
            PRONOUN_TYPE: ("relative" if pronoun.kind == "relativizer" else pronoun.kind,),
        }
        position = "subject" if pronoun.case == "nominative" else "non-subject"
        if pronoun.use == "generic":
            value_roles[AUDIENCE] = (GENERIC_YOU,)
        elif pronoun.person in (1, 2):
            value_roles[REFLEXIVITY] = (pronoun.kind,)
            if pronoun.person == 2 and pronoun.number:
                value_roles[AGREEMENT] = (f"you ({NUMBER_ABBREVIATIONS[pronoun.number]})", pronoun.number)
            if pronoun.person == 2 and pronoun.case:
                value_roles[POSITION] = (f"you ({position})",)
        elif pronoun.use != "determiner":
            if pronoun.number:
                value_roles[AGREEMENT] = (pronoun.number, f"they ({NUMBER_ABBREVIATIONS[pronoun.number]})")
            if pronoun.case:
                value_roles |= {POSITION: (position, f"it ({position})"), CASE: (pronoun.case,)}
        return value_roles

    def _build_values(
        self, mention: str, form: str, value_roles: dict[str, tuple[str, ...]]
    ) -> dict[str, str]:
        attributes = self._find_applicable_attributes(mention, form)
        spellings = {
            value.name.lower(): value.name
            for attribute in self._attributes
            if attribute.name.lower() == self._mention
            for value in attribute.values
        }
        values = {self._mention: spellings[mention]}
        for attribute_role, choices in value_roles.items():
            entries_by_role = {
                value.role: (attribute.name.lower(), value.name)
                for attribute in reversed(attributes)
                if attribute_role in attribute.roles
                for value in reversed(attribute.values)
            }
            if choice := next((choice for choice in choices if choice in entries_by_role), None):
                values.setdefault(*entries_by_role[choice])
        # An absent attribute reads as its first value, which may be a real label.
        for attribute in attributes:
            for value in attribute.values[1:]:
                if value.name.lower() == attribute.unlabelled:
                    values.setdefault(attribute.name.lower(), value.name)
        return values

    def _find_applicable_attributes(self, mention: str, form: str) -> list[Attribute]:
        """Return the nominal attributes that apply to such a mention, now or after further choices."""
        dependent_ids = {
            attribute_id
            for attribute in self._attributes
            for value in attribute.values
            for attribute_id in value.next
        }
        reachable = [attribute for attribute in self._attributes if attribute.id not in dependent_ids]
        for attribute in reachable:
            is_mention = attribute.name.lower() == self._mention
            next_ids = {
                attribute_id
                for value in attribute.values
                if not is_mention or value.name.lower() == mention
                for attribute_id in value.next
            }
            reachable += [
                candidate
                for candidate in self._attributes
                if candidate.id in next_ids and candidate not in reachable
            ]
        return [
            attribute
            for attribute in reachable
            if attribute.kind == "nominal" and (not attribute.forms or form in attribute.forms)
        ]
