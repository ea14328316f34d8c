"""Hashed features of pronouns and their candidates, as indices into a table of weights.

They use only words, spans and heads. Labels and links would differ between a finished annotation,
which the model is trained on, and a fresh one, which it is applied to.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from corpus.assist.candidates import CANDIDATE_RANKS, MAX_CANDIDATES, CandidateBatch, Floats
from corpus.assist.cues import Referent
from corpus.assist.description import bin_distances
from corpus.assist.words import Flags, Integers, hash_text

WEIGHT_COUNT = 2**16

# Sixteen bits are enough to index a weight, and several times faster than wider integers.
FeatureValues = NDArray[np.uint16]


def extract_features(candidates: CandidateBatch) -> Iterator[FeatureValues]:
    """Yield an array of weight indices per feature, with a row per pronoun and a column per candidate."""
    for feature_index, parts in enumerate(_build_feature_crosses(candidates)):
        index = np.full(
            candidates.phrase_indices.shape, hash_text(str(feature_index)) % WEIGHT_COUNT, np.uint16
        )
        for part_index, part in enumerate(parts):
            # The arithmetic wraps around, and an odd factor keeps different values apart.
            index += part * np.uint16(hash_text(f"{feature_index} {part_index}") % WEIGHT_COUNT | 1)
        yield index


def _build_feature_crosses(candidates: CandidateBatch) -> list[tuple[FeatureValues | Flags, ...]]:
    """Return the values that each feature combines. Changing them requires a new `MODEL_FORMAT`."""
    pronoun = {name: _to_uint16(column) for name, column in candidates.pronoun.items()}
    noun = {
        name: _to_uint16(column).take(candidates.phrase_indices)
        for name, column in candidates.phrases.items()
    }
    kind, form, referent, follows = pronoun["kind"], pronoun["form"], pronoun["referent"], pronoun["follows"]
    agrees, is_sentence_initial = candidates.agrees, pronoun["sentence offset"] == 0
    sentences, since_pronoun = (
        _to_uint16(candidates.sentence_distances),
        _to_uint16(candidates.pronoun_distances),
    )
    distance = candidates.pronoun["start"] - candidates.get_phrase_column("end")
    gap = _to_uint16(1 + bin_distances(distance)) * (distance >= 0)
    run_support, topic_support = map(_to_uint16, _compute_support(candidates))
    base_features: list[FeatureValues | Flags] = [
        _to_uint16(bin_distances(CANDIDATE_RANKS)),
        _to_uint16(bin_distances(agrees.cumsum(axis=1))) * agrees,
        _to_uint16(bin_distances(np.argsort(np.argsort(-candidates.rule_scores)))),
        _to_uint16(candidates.run_distances),
        candidates.is_mentioned_again,
        noun["quoted"] != pronoun["quoted"],
        *(gap, sentences, since_pronoun, run_support, topic_support),
        *(noun[name] for name in ("role", "depth", "sentence offset", "order", "closes", "length", "first")),
        *(noun[name] for name in ("referent", "name", "light", "frequency", "nearby")),
    ]
    return [
        *((feature,) for feature in base_features),
        *((feature, kind) for feature in base_features),
        *((feature, referent) for feature in base_features),
        (gap, form),
        (sentences, form),
        (noun["referent"], form),
        (noun["before"],),
        (noun["after"],),
        (noun["next ending"],),
        (run_support, follows),
        (noun["order"], sentences, is_sentence_initial),
        (noun["closes"], sentences, is_sentence_initial),
        (since_pronoun, follows),
        (agrees, sentences),
        (CANDIDATE_RANKS < 1, kind, pronoun["before"] == noun["word"]),
        (CANDIDATE_RANKS < 3, form, pronoun["after"]),
        (noun["name"], noun["after"], referent),
        (noun["role"], agrees, is_sentence_initial),
        (noun["word"],),
        (noun["word"], referent),
        (noun["ending"], referent),
        (noun["last letter"], referent),
        (noun["before"], noun["first"], referent),
        (noun["name"], noun["frequency"], referent),
        (noun["role"], sentences, kind),
        (noun["sentence offset"], sentences),
        (gap, pronoun["before"]),
        (sentences, pronoun["sentence offset"], kind),
        (sentences, follows, referent),
        (noun["before"] == pronoun["before"], noun["after"] == pronoun["after"]),
    ]


def _to_uint16(values: Integers) -> FeatureValues:
    return values.astype(np.uint16)


def _compute_support(candidates: CandidateBatch) -> tuple[Integers, Integers]:
    """Return each candidate's support from the earlier pronouns of the run, and its head word's from all."""
    probabilities = np.exp(candidates.rule_scores.clip(-30))
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    referents = candidates.pronoun["referent"]
    group = candidates.get_phrase_column("number") * len(Referent) + referents
    topic_support = np.bincount(group.ravel(), probabilities.ravel())[group] - probabilities
    run_support = _compute_run_support(candidates, probabilities)
    return bin_distances((run_support * 20).astype(np.int64)) // 2, bin_distances(
        (topic_support * 4).astype(np.int64)
    ) // 2


def _compute_run_support(candidates: CandidateBatch, probabilities: Floats) -> Floats:
    support = np.zeros_like(probabilities)
    nearest = candidates.phrase_indices[:, 0].tolist()
    referents, follows = (candidates.pronoun[name][:, 0].tolist() for name in ("referent", "follows"))
    last_row_by_referent: dict[int, int] = {}
    for row, referent in enumerate(referents):
        if referent in last_row_by_referent and follows[row] < 3:
            previous_row = last_row_by_referent[referent]
            shift = nearest[row] - nearest[previous_row]
            support[row, shift:] = (
                0.6 * (probabilities[previous_row] + support[previous_row])[: max(MAX_CANDIDATES - shift, 0)]
            )
        last_row_by_referent[referent] = row
    return support
