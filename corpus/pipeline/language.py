"""The types of the rules that a language module provides."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct

from corpus.pronoun_forms.pronoun import Pronoun

if TYPE_CHECKING:
    from spacy.tokens import Span


def parse_word_list(text: str) -> frozenset[str]:
    """Return the space-separated entries of `text`, in which an underscore stands for a space."""
    return frozenset(word.replace("_", " ") for word in text.split())


class Spelling(Struct, frozen=True, kw_only=True):
    """A language's rules for tokenization and sentence splitting."""

    # Keep their full stop and never end a sentence. Listed without the stop; lower case matches any case.
    titles: frozenset[str] = frozenset()
    # Keep their full stop, and end a sentence only before one of the `openers`.
    abbreviations: frozenset[str] = frozenset()
    # Abbreviations only before a number, since they are also words.
    before_numbers: frozenset[str] = frozenset()
    # Function words, in lower case. With a capital letter, they show that a sentence begins.
    openers: frozenset[str] = frozenset()
    # Where ordinals are written with a full stop, the words after which a number is one.
    before_ordinals: frozenset[str] = frozenset()
    # The words before which a number with a full stop is an ordinal.
    after_ordinals: frozenset[str] = frozenset()
    # Patterns that match a whole word and whose groups are its tokens. They are applied recursively.
    clitics: tuple[str, ...] = ()
    # Words that keep their apostrophe, as French "l'" does. Listed without it.
    elided: frozenset[str] = frozenset()
    # Words that match a clitic pattern but are not split.
    whole: frozenset[str] = frozenset()


class LanguageRules(Struct, frozen=True, kw_only=True):
    # The name of a spaCy model on conda-forge.
    model: str
    spelling: Spelling
    # Keyed by `plain` form. The words of a multiword form are separated by spaces.
    pronouns: dict[str, Pronoun]
    # Returns the features of a listed form in its parsed sentence, or None for a homograph.
    in_context: Callable[["Span", Pronoun], Pronoun | None]
    # Prepositions that are written together with the article, and so may count as part of an NP.
    fused_articles: frozenset[str] = frozenset()
    # Whether an NP's span includes them. The other span is kept as an alternative.
    marks_fused_articles: bool = False
    # Words that a corpus may mark together with a possessive or relative pronoun, as in "a sua".
    before_pronouns: frozenset[str] = frozenset()
    # A preposition and a noun that names nothing, as in "for example".
    idioms: frozenset[str] = frozenset()
