"""Noun phrases from a dependency parse: one for each head noun, and one for each coordination."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from corpus.pipeline.forms import PronounMatch
from corpus.pipeline.language import LanguageRules
from corpus.pipeline.parse import ParsedSentence
from corpus.pipeline.phrase_edges import (
    COORDINATION_RELATIONS,
    NAME_RELATIONS,
    find_phrase_start,
    find_possible_ends,
    find_preferred_end,
    is_name_part,
    trim_punctuation,
)
from corpus.pipeline.syntax import NOUNS, VERBS, find_child, get_morph_feature, get_pos_at, get_word_at
from corpus.span import Span

if TYPE_CHECKING:
    from spacy.tokens import Token

Range = tuple[int, int]


class NounPhrase(NamedTuple):
    span: Span
    head: int
    # From narrowest to widest.
    alternatives: tuple[Span, ...]


def find_noun_phrases(
    parsed: ParsedSentence, pronouns: list[PronounMatch], language: LanguageRules
) -> Iterator[NounPhrase]:
    """Yield the sentence's noun phrases, in the document's token indices. `pronouns` are the sentence's."""
    offset, doc = parsed
    kinds = {
        index - offset: pronoun.kind
        for start, end, pronoun in pronouns
        if pronoun.use != "determiner"
        for index in range(start, end)
    }
    for token in doc:
        kind = kinds.get(token.i)
        if token.pos_ == "NOUN" and f"{get_word_at(token, -1)} {token.lower_}" in language.idioms:
            continue
        for ranges in (
            _find_phrase_ranges(token, language) if _is_head(token, kind) else [],
            _find_coordination_ranges(token, language) if kind == "personal" or _is_head(token, kind) else [],
        ):
            spans = [
                ((offset + start, offset + end),)
                for start, end in (trim_punctuation(token, *token_range) for token_range in ranges)
            ]
            if spans:
                alternatives = sorted(
                    set(spans) - {spans[0]}, key=lambda span: (span[0][1] - span[0][0], span)
                )
                yield NounPhrase(spans[0], offset + token.i, tuple(alternatives))


def _is_head(token: "Token", pronoun_kind: str | None) -> bool:
    if pronoun_kind:
        # "something new", "one of the dogs"
        return pronoun_kind == "indefinite"
    if _is_classifying_noun(token):
        return False
    if token.pos_ in NOUNS:
        return not is_name_part(token) and any(
            character.isalpha() or character == "%" for character in token.text
        )
    # "the rich", "those two": another word replaces the noun.
    has_article = (get_pos_at(token, -1) == "DET" and token.pos_ == "PRON") or any(
        dependent.pos_ == "DET" and dependent.dep_ in ("det", "nk") for dependent in token.lefts
    )
    if token.pos_ == "NUM" and token.dep_ in ("nsubj", "dobj", "obj", "sb", "oa"):
        return True
    return has_article and token.pos_ not in ("AUX", "ADP", "PUNCT") and token.dep_ not in ("amod", "advmod")


def _is_classifying_noun(token: "Token") -> bool:
    """Return whether `token` is a bare singular that only classifies its head: "jogo de computador"."""
    is_bare = token.n_lefts + token.n_rights == 1 and get_word_at(token, -1) in ("de", "d'")
    is_singular = token.pos_ == "NOUN" and get_morph_feature(token, "Number") == "Sing"
    return is_bare and is_singular and token.dep_ == "nmod" and token.head.i == token.i - 2


def _find_marked_start(head: "Token", language: LanguageRules) -> int:
    """Return the phrase's start, including a fused article if the language marks those."""
    start = find_phrase_start(head)
    if start and language.marks_fused_articles and head.doc[start - 1].lower_ in language.fused_articles:
        return start - 1
    return start


def _find_phrase_ranges(head: "Token", language: LanguageRules) -> list[Range]:
    """Return the phrase's preferred range, followed by the alternatives that an annotator might choose."""
    doc = head.doc
    start, preferred_end, ends = (
        _find_marked_start(head, language),
        find_preferred_end(head),
        find_possible_ends(head),
    )
    bare_start = find_phrase_start(head)
    starts = (
        (bare_start, bare_start - 1)
        if bare_start and doc[bare_start - 1].lower_ in language.fused_articles
        else (bare_start,)
    )
    ranges = [(start, preferred_end), *((range_start, end) for range_start in starts for end in ends)]
    if doc[start].pos_ in ("DET", "ADP", "ADV", "NUM") and start < head.i:
        ranges.append((start + 1, preferred_end))
    if head.left_edge.i < start and head.left_edge.pos_ in ("ADV", "ADJ", "DET"):
        ranges.append((head.left_edge.i, preferred_end))
    name_start = min(
        (dependent.left_edge.i for dependent in head.lefts if dependent.dep_ in NAME_RELATIONS),
        default=head.i,
    )
    ranges.append((name_start, ends[0]))
    if ends[0] > head.i + 1:
        ranges.append((start, head.i + 1))
        if head.pos_ == "NOUN" and get_pos_at(head, 1) == "PROPN":
            ranges.append((head.i + 1, ends[0]))
    return ranges


def _find_coordination_ranges(head: "Token", language: LanguageRules) -> list[Range]:
    """Return the ranges of a coordination such as "Ida, Tom and the dog" if `head` is its first conjunct."""
    if head.dep_ in COORDINATION_RELATIONS and head.head.pos_ in (*NOUNS, "CCONJ"):
        return []
    conjuncts = []
    stack = [head]
    while stack:
        for dependent in stack.pop().rights:
            if dependent.dep_ in COORDINATION_RELATIONS and dependent.pos_ in (*NOUNS, "CCONJ", "PRON"):
                stack.append(dependent)
                if dependent.pos_ != "CCONJ" and find_child(dependent, "cop", "nsubj") is None:
                    conjuncts.append(dependent)
    if not conjuncts:
        conjuncts = _find_unattached_conjunct(head)
    if not conjuncts:
        return []
    *inner_conjuncts, last_conjunct = sorted(conjuncts, key=lambda conjunct: conjunct.i)
    start, end = _find_marked_start(head, language), find_preferred_end(last_conjunct)
    # In "Ida said, Tom and Ann", the parser may take a preceding word for the first conjunct.
    shorter_ranges = [(_find_marked_start(conjunct, language), end) for conjunct in inner_conjuncts[:2]]
    return [
        (start, end),
        *((start, alternative_end) for alternative_end in find_possible_ends(last_conjunct)),
        *shorter_ranges,
    ]


def _find_unattached_conjunct(head: "Token") -> list["Token"]:
    """Return, as a list, the second conjunct where "the dog and the cat slept" is parsed as two clauses."""
    doc, end = head.doc, find_preferred_end(head)
    if end >= len(doc) or doc[end].pos_ != "CCONJ" or find_phrase_start(head) > 1:
        return []
    if any(token.pos_ in VERBS for token in doc[:end]):
        return []
    return [
        token
        for token in doc[end + 1 : end + 6]
        if _is_head(token, None) and find_phrase_start(token) == end + 1
    ][:1]
