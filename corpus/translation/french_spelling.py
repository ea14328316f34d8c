"""Context-dependent spelling of French pronouns: elision, capitalization and inversion."""

import re
import unicodedata

from corpus.pipeline.parse import normalize_token

# Words that lose their last letter before a vowel.
_ELIDING = ("que", "lorsque", "puisque", "quoique", "je", "ne", "me", "te", "se", "de")
# Common words whose h is aspirated, by their start.
_ASPIRATED = re.compile(
    "ha[iï]|hach|hâ[lt]|hall|halt|hamb|hanch|hand|hant|happ|harang|harc|hardi|haric|hasard|hauss|haut|hériss"
    "|héros|heurt|hiérarch|hiss|hoch|holland|hongr|hont|hors|hu(e|é|i[st])|hurl"
)


def is_elision_trigger(word: str) -> bool:
    word = normalize_token(word).lower()
    if word.startswith("h"):
        return not _ASPIRATED.match(word)
    first = unicodedata.normalize("NFD", word)[:1]
    return word == "y" or (first in tuple("aeiouœæ") and word not in ("oui", "onze"))


def spell_pronoun(pronoun: str, old: str, before: str, after: str, apostrophe: str) -> str:
    """Return `pronoun` spelled to replace the word `old`, between the words `before` and `after`."""
    hyphen = old[0] if normalize_token(old).startswith("-") else ""
    if hyphen:
        needs_t = pronoun in ("il", "elle", "on") and normalize_token(before).lower().endswith(
            ("a", "e", "c")
        )
        word = hyphen + (f"t{hyphen}" if needs_t else "") + pronoun
    elif pronoun in ("ce", "le", "la") and is_elision_trigger(after) and before not in ("-", "@-@"):
        word = "ç" if pronoun == "ce" and after[0].lower() in "aou" else pronoun[0]
    else:
        word = pronoun
    letters = [letter for letter in normalize_token(old) if letter.isalpha()]
    if normalize_token(old).isupper() and (len(letters) > 1 or (after.isupper() and len(after) > 1)):
        word = word.upper()
    elif letters and letters[0].isupper() and not hyphen:
        word = word.capitalize()
    return word + apostrophe if len(word) == 1 and pronoun != "y" else word


def spell_preceding_word(word: str, pronoun: str, apostrophe: str) -> str:
    """Return `word` elided or in full, as the following `pronoun` requires."""
    form = normalize_token(word).lower()
    is_capitals = normalize_token(word).isupper() and (len(form) > 2 or pronoun[1:].isupper())
    if form in ("si", "s'") and normalize_token(pronoun).lower() not in ("le", "la", "l'", "lui"):
        if normalize_token(pronoun).lower() in ("il", "ils"):
            return word if form == "s'" else word[0] + apostrophe
        return word if form == "si" else word[0] + ("I" if is_capitals else "i")
    if form in _ELIDING and is_elision_trigger(pronoun):
        return word[:-1] + apostrophe
    if form.endswith("'") and f"{form[:-1]}e" in _ELIDING and not is_elision_trigger(pronoun):
        return word[: len(form) - 1] + ("E" if is_capitals else "e")
    return word
