"""The properties of a document's pronouns and phrases, as columns of integers."""

from collections.abc import Sequence
from typing import NamedTuple, get_args

import numpy as np

from corpus.assist.cues import (
    LexicalCues,
    Referent,
    find_head_index,
    find_listed_pronoun,
    get_cues,
    get_pronoun_referent,
    infer_phrase_referent,
    list_noun_phrases,
)
from corpus.assist.words import Integers, WordIndex, hash_text
from corpus.document import Document
from corpus.markable import Markable
from corpus.pronoun_forms.pronoun import PronounKind

DISTANCE_BIN_EDGES = (1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 22, 30, 45, 70, 110)
KINDS = {kind: number for number, kind in enumerate(get_args(PronounKind), 1)}
OBLIQUE, SUBJECT, COMPLEMENT = 1, 2, 3
# In tokens, in each direction.
NEARBY_DISTANCE = 120

Columns = dict[str, Integers]

_BIN_BY_DISTANCE = np.searchsorted(DISTANCE_BIN_EDGES, np.arange(DISTANCE_BIN_EDGES[-1] + 1), side="right")


class MentionColumns(NamedTuple):
    # In the order of their heads, as the rows of `phrases` are.
    markables: list[Markable]
    phrases: Columns
    # A row for each of `Document.pronouns`.
    pronouns: Columns


def build_mention_columns(document: Document) -> MentionColumns | None:
    """Return the columns for `document`, or None if it has no phrase or no pronoun."""
    cues, phrases = get_cues(document.language), list_noun_phrases(document)
    if not phrases or not document.pronouns:
        return None
    words = WordIndex(document.tokens)
    heads = np.array([find_head_index(markable, document.tokens.words, cues) for markable in phrases])
    order = np.lexsort((-np.array([markable.end for markable in phrases]), heads))
    phrases = [phrases[index] for index in order.tolist()]
    return MentionColumns(
        phrases,
        _build_phrase_columns(words, phrases, heads[order], cues),
        _build_pronoun_columns(words, document, cues),
    )


def bin_distances(distance: Integers) -> Integers:
    """Return the bin of each distance, on a roughly logarithmic scale."""
    return _BIN_BY_DISTANCE.take(distance, mode="clip")


def _bin_counts(counts: Integers) -> Integers:
    return np.searchsorted((1, 2, 4, 8, 16), counts, side="right")


def _build_position_columns(words: WordIndex, markables: Sequence[Markable]) -> Columns:
    start = np.array([markable.start for markable in markables])
    end = np.array([markable.end for markable in markables])
    sentence = words.get_sentence_indices(start)
    return {
        "start": start,
        "end": end,
        "sentence": sentence,
        "sentence offset": bin_distances(start - words.sentence_starts[sentence]) // 3,
        "quoted": words.quoted[start].astype(np.int64),
        "before": words.map_words(hash_text, start - 1),
        "after": words.map_words(hash_text, end),
    }


def _build_phrase_columns(
    words: WordIndex, phrases: list[Markable], head: Integers, cues: LexicalCues
) -> Columns:
    """Return the phrases' columns. `head` has the token index of each phrase's head, ascending."""
    columns = _build_position_columns(words, phrases)
    start, end = columns["start"], columns["end"]
    is_name, word_ids = words.is_name(head), words.get_ids(head)
    started_counts = np.searchsorted(np.sort(start), head, side="right")
    ended_counts = np.searchsorted(np.sort(end), head, side="right")
    order = np.arange(len(head)) - np.searchsorted(head, words.sentence_starts[columns["sentence"]])
    first = words.map_words(lambda word: hash_text(word if len(word) < 7 else ""), start)
    return (
        columns
        | _build_repetition_columns(word_ids, head)
        | {
            "head": head,
            "number": word_ids,
            "word": words.map_words(hash_text, head),
            "ending": words.map_words(lambda word: hash_text(word[-3:]), head),
            "last letter": words.map_words(lambda word: hash_text(word[-1:]), head),
            "next ending": words.map_words(lambda word: hash_text(word[-2:]), head + 1),
            "first": np.where(start < head, first, hash_text("")),
            "name": is_name.astype(np.int64),
            "light": words.map_words(cues.light_nouns.__contains__, head),
            "closes": words.is_sentence_start(end + 1).astype(np.int64),
            "role": _infer_grammatical_roles(words, start, end, cues),
            "length": _bin_counts(end - start),
            "referent": _infer_referents(words, start, head, end, is_name.tolist(), cues),
            "depth": (started_counts - ended_counts - 1).clip(0, 2),
            "order": order.clip(0, 3),
        }
    )


