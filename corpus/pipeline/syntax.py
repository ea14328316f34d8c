"""Queries on parsed tokens that the languages' rules share."""

from typing import TYPE_CHECKING

from corpus.pronoun_forms.pronoun import Number, Pronoun

if TYPE_CHECKING:
    from spacy.tokens import Token

NOUNS = ("NOUN", "PROPN")
VERBS = ("VERB", "AUX")
SUBJECTS = ("nsubj", "nsubjpass", "nsubj:pass", "expl:subj", "sb", "ep")


def get_neighbour(token: "Token", offset: int) -> "Token | None":
    """Return the token `offset` positions from `token`, or None outside the sentence."""
    index = token.i + offset
    return token.doc[index] if 0 <= index < len(token.doc) else None


def get_word_at(token: "Token", offset: int) -> str:
    """Return the lower-case word `offset` positions from `token`, or "" outside the sentence."""
    neighbour = get_neighbour(token, offset)
    return neighbour.lower_ if neighbour is not None else ""


def get_pos_at(token: "Token", offset: int) -> str:
    neighbour = get_neighbour(token, offset)
    return neighbour.pos_ if neighbour is not None else ""


def find_child(token: "Token", *relations: str) -> "Token | None":
    """Return the first child of `token` that has one of the dependency `relations`."""
    return next((dependent for dependent in token.children if dependent.dep_ in relations), None)


def get_morph_feature(token: "Token", name: str) -> str:
    """Return the value of the morphological feature `name`, or "" if it has none or several."""
    values = token.morph.get(name, [])
    return values[0] if len(values) == 1 else ""


def _get_number(token: "Token") -> Number | None:
    numbers: dict[str, Number] = {"Sing": "singular", "Plur": "plural"}
    return numbers.get(get_morph_feature(token, "Number"))


def is_clause_initial(token: "Token") -> bool:
    """Return whether `token` is in a position where any word may be capitalized."""
    previous_word = get_word_at(token, -1)
    return not previous_word[-1:].isalnum() and previous_word not in (",", ";", ")")


def infer_relative_number(token: "Token") -> Number | None:
    """Return the number of the noun that a relative pronoun follows, or None if that is ambiguous."""
    preceding_tokens = list(token.doc[max(0, token.i - 12) : token.i])
    while preceding_tokens and (preceding_tokens[-1].pos_ == "ADP" or preceding_tokens[-1].text == ","):
        preceding_tokens.pop()
    while preceding_tokens and preceding_tokens[-1].pos_ == "ADJ":
        preceding_tokens.pop()
    if not preceding_tokens or preceding_tokens[-1].pos_ not in NOUNS:
        return None
    numbers = set()
    for preceding in reversed(preceding_tokens):
        if preceding.pos_ == "CCONJ":
            return None
        if preceding.pos_ in (*VERBS, "PUNCT"):
            break
        if preceding.pos_ in NOUNS and preceding.dep_ != "compound":
            numbers.add(_get_number(preceding))
    return numbers.pop() if len(numbers) == 1 else None


def fill_number_and_case(token: "Token", pronoun: Pronoun, *, is_subject_form: bool) -> Pronoun:
    """Return `pronoun` with missing number and case filled in, where only subjects have a distinct case."""
    if pronoun.kind == "relative" and not pronoun.number:
        pronoun = pronoun.replace(number=infer_relative_number(token))
    is_subject = get_pos_at(token, -1) != "ADP" and (is_subject_form or token.dep_ in SUBJECTS)
    return pronoun.replace(case=pronoun.case or ("nominative" if is_subject else "accusative"))
