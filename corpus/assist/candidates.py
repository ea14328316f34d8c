"""A pronoun's candidate antecedents, and their rule-based scores."""

from collections.abc import Container, Iterator

import numpy as np
from numpy.typing import NDArray

from corpus.assist.cues import Referent, can_agree
from corpus.assist.description import (
    COMPLEMENT,
    KINDS,
    OBLIQUE,
    SUBJECT,
    MentionColumns,
    bin_distances,
    build_mention_columns,
)
from corpus.assist.words import Integers
from corpus.document import Document
from corpus.markable import Markable

# The number of nearest preceding phrases that are candidates.
MAX_CANDIDATES = 40
CANDIDATE_RANKS = np.arange(MAX_CANDIDATES)
# Pronouns are processed in batches to bound the memory.
PRONOUN_BATCH_SIZE = 20_000
AGREEMENT_MATRIX = np.array([[can_agree(first, second) for second in Referent] for first in Referent])

Floats = NDArray[np.float64]


class CandidateBatch:
    """Each array has a row for each pronoun and a column for each of its candidates, nearest first."""

    def __init__(self, description: MentionColumns, rows: Integers) -> None:
        """`rows` are ascending indices into the document's pronouns."""
        self.markables, self.phrases = description.markables, description.phrases
        self.pronoun = pronoun = {name: column[rows, None] for name, column in description.pronouns.items()}
        phrase_indices = np.searchsorted(self.phrases["head"], pronoun["start"]) - 1 - CANDIDATE_RANKS
        self.is_valid = phrase_indices >= 0
        # Indices into `markables` and into the columns of `phrases`.
        self.phrase_indices = phrase_indices.clip(0)
        self.agrees = AGREEMENT_MATRIX[pronoun["referent"], self.get_phrase_column("referent")]
        sentence = self.get_phrase_column("sentence")
        self.sentence_distances = bin_distances(pronoun["sentence"] - sentence)
        # In a run such as "he ... his ... he", the antecedent is near the first of them.
        self.run_distances = (self.get_phrase_column("head") <= pronoun["run start"]) * (
            1 + bin_distances(pronoun["run sentence"] - sentence)
        )
        self.is_mentioned_again = self.get_phrase_column("next mention") <= phrase_indices[:, :1]
        self.pronoun_distances = _compute_pronoun_distances(description)[
            pronoun["referent"], self.phrase_indices
        ]
        # A trained model's scores are added to these.
        self.rule_scores = np.where(self.is_valid, self._compute_rule_scores(), -np.inf)

    def get_phrase_column(self, column: str) -> Integers:
        return self.phrases[column].take(self.phrase_indices)

    def _compute_rule_scores(self) -> Floats:
        role, kind = self.phrases["role"], self.pronoun["kind"]
        salience = (
            0.9 * (role == SUBJECT)
            - 0.5 * (role == OBLIQUE)
            - 0.7 * (role == COMPLEMENT)
            - 0.5 * (self.phrases["depth"] > 0)
            + 0.25 * self.phrases["frequency"]
            - 1.5 * self.phrases["light"]
        )
        is_local = (kind == KINDS["relative"]) | (kind == KINDS["reflexive"])
        # "Most of them" is not what "them" stands for.
        contains_pronoun = self.get_phrase_column("end") > self.pronoun["start"]
        return np.asarray(
            salience.take(self.phrase_indices)
            - np.log1p(CANDIDATE_RANKS) * np.where(is_local, 2.0, 0.9)
            - 0.4
            * np.where(
                self.run_distances > 0,
                np.minimum(self.run_distances, self.sentence_distances),
                self.sentence_distances,
            )
            + 2.0 * self.agrees
            - 1.5 * (contains_pronoun & ~is_local)
            - 1.0 * self.is_mentioned_again
            - 0.8 * ((self.pronoun_distances > 0) & (self.pronoun_distances < 6))
        )


def iter_candidate_batches(
    document: Document, ids: Container[str]
) -> Iterator[tuple[list[Markable], CandidateBatch]]:
    """Yield the pronouns with `ids` in batches, each batch with its candidates."""
    if (description := build_mention_columns(document)) is None:
        return
    rows = [row for row, pronoun in enumerate(document.pronouns) if pronoun.id in ids]
    for start in range(0, len(rows), PRONOUN_BATCH_SIZE):
        batch = rows[start : start + PRONOUN_BATCH_SIZE]
        yield [document.pronouns[row] for row in batch], CandidateBatch(description, np.array(batch))


def _compute_pronoun_distances(description: MentionColumns) -> Integers:
    """Return, by referent, each phrase's binned distance from the previous such pronoun, or 0 if far.

    In "it has fins", "fins" is unlikely to be the antecedent of the next "it".
    """
    starts, pronouns = description.phrases["start"], description.pronouns
    binned_distances = np.zeros((len(Referent), len(starts)), np.int64)
    for referent in set(Referent) - {Referent.UNKNOWN}:
        pronoun_starts = np.append(-999, pronouns["start"][pronouns["referent"] == referent])
        distance = starts - pronoun_starts[np.searchsorted(pronoun_starts, starts, side="right") - 1]
        binned_distances[referent] = np.where(distance < 22, 1 + bin_distances(distance) // 2, 0)
    return binned_distances
