"""The grammatical features of a pronoun."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace


class FormClass(StrEnum):
    """The categories of Guillou (2016), Appendix B."""

    FIRST = "first-person personal"
    SECOND = "second-person personal"
    THIRD = "third-person personal"
    POSSESSIVE = "possessive"
    RELATIVE_OR_DEMONSTRATIVE = "relative/demonstrative"
    REFLEXIVE = "reflexive"
    ADVERB = "pronominal adverb"
    OTHER = "other"


PronounKind = Literal[
    "personal", "possessive", "reflexive", "demonstrative", "relative", "relativizer", "adverb", "indefinite"
]
Number = Literal["singular", "plural"]
# Languages that record position read the nominative as subject, and the rest as non-subject.
Case = Literal["nominative", "accusative", "dative", "possessive"]
# A determiner is "both" or "each" before its noun, which ParCor marks in written text (Guillou 2016, A.5.3).
PronounUse = Literal["generic", "pleonastic", "determiner"]


class Pronoun(Struct, frozen=True):
    """A feature is None if it cannot be determined reliably."""

    kind: PronounKind
    person: int | None = 3
    # The referent's number: for a possessive, the owner's.
    number: Number | None = None
    case: Case | None = None
    use: PronounUse | None = None
    # The form could also be another word, or another kind of pronoun, so an annotator should check it.
    is_ambiguous: bool = False
    # The last word only adds stress, as in "sich selbst". ParCor marks it too, and ParCorFull does not.
    is_emphatic: bool = False

    @property
    def form_class(self) -> FormClass:
        if self.kind == "personal":
            return {1: FormClass.FIRST, 2: FormClass.SECOND}.get(self.person or 3, FormClass.THIRD)
        return {
            "possessive": FormClass.POSSESSIVE,
            "reflexive": FormClass.REFLEXIVE,
            "adverb": FormClass.ADVERB,
            "indefinite": FormClass.OTHER,
        }.get(self.kind, FormClass.RELATIVE_OR_DEMONSTRATIVE)

    def replace(self, **changes: object) -> "Pronoun":
        return replace(self, **changes)


def build_pronoun_table(*rows: tuple[str, Pronoun]) -> dict[str, Pronoun]:
    """Return pronouns by form. In a row, spaces separate the forms and underscores a form's words."""
    return {form.replace("_", " "): pronoun for forms, pronoun in rows for form in forms.split()}