def _build_repetition_columns(word_ids: Integers, head: Integers) -> Columns:
    """Return how often each phrase's head word heads a phrase, and the index of the next such phrase."""
    keys = word_ids * (head[-1] + 2 * NEARBY_DISTANCE) + head
    order = np.argsort(keys, kind="stable")
    first, last = (
        np.searchsorted(keys[order], keys + offset, side="right")
        for offset in (-NEARBY_DISTANCE, NEARBY_DISTANCE)
    )
    # A coordination has the head of its first conjunct, which is not a new mention of it.
    later = np.append(order, len(head))[np.searchsorted(keys[order], keys, side="right")]
    following = np.where(np.append(word_ids, -1)[later] == word_ids, later, len(head))
    return {
        "frequency": _bin_counts(np.bincount(word_ids)[word_ids]),
        "nearby": np.minimum(last - first, 4),
        "next mention": following,
    }


def _infer_grammatical_roles(words: WordIndex, start: Integers, end: Integers, cues: LexicalCues) -> Integers:
    verb = start - 1 - words.is_in(cues.fillers, start - 1)
    opens_clause = words.is_sentence_start(start) | words.is_in(cues.clause_openers, start - 1)
    conditions = {
        OBLIQUE: words.is_in(cues.prepositions, start - 1),
        SUBJECT: opens_clause | words.is_in(cues.auxiliaries, end),
        COMPLEMENT: words.is_in(cues.copulas, verb),
    }
    return np.select(list(conditions.values()), list(conditions))


def _infer_referents(
    words: WordIndex,
    start: Integers,
    head: Integers,
    end: Integers,
    name_flags: list[bool],
    cues: LexicalCues,
) -> Integers:
    has_conjunction = np.any(
        [words.is_in(cues.conjunctions, head + offset) & (head + offset < end) for offset in (1, 2)], axis=0
    )
    # A longer coordination is recognized by its first conjunct: the next phrase, with the same head.
    for outer_index in np.flatnonzero(head[:-1] == head[1:]).tolist():
        has_conjunction[outer_index] |= not cues.conjunctions.isdisjoint(
            words.original_words[end[outer_index + 1] : end[outer_index]]
        )
    rows = zip(
        words.get_lower_words(start),
        words.get_lower_words(head),
        name_flags,
        has_conjunction.tolist(),
        strict=True,
    )
    return np.array(
        [
            infer_phrase_referent(cues, first, word, is_name=is_name, is_coordinated=is_coordinated)
            for first, word, is_name, is_coordinated in rows
        ],
        np.int64,
    )


def _build_pronoun_columns(words: WordIndex, document: Document, cues: LexicalCues) -> Columns:
    """Return the pronouns' columns.

    A run is a sequence of pronouns of one referent class that are at most two sentences apart.
    """
    columns = _build_position_columns(words, document.pronouns)
    forms = [document.tokens.get_form(markable.span) for markable in document.pronouns]
    listed = {form: find_listed_pronoun(form, document.language) for form in set(forms)}
    kinds = {form: KINDS[pronoun.kind] if pronoun else 0 for form, pronoun in listed.items()}
    referents = {form: get_pronoun_referent(cues, form) for form in listed}
    referent = np.array([referents[form] for form in forms], np.int64)
    follows, run_start = np.full(len(forms), 3), columns["start"].copy()
    for markable in set(referents.values()) - {Referent.UNKNOWN}:
        indices = np.flatnonzero(referent == markable)
        follows[indices[1:]] = np.diff(columns["sentence"][indices]).clip(max=3)
        run_start[indices] = np.maximum.accumulate(np.where(follows[indices] == 3, run_start[indices], 0))
    return columns | {
        "form": np.array([hash_text(form) for form in forms]),
        "kind": np.array([kinds[form] for form in forms]),
        "referent": referent,
        "follows": follows,
        "run start": run_start,
        "run sentence": words.get_sentence_indices(run_start),
    }
