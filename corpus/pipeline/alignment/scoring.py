"""Scoring each candidate group by its shape, lengths, punctuation and words."""

from collections.abc import Iterator, Sequence
from math import lgamma, log

import numpy as np

from corpus.alignment import Group
from corpus.pipeline.alignment.band import IMPOSSIBLE, SearchBand, Shape, compute_posteriors
from corpus.pipeline.alignment.lexicon import Lexicon
from corpus.pipeline.alignment.side import AlignmentSide, Floats, Ints

# The prior factor for each further sentence on a group's longer side, and on its shorter side.
LONGER_SIDE_RATE = 0.1
SHORTER_SIDE_RATE = 0.3
# A short text cannot correct a low LONGER_SIDE_RATE, so it starts from a rate typical of free translation.
# A long one keeps the low rate, which stabilizes its repetitive passages.
SHORT_TEXT_LONGER_SIDE_RATE = 0.3
MAX_SHORT_TEXT_SENTENCES = 80
# The variance of a translation's length for each character.
LENGTH_VARIANCE = 3.0
# The log of the highest density of the distribution of length differences.
LOG_PEAK_DENSITY = log(0.375)
# The weight of these priors, in groups, against the estimates from the text.
PRIOR_GROUP_COUNT = 20
# Words are not independent, so their evidence is scaled down.
WORD_WEIGHT = 0.7
MIN_RESCORING_PROBABILITY = 1e-6
# The numbers of sentences, and of words, that are scored at once.
SENTENCE_BLOCK_SIZE = 64
WORD_BLOCK_SIZE = 600


def compute_base_scores(
    band: SearchBand,
    shapes: Sequence[Shape],
    source: AlignmentSide,
    target: AlignmentSide,
    confident_groups: Sequence[Group],
) -> Floats:
    """Return log-odds by shape and last cell, from shape, lengths and punctuation alone.

    The text's own parameters are estimated from `confident_groups`.
    """
    ratio, variance = _estimate_length_model(source, target, confident_groups)
    sources = _RunScorer(source, source.lengths * ratio**0.5, [group.source for group in confident_groups])
    targets = _RunScorer(target, target.lengths / ratio**0.5, [group.target for group in confident_groups])
    extra_sentence_count = sum(max(len(group.source), len(group.target)) - 1 for group in confident_groups)
    is_short = max(source.sentence_count, target.sentence_count) <= MAX_SHORT_TEXT_SENTENCES
    prior_rate = SHORT_TEXT_LONGER_SIDE_RATE if is_short else LONGER_SIDE_RATE
    rate = (extra_sentence_count + PRIOR_GROUP_COUNT * prior_rate) / (
        extra_sentence_count + len(confident_groups) + PRIOR_GROUP_COUNT
    )
    scores = np.zeros((len(shapes), band.size + 1), dtype=np.float32)
    for shape_index, (source_count, target_count) in enumerate(shapes):
        prior = (max(source_count, target_count) - 1) * log(rate) + (
            min(source_count, target_count) - 1
        ) * log(SHORTER_SIDE_RATE)
        source_lengths, target_lengths = (
            sources.compute_lengths(source_count)[band.rows],
            targets.compute_lengths(target_count)[band.columns],
        )
        variances = variance * ((source_lengths + target_lengths) / 2 + 10)
        # Student's t with four degrees of freedom: translators add and drop whole clauses.
        length_scores = (
            LOG_PEAK_DENSITY
            - 0.5 * np.log(variances)
            - 2.5 * np.log1p((source_lengths - target_lengths) ** 2 / (4 * variances))
        )
        scores[shape_index, :-1] = (
            prior
            + length_scores
            + sources.compute_scores(source_count)[band.rows]
            + targets.compute_scores(target_count)[band.columns]
        )
    return scores


