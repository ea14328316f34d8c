"""Where the phrase around a head noun begins and ends. Positions are within the sentence.

The relations are those of spaCy's models: ClearNLP for English, TIGER for German, and Universal
Dependencies for the rest. Word order is checked beside them, as the small models attach many words wrongly.
"""

from itertools import islice
from typing import TYPE_CHECKING

from corpus.pipeline.language import parse_word_list
from corpus.pipeline.syntax import NOUNS, find_child, get_morph_feature

if TYPE_CHECKING:
    from spacy.tokens import Token

NAME_RELATIONS = parse_word_list("compound pnc flat flat:name flat:foreign fixed")
PREMODIFIER_RELATIONS = NAME_RELATIONS | parse_word_list(
    "det predet poss amod nummod nmod quantmod nk ag nmc adc"
)
POSTMODIFIER_RELATIONS = NAME_RELATIONS | parse_word_list("amod nummod nk")
PHRASAL_MODIFIER_RELATIONS = parse_word_list("prep nmod ag pg mnr op")
CLAUSE_RELATIONS = parse_word_list("relcl acl acl:relcl rc oc re ccomp advcl xcomp")
APPOSITION_RELATIONS = parse_word_list("appos app par parataxis")
COORDINATION_RELATIONS = parse_word_list("conj cc cd cj")
BOUNDARY_PUNCTUATION = parse_word_list(", ; : ( - -- – — . ? ! ... …")


def is_name_part(token: "Token") -> bool:
    """Return whether `token` only continues or modifies another noun: "Ida Holm", "coffee cup"."""
    head = token.head
    if head.pos_ not in NOUNS or head.i == token.i or abs(head.i - token.i) > 4:
        return False
    if token.dep_ in NAME_RELATIONS or token.dep_ == "nk":
        return True
    if token.i < head.i:
        return token.dep_ in ("nmod", "amod")
    is_bare = all(dependent.dep_ in NAME_RELATIONS for dependent in token.lefts)
    return token.dep_ in ("appos", "nmod") and is_bare and token.left_edge.i == head.i + 1


def find_phrase_start(head: "Token") -> int:
    """Return the index of the first of the determiners, adjectives and names before `head`."""
    doc = head.doc
    start = head.i
    for dependent in reversed(list(head.lefts)):
        if dependent.dep_ in PREMODIFIER_RELATIONS and dependent.pos_ not in ("AUX", "SCONJ"):
            start = dependent.left_edge.i
        elif dependent.dep_ not in ("advmod", "punct"):
            break
    for token in doc[start : head.i]:
        if token.text in (".", ";", ":", "?", "!") or token.pos_ == "AUX":
            start = token.i + 1
    if doc[start].lower_ in ("de", "d'") and start + 1 == head.i:
        start += 1
    while start and doc[start].pos_ == "PROPN" == doc[start - 1].pos_:
        start -= 1
    if doc[start].pos_ in (*NOUNS, "ADJ", "NUM"):
        index = start
        while index and doc[index - 1].pos_ == "ADJ" and doc[index - 1].head.i >= index:
            index -= 1
        if index and doc[index - 1].pos_ == "DET" and doc[index - 1].dep_ in ("det", "nk"):
            start = index - 1
    return start


def _find_core_end(head: "Token") -> int:
    """Return the end of `head`, including the rest of its name and the adjectives that follow it."""
    doc = head.doc
    end = head.i + 1
    for dependent in head.rights:
        if not (dependent.dep_ in POSTMODIFIER_RELATIONS or is_name_part(dependent)) or dependent.pos_ in (
            "AUX",
            "ADP",
        ):
            break
        if dependent.left_edge.i > end or any(
            token.text in BOUNDARY_PUNCTUATION for token in doc[end : dependent.i]
        ):
            break
        end = max(end, _find_core_end(dependent))
    while end < len(doc) and doc[end - 1].pos_ == "PROPN" == doc[end].pos_:
        end += 1
    return end


def find_preferred_end(head: "Token") -> int:
    """Return the end of the modifiers, before any clause, apposition or further conjunct."""
    core_end = end = _find_core_end(head)
    for dependent in head.rights:
        if dependent.i < end:
            continue
        if not _is_modifier(dependent) or dependent.left_edge.i != end:
            break
        end = dependent.right_edge.i + 1
    for token in head.doc[core_end:end]:
        if token.dep_ in CLAUSE_RELATIONS | APPOSITION_RELATIONS and not (
            is_name_part(token) or _is_modifier(token)
        ):
            end = min(end, max(token.left_edge.i, core_end))
        elif token.text in BOUNDARY_PUNCTUATION and not _is_compound_hyphen(token):
            end = min(end, token.i)
    while end > core_end and head.doc[end - 1].pos_ in ("ADP", "CCONJ", "DET"):
        end -= 1
    return end


def _is_modifier(token: "Token") -> bool:
    if token.dep_ == "acl" and find_child(token, "nsubj", "nsubjpass", "nsubj:pass", "aux:pass") is None:
        # "the will to win", and participles that agree with their noun as adjectives do
        form = get_morph_feature(token, "VerbForm")
        return form == "Inf" or (form == "Part" and bool(get_morph_feature(token, "Gender")))
    return token.dep_ in PHRASAL_MODIFIER_RELATIONS | POSTMODIFIER_RELATIONS and token.pos_ != "ADV"


def _is_compound_hyphen(token: "Token") -> bool:
    return token.tag_ == "HYPH"


def find_possible_ends(head: "Token") -> list[int]:
    """Return each index at which the phrase could end, ascending."""
    doc = head.doc
    core_end, preferred_end = _find_core_end(head), find_preferred_end(head)
    ends = {core_end, preferred_end}
    for dependent in head.rights:
        if dependent.dep_ in COORDINATION_RELATIONS:
            break
        if dependent.dep_ != "punct":
            ends.add(dependent.right_edge.i + 1)
    inner_nouns = (
        token for token in doc[core_end : max(ends)] if token.pos_ in NOUNS and not is_name_part(token)
    )
    ends.update(_find_core_end(token) for token in islice(inner_nouns, 2))
    # What follows directly may belong here, although the parser attached it higher or lower.
    next_index = preferred_end + (preferred_end < len(doc) and doc[preferred_end].text == ",")
    if next_index < len(doc):
        following = doc[next_index]
        while following.head.i > following.i and following.head.left_edge.i >= preferred_end:
            following = following.head
        is_phrase = next_index == preferred_end and doc[next_index].pos_ == "ADP"
        if is_phrase or following.dep_ in ("relcl", "acl:relcl", "rc", "acl"):
            ends.add(following.right_edge.i + 1)
    return sorted(ends)


def trim_punctuation(head: "Token", start: int, end: int) -> tuple[int, int]:
    """Return the range without punctuation at its edges, but with both of a pair of quotes or brackets."""
    doc = head.doc
    while start < end - 1 and start != head.i and doc[start].is_punct:
        start += 1
    while end - 1 > max(start, head.i) and doc[end - 1].is_punct and doc[end - 1].text != "%":
        end -= 1
    phrase_words = [token.text for token in doc[start:end]]
    next_word = doc[end].text if end < len(doc) else ""
    if phrase_words.count('"') % 2:
        if next_word == '"':
            end += 1
        elif start and doc[start - 1].text == '"':
            start -= 1
    elif next_word == ")" and phrase_words.count("(") > phrase_words.count(")"):
        end += 1
    return start, end
