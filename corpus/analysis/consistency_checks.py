"""Possible errors in one pronoun's labels. They are heuristics, so some flagged labels are correct."""

from collections.abc import Iterator

from corpus.analysis.link_checks import find_link_error
from corpus.antecedents import Antecedent
from corpus.assist.cues import (
    Referent,
    find_head_index,
    find_listed_pronoun,
    get_cues,
    get_pronoun_referent,
    infer_phrase_referent,
)
from corpus.document import Document, Tokens
from corpus.markable import Markable
from corpus.roles import (
    ADDRESSEE_REFERENCE,
    AGREEMENT,
    EVENT,
    FUNCTION,
    MENTION,
    NOUN_PHRASE,
    PLEONASTIC,
    SPEAKER_REFERENCE,
)

POSSIBLE_ERRORS = {
    "number": "The pronoun's number clashes with its antecedent's",
    "agreement": "A singular form is labelled plural",
    "person": "The function does not suit the pronoun's person",
    "unlinked": "Anaphoric or cataphoric, but without an antecedent",
    "direction": "Anaphoric, but the antecedent follows; or cataphoric, but it precedes",
    "distant": "Cataphoric across sentences",
}
# A phrase needs one word of this length to be distinctive: "it turns out", but not "it is a".
MIN_DISTINCTIVE_WORD_LENGTH = 5


def find_possible_errors(
    document: Document, pronoun: Markable, canonical_labels: dict[str, str], antecedents: list[Antecedent]
) -> Iterator[str]:
    """Yield the key in `POSSIBLE_ERRORS` of each check that `pronoun` fails."""
    tokens = document.tokens
    function = canonical_labels.get(FUNCTION)
    lexicon_entry = find_listed_pronoun(tokens.get_form(pronoun.span), document.language)
    labelled_number = _parse_number(canonical_labels.get(AGREEMENT, ""))
    form_number = lexicon_entry.number if lexicon_entry and lexicon_entry.person == 3 else None
    # German "ihr" and "der" are listed as singular, and have plural readings too.
    referent = get_pronoun_referent(get_cues(document.language), tokens.get_form(pronoun.span))
    if labelled_number == "plural" and form_number == "singular" and referent in _SINGULAR_REFERENTS:
        yield "agreement"
    # "That" and "das" may sum up several things.
    is_summarizing = (
        len(antecedents) > 1 and lexicon_entry is not None and lexicon_entry.kind == "demonstrative"
    )
    number = None if is_summarizing else labelled_number or form_number
    if number and _infer_antecedent_number(document, antecedents) not in (None, number):
        yield "number"
    if (
        lexicon_entry
        and lexicon_entry.person in (1, 2)
        and function in _INVALID_FUNCTIONS_BY_PERSON[lexicon_entry.person]
    ):
        yield "person"
    if link_error := find_link_error(document, pronoun, canonical_labels, antecedents):
        yield link_error


_SINGULAR_REFERENTS = (Referent.MASCULINE, Referent.FEMININE, Referent.NEUTER, Referent.NOT_FEMININE)
_INVALID_FUNCTIONS_BY_PERSON = {
    1: (ADDRESSEE_REFERENCE, PLEONASTIC, EVENT),
    2: (SPEAKER_REFERENCE, PLEONASTIC, EVENT),
}


def _parse_number(value: str) -> str | None:
    """Return the grammatical number of an agreement value. Early ParCor schemes write "they (pl.)"."""
    if value in ("plural", "they (pl.)", "you (pl.)"):
        return "plural"
    return "singular" if value in ("singular", "they (sg.)", "you (sg.)") else None


def _infer_antecedent_number(document: Document, antecedents: list[Antecedent]) -> str | None:
    """Return "singular" or "plural", or None if the spelling does not show the number."""
    roles, words = document.scheme.rules.roles, document.tokens.words
    if len(antecedents) != 1:
        return "plural" if antecedents else None
    phrase = antecedents[0].markable
    if roles.get_canonical_value(MENTION, phrase.values) != NOUN_PHRASE or len(phrase.span) > 1:
        return None
    cues = get_cues(document.language)
    head = find_head_index(phrase, words, cues)
    phrase_words = [word.lower() for word in words[phrase.start : phrase.end]]
    is_name = words[head][:1].isupper() and bool(cues.plural_endings)
    # Without a parse, a long phrase's head is a guess; and a name may be a group's.
    if (
        is_name
        or not cues.conjunctions.isdisjoint(phrase_words)
        or (phrase.head is None and len(phrase_words) > 3)
    ):
        return None
    referent = infer_phrase_referent(
        cues, phrase_words[0], words[head].lower(), is_name=False, is_coordinated=False
    )
    if referent in (Referent.UNKNOWN, Referent.FEMININE_OR_PLURAL):
        return None
    return "plural" if referent == Referent.PLURAL else "singular"


def get_context_phrase(tokens: Tokens, pronoun: Markable) -> str:
    """Return the pronoun with one word before and two after, or "" if these are not distinctive."""
    sentence_start, sentence_end = tokens.sentences[tokens.sentence_of(pronoun.start)]
    words_before = tokens.words[max(sentence_start, pronoun.start - 1) : pronoun.start]
    words_after = tokens.words[pronoun.end : min(sentence_end, pronoun.end + 2)]
    if all(len(word) < MIN_DISTINCTIVE_WORD_LENGTH for word in words_before + words_after):
        return ""
    words = [*words_before, f"[{tokens.get_form(pronoun.span)}]", *words_after]
    return " ".join(word for word in words if any(map(str.isalnum, word))).lower()