def _estimate_length_model(
    source: AlignmentSide, target: AlignmentSide, confident_groups: Sequence[Group]
) -> tuple[float, float]:
    """Return the number of target characters per source character, and the variance around it."""
    source_lengths = np.array(
        [source.lengths[group.source[0] : group.source[-1] + 1].sum() for group in confident_groups]
    )
    target_lengths = np.array(
        [target.lengths[group.target[0] : group.target[-1] + 1].sum() for group in confident_groups]
    )
    # Totals are misled by a missing chapter, sentence lengths by finer splitting, and word lengths by
    # compounds, but seldom two of them at once.
    total_ratio = target.lengths.sum() / source.lengths.sum()
    word_ratio = total_ratio * len(source.stems) / len(target.stems)
    prior_ratio = sorted(
        [total_ratio, total_ratio * source.sentence_count / target.sentence_count, word_ratio]
    )[1]
    ratio = (target_lengths.sum() + 300 * prior_ratio) / (source_lengths.sum() + 300)
    source_lengths, target_lengths = source_lengths * ratio**0.5, target_lengths / ratio**0.5
    squared_errors = (source_lengths - target_lengths) ** 2 / ((source_lengths + target_lengths) / 2 + 10)
    weighted_errors = squared_errors * 5 / (4 + squared_errors / LENGTH_VARIANCE)
    return ratio, (weighted_errors.sum() + PRIOR_GROUP_COUNT * LENGTH_VARIANCE) / (
        len(confident_groups) + PRIOR_GROUP_COUNT
    )


class _RunScorer:
    """Scores each run of consecutive sentences from one side alone, indexed by the cell after its last."""

    def __init__(
        self, side: AlignmentSide, lengths: Floats, confident_groups: Sequence[tuple[int, ...]]
    ) -> None:
        self._lengths = _compute_prefix_sums(lengths)
        log_lengths = np.log(lengths)
        variance = (log_lengths.var() * side.sentence_count + 0.5 * PRIOR_GROUP_COUNT) / (
            side.sentence_count + PRIOR_GROUP_COUNT
        )
        surprisal = (
            log_lengths
            + 0.5 * np.log(2 * np.pi * variance)
            + np.minimum((log_lengths - log_lengths.mean()) ** 2 / (2 * variance), 4)
        )
        # Where all sentences are equally long, a translation's length must still not count against it.
        self._surprisal = _compute_prefix_sums(
            np.maximum(surprisal, 0.5 * np.log(LENGTH_VARIANCE * (lengths + 10)) - LOG_PEAK_DENSITY)
        )

        # After a colon, for example, a group continues more often than after a full stop.
        boundary_type_count = side.boundary_types.max() + 1
        inner_counts = np.bincount(
            side.boundary_types[[index for run in confident_groups for index in run[:-1]]],
            minlength=boundary_type_count,
        )
        final_counts = np.bincount(
            side.boundary_types[[run[-1] for run in confident_groups]], minlength=boundary_type_count
        )
        base_rate = (inner_counts.sum() + 1) / (inner_counts.sum() + final_counts.sum() + 10)
        rate = ((inner_counts + 5 * base_rate) / (inner_counts + final_counts + 5))[side.boundary_types]
        self._continuation_scores = _compute_prefix_sums(np.log(rate / base_rate))
        self._end_scores = np.concatenate([[0], np.log((1 - rate) / (1 - base_rate))])

    def _get_run_starts(self, count: int) -> Ints:
        return np.maximum(np.arange(len(self._lengths)) - count, 0)

    def compute_lengths(self, count: int) -> Floats:
        return np.maximum(self._lengths - self._lengths[self._get_run_starts(count)], 1).astype(np.float32)

    def compute_scores(self, count: int) -> Floats:
        begins = self._get_run_starts(count)
        # The probability of this partition of the length, against that of unrelated sentences.
        partition_scores = lgamma(count) - (count - 1) * np.log(self.compute_lengths(count))
        length_scores = (partition_scores + self._surprisal - self._surprisal[begins]) / 2
        boundary_scores = (
            self._continuation_scores[self._get_run_starts(1)]
            - self._continuation_scores[begins]
            + self._end_scores
        )
        return np.asarray(length_scores + boundary_scores, dtype=np.float32)


def _compute_prefix_sums(values: Floats) -> Floats:
    return np.concatenate([[0], np.cumsum(values)])


