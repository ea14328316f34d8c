"""Finding pronouns: by form alone, and in a parsed sentence."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from corpus.pipeline.languages import get_language_rules
from corpus.pipeline.parse import ParsedSentence, normalize_form, normalize_token
from corpus.pipeline.segment import get_splitter
from corpus.pronoun_forms.pronoun import FormClass, Pronoun
from corpus.scheme import Genre

MAX_FORM_TOKENS = 3


class PronounMatch(NamedTuple):
    start: int
    end: int
    pronoun: Pronoun


def get_form_class(form: str, language: str) -> FormClass | None:
    """Return the class of a pronoun's form, or None if it is not listed. spaCy is not loaded.

    Case matters where the language's list has capitals: German "Sie" is second person, "sie" third.
    """
    rules = get_language_rules(language)
    if rules is None:
        return None
    form = " ".join(normalize_token(word) for word in form.split())
    pronoun = rules.pronouns.get(form) or rules.pronouns.get(normalize_form(form))
    return pronoun.form_class if pronoun else None


def get_markable_form_class(form: str, language: str) -> FormClass | None:
    """As `get_form_class`, for a markable's form, which may include the pronoun's article or verb."""
    rules = get_language_rules(language)
    if (listed_class := get_form_class(form, language)) or rules is None:
        return listed_class
    match normalize_form(form).split():
        case [word]:
            clitic = _find_embedded_clitic(word, language, rules.pronouns)
            return clitic.form_class if clitic else None
        case [first, last] if first in rules.before_pronouns:
            pronoun = rules.pronouns.get(last)
            return pronoun.form_class if pronoun and pronoun.kind in ("possessive", "relative") else None
    return None


@cache
def _get_first_words(language: str) -> frozenset[str]:
    rules = get_language_rules(language)
    return frozenset(form.split()[0] for form in rules.pronouns) if rules else frozenset()


def find_pronouns(
    parsed: ParsedSentence, words: list[str], language: str, genre: Genre
) -> Iterator[PronounMatch]:
    """Yield the sentence's pronouns, excluding homographs. `words` are those of the whole document."""
    rules = get_language_rules(language)
    if rules is None:
        return
    start, doc = parsed
    forms = [normalize_form(word) for word in words[start : start + len(doc)]]
    first_words = _get_first_words(language)
    previous_end = 0
    for index, form in enumerate(forms):
        if index < previous_end:
            continue
        if form not in first_words:
            if not form.isalnum() and (clitic := _find_embedded_clitic(form, language, rules.pronouns)):
                yield PronounMatch(start + index, start + index + 1, clitic)
            continue
        for end in range(min(index + MAX_FORM_TOKENS, len(forms)), index, -1):
            listed = rules.pronouns.get(" ".join(forms[index:end]))
            if listed and listed.is_emphatic and genre == "full":
                continue
            if listed and (pronoun := rules.in_context(doc[index:end], listed)):
                if pronoun.use == "determiner" and genre != "written":
                    continue
                previous_end = end
                yield PronounMatch(start + index, start + end, pronoun)
                break


def _find_embedded_clitic(word: str, language: str, pronouns: dict[str, Pronoun]) -> Pronoun | None:
    """Return the clitic in a pre-tokenized `word` such as "dá-lo", so that the whole token can be marked."""
    parts = get_splitter(language)(word)
    for part in parts if len(parts) > 1 else ():
        pronoun = pronouns.get(normalize_form(part))
        # The l' of "l'eau" and the 's of "dog's" are not pronouns.
        if pronoun and (
            part.startswith("-") or (pronoun.kind == "personal" and part.isalpha() and "'" in word)
        ):
            return pronoun.replace(is_ambiguous=True)
    return None
