"""Word translation probabilities, estimated from spelling and from the text itself (IBM Model 1)."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from corpus.alignment import Group
from corpus.pipeline.alignment.side import AlignmentSide, Floats, Ints, concatenate_ranges

# Pseudocounts per word: for similarly spelled words, and for unseen translations.
SPELLING_WEIGHT = 2.0
UNSEEN_WEIGHT = 1.0
# The fraction of words that translate nothing.
NULL_PROBABILITY = 0.3
# Limits on the training word pairs: per group, and in total.
MAX_GROUP_PAIRS = 10_000
MAX_TOTAL_PAIRS = 3_000_000
EM_ITERATIONS = 4
# A translation's typical distance in words from its expected position, and the weight of the uniform
# distribution that is mixed in.
DISTORTION_SCALE = 8.0
UNIFORM_WEIGHT = 0.1


class Lexicon:
    """Predicts the words of `target` from the sentences of `source`.

    The counts from a sentence's own group are left out of its prediction. Otherwise rare words would
    confirm whatever pairing they were first assigned.
    """

    def __init__(
        self,
        source: AlignmentSide,
        target: AlignmentSide,
        similarity: csr_array,
        groups: Sequence[Group] = (),
    ) -> None:
        self.source, self.target = source, target
        self._unigram_probabilities = target.frequency / max(len(target.stems), 1)
        # A word cannot always translate to a similarly spelled word that is much rarer than itself.
        spelling = similarity.tocoo(copy=True)
        spelling.data *= np.minimum(1, target.frequency[spelling.col] / source.frequency[spelling.row])
        spelling.data *= SPELLING_WEIGHT / np.maximum(spelling.sum(axis=1), 1)[spelling.row]
        self._counts = spelling.tocsr()

        source_indices, target_indices, expected_counts = self._run_em(groups)
        sentences, stems = source.sentence_indices[source_indices], source.stems[source_indices]
        target_stems = target.stems[target_indices]
        self._counts = self._counts + csr_array(
            (expected_counts, (stems, target_stems)), shape=similarity.shape
        )

        # An occurrence is one stem in one sentence.
        _, occurrence_ids = np.unique(
            source.sentence_indices * source.stem_count + source.stems, return_inverse=True
        )
        held_out_counts = np.bincount(
            occurrence_ids[source_indices], expected_counts, minlength=len(occurrence_ids)
        )[occurrence_ids]
        stem_counts = self._counts.sum(axis=1)[source.stems] - held_out_counts
        weights = 1 / (stem_counts + UNSEEN_WEIGHT)
        self._weights = source.build_stem_matrix(weights)
        held_out_weights = np.bincount(occurrence_ids, weights)[occurrence_ids[source_indices]]
        shape = (source.sentence_count, target.stem_count)
        self._held_out = csr_array(
            (expected_counts * held_out_weights, (sentences, target_stems)), shape=shape
        )
        self._occurrence_ids, self._token_weights = occurrence_ids, weights
        self._held_out_by_occurrence = csr_array(
            (expected_counts, (occurrence_ids[source_indices], target_stems)),
            shape=(len(occurrence_ids), target.stem_count),
        )
        # Cumulative sums of the probability mass that each sentence's words can predict.
        self._cumulative_mass = np.concatenate([[0], np.cumsum(stem_counts * weights)])[source.starts]

    def _run_em(self, groups: Sequence[Group]) -> tuple[Ints, Ints, Floats]:
        """Run EM, and return the source and target token indices of word pairs with their expected counts."""
        source_indices, target_indices, position_weights = _build_word_pairs(self.source, self.target, groups)
        if not len(source_indices):
            return source_indices, target_indices, position_weights
        width = self.target.stem_count
        keys = self.source.stems[source_indices] * width + self.target.stems[target_indices]
        keys, key_indices = np.unique(keys, return_inverse=True)
        rows, columns = np.divmod(keys, width)
        prior, prior_totals = self._counts[rows, columns], self._counts.sum(axis=1) + UNSEEN_WEIGHT
        null_scores = (
            NULL_PROBABILITY / (1 - NULL_PROBABILITY) * self._unigram_probabilities[self.target.stems]
        )
        expected_counts = position_weights
        for _ in range(EM_ITERATIONS):
            counts = np.bincount(key_indices, expected_counts)
            totals = np.bincount(rows, counts, minlength=len(prior_totals)) + prior_totals
            # Discounting keeps a rare word from aligning to everything around it.
            expected_counts = ((counts * counts / (counts + 1) + prior) / totals[rows])[
                key_indices
            ] * position_weights
            expected_counts /= (
                np.bincount(target_indices, expected_counts, minlength=len(null_scores)) + null_scores
            )[target_indices]
        is_kept = expected_counts > 0.05
        return source_indices[is_kept], target_indices[is_kept], expected_counts[is_kept]

    def score_groups_by_position(self, bounds: Ints) -> Floats:
        """Return each group's log-odds as `score_runs` does, but with a penalty for word distance.

        `bounds` has a row per group: the start and end of its source sentences, then of its target ones.
        """
        source_ranges, target_ranges = self.source.starts[bounds[:, :2]], self.target.starts[bounds[:, 2:]]
        top, bottom, left, right = (
            source_ranges.min(),
            source_ranges.max(),
            target_ranges.min(),
            target_ranges.max(),
        )
        translation_counts = (
            self._counts[self.source.stems[top:bottom]]
            - self._held_out_by_occurrence[self._occurrence_ids[top:bottom]]
        )
        stems = self.target.stems[left:right]
        lift = (
            translation_counts[:, stems]
            * self._token_weights[top:bottom, None]
            / self._unigram_probabilities[stems]
        ).tocsc()
        # Entries far below the unigram probability have a negligible effect, and cost time.
        lift.data[lift.data < 0.5] = 0
        lift.eliminate_zeros()

        heights, widths = (
            np.maximum(source_ranges[:, 1] - source_ranges[:, 0], 1),
            target_ranges[:, 1] - target_ranges[:, 0],
        )
        # One entry per target word of each group, and then one per source word that may generate it.
        group_indices, word_indices = (
            np.repeat(np.arange(len(bounds)), widths),
            concatenate_ranges(target_ranges[:, 0], widths),
        )
        height = heights[group_indices]
        centre = (word_indices - target_ranges[group_indices, 0] + 0.5) / widths[group_indices] * height
        counts = np.diff(lift.indptr)[word_indices - left]
        entry_indices, link_indices = (
            np.repeat(np.arange(len(word_indices)), counts),
            concatenate_ranges(lift.indptr[word_indices - left], counts),
        )
        source_offsets = lift.indices[link_indices] + top - source_ranges[group_indices, 0][entry_indices]
        is_inside = (source_offsets >= 0) & (source_offsets < height[entry_indices])
        entry_indices, link_indices, source_offsets = (
            entry_indices[is_inside],
            link_indices[is_inside],
            source_offsets[is_inside],
        )
        normalizer = DISTORTION_SCALE * (
            2 - np.exp(-centre / DISTORTION_SCALE) - np.exp((centre - height) / DISTORTION_SCALE)
        )
        position_weights = (
            np.exp(-np.abs(source_offsets + 0.5 - centre[entry_indices]) / DISTORTION_SCALE)
            / normalizer[entry_indices]
        )
        total_lift = np.bincount(
            entry_indices,
            lift.data[link_indices]
            * ((1 - UNIFORM_WEIGHT) * position_weights + UNIFORM_WEIGHT / height[entry_indices]),
            len(word_indices),
        )
        known_mass = (self._cumulative_mass[bounds[:, 1]] - self._cumulative_mass[bounds[:, 0]]) / heights
        log_odds = np.log1p((1 - NULL_PROBABILITY) * (total_lift - known_mass[group_indices]))
        return np.bincount(group_indices, log_odds, len(bounds)).astype(float)

    def score_runs(self, source_range: range, target_range: range, max_run_length: int) -> Floats:
        """Return each target sentence's log-odds against the unigram model, per run of source sentences.

        The axes are the run's length minus 1, its last sentence, and the target sentence.
        """
        first_sentence = max(source_range.start - max_run_length + 1, 0)
        starts = self.target.starts[target_range.start : target_range.stop + 1]
        stems = self.target.stems[starts[0] : starts[-1]]
        translation_counts = (
            self._weights[first_sentence : source_range.stop] @ self._counts
            - self._held_out[first_sentence : source_range.stop]
        )
        distinct_stems, stem_indices = np.unique(stems, return_inverse=True)
        lift = np.zeros((source_range.stop - first_sentence + 1, len(distinct_stems)), dtype=np.float32)
        lift[1:] = (
            np.maximum(translation_counts[:, distinct_stems].toarray(), 0)
            / self._unigram_probabilities[distinct_stems]
        )
        lift = lift.cumsum(axis=0)
        words = csr_array(
            (np.ones(len(stems), np.float32), stem_indices, starts - starts[0]),
            shape=(len(target_range), len(distinct_stems)),
        )

        ends = np.arange(source_range.start, source_range.stop) + 1
        begins = np.maximum(ends - np.arange(1, max_run_length + 1)[:, None], first_sentence)
        word_weights = (1 - NULL_PROBABILITY) / np.maximum(
            self.source.starts[ends] - self.source.starts[begins], 1
        )
        null_weights = 1 - word_weights * (self._cumulative_mass[ends] - self._cumulative_mass[begins])
        odds = (lift[ends - first_sentence] - lift[begins - first_sentence]) * word_weights[..., None].astype(
            np.float32
        )
        odds += null_weights[..., None].astype(np.float32)
        sums: Floats = (words @ np.log(odds).reshape(begins.size, -1).T).T
        return sums.reshape(max_run_length, len(source_range), len(target_range))


def _build_word_pairs(
    source: AlignmentSide, target: AlignmentSide, groups: Sequence[Group]
) -> tuple[Ints, Ints, Floats]:
    """Return the token indices of each word pair in `groups`, and weights that favour similar positions."""
    edges = [
        (group.source[0], group.source[-1] + 1, group.target[0], group.target[-1] + 1) for group in groups
    ]
    bounds = np.array(edges, dtype=np.intp).reshape(-1, 4)
    source_ranges, target_ranges = source.starts[bounds[:, :2]], target.starts[bounds[:, 2:]]
    heights, widths = source_ranges[:, 1] - source_ranges[:, 0], target_ranges[:, 1] - target_ranges[:, 0]
    sizes = heights * widths
    training_groups = np.flatnonzero((sizes > 0) & (sizes <= MAX_GROUP_PAIRS))
    training_groups = training_groups[:: sizes[training_groups].sum() // MAX_TOTAL_PAIRS + 1]
    group_indices = np.repeat(training_groups, sizes[training_groups])
    source_offsets, target_offsets = np.divmod(
        concatenate_ranges(np.zeros_like(training_groups), sizes[training_groups]), widths[group_indices]
    )
    target_indices = target_ranges[group_indices, 0] + target_offsets
    weights = np.exp(
        -4
        * np.abs(
            (source_offsets + 0.5) / heights[group_indices] - (target_offsets + 0.5) / widths[group_indices]
        )
    )
    return (
        source_ranges[group_indices, 0] + source_offsets,
        target_indices,
        weights / np.bincount(target_indices, weights)[target_indices],
    )