def add_word_scores(
    base_scores: Floats,
    band: SearchBand,
    shapes: Sequence[Shape],
    forward_lexicon: Lexicon,
    backward_lexicon: Lexicon,
) -> Floats:
    """Return `base_scores` plus a score for how well each side of a group predicts the other's words."""
    scores = base_scores.copy()
    max_run_length = max(map(max, shapes))
    for cells in _iter_blocks(band):
        rows, columns = band.rows[cells], band.columns[cells]
        sources = range(max(rows.min() - max_run_length, 0), rows.max())
        targets = range(max(columns.min() - max_run_length, 0), columns.max())
        if not sources or not targets:
            continue
        rows, columns = rows - sources.start, columns - targets.start
        target_evidence = _accumulate_evidence(forward_lexicon.score_runs(sources, targets, max_run_length))
        source_evidence = _accumulate_evidence(backward_lexicon.score_runs(targets, sources, max_run_length))
        for shape_index, (source_count, target_count) in enumerate(shapes):
            target_sums, source_sums = target_evidence[source_count - 1], source_evidence[target_count - 1]
            scores[shape_index, cells] += (WORD_WEIGHT / 2) * (
                target_sums[rows - 1, columns]
                - target_sums[rows - 1, np.maximum(columns - target_count, 0)]
                + source_sums[columns - 1, rows]
                - source_sums[columns - 1, np.maximum(rows - source_count, 0)]
            )
    return scores


def rescore_by_word_order(
    base_scores: Floats,
    unordered_scores: Floats,
    band: SearchBand,
    shapes: Sequence[Shape],
    forward_lexicon: Lexicon,
    backward_lexicon: Lexicon,
) -> Floats:
    """Rescore by word order the groups that are plausible under `unordered_scores`.

    A bag of words is diluted by every sentence that joins it, so it splits groups that belong together.
    """
    cells, shape_indices = np.nonzero(
        (compute_posteriors(band, shapes, unordered_scores) > MIN_RESCORING_PROBABILITY).T
    )
    if len(cells) > 30 * len(band.low) + 1000:
        return unordered_scores  # The text is too uniform for anything to tell its sentences apart.
    rows, columns = band.rows[cells], band.columns[cells]
    source_count, target_count = np.array(shapes)[shape_indices].T
    bounds = np.column_stack([rows - source_count, rows, columns - target_count, columns])
    scores = np.full_like(base_scores, IMPOSSIBLE)
    scores[shape_indices, cells] = unordered_scores[shape_indices, cells]
    for batch in _iter_group_batches(bounds, forward_lexicon.source, backward_lexicon.source):
        evidence = forward_lexicon.score_groups_by_position(bounds[batch])
        evidence = evidence + backward_lexicon.score_groups_by_position(bounds[batch][:, [2, 3, 0, 1]])
        entries = shape_indices[batch], cells[batch]
        scores[entries] = base_scores[entries] + WORD_WEIGHT / 2 * evidence
    return scores


def _iter_group_batches(bounds: Ints, source: AlignmentSide, target: AlignmentSide) -> Iterator[Ints]:
    """Yield row indices of `bounds` in batches, omitting groups with a side over `WORD_BLOCK_SIZE` words."""
    source_starts, source_ends = source.starts[bounds[:, :2]].T
    target_starts, target_ends = target.starts[bounds[:, 2:]].T
    source_lengths, target_lengths = source_ends - source_starts, target_ends - target_starts
    # Groups that end in the same block of the grid of words are scored together.
    block_ids = source_ends // WORD_BLOCK_SIZE * len(target.stems) + target_ends // WORD_BLOCK_SIZE
    short_groups = np.flatnonzero(np.maximum(source_lengths, target_lengths) <= WORD_BLOCK_SIZE)
    word_counts = source_lengths + target_lengths
    for block in _group_by_key(short_groups, block_ids[short_groups]):
        yield from _group_by_key(block, word_counts[block].cumsum() // (20 * WORD_BLOCK_SIZE))


def _group_by_key(items: Ints, keys: Ints) -> list[Ints]:
    order = np.argsort(keys, kind="stable")
    return np.split(items[order], np.flatnonzero(np.diff(keys[order])) + 1) if len(items) else []


def _iter_blocks(band: SearchBand) -> Iterator[Ints]:
    """Yield the band's cells in rectangles that are small enough to score at once."""
    for top in range(0, len(band.low), SENTENCE_BLOCK_SIZE):
        cells = np.arange(band.offsets[top], band.offsets[min(top + SENTENCE_BLOCK_SIZE, len(band.low))])
        yield from _group_by_key(cells, (band.columns[cells] - band.low[top]) // (4 * SENTENCE_BLOCK_SIZE))


def _accumulate_evidence(evidence: Floats) -> Floats:
    return np.pad(evidence, ((0, 0), (0, 0), (1, 0))).cumsum(axis=2)
