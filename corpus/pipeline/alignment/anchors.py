"""Anchors: sentence pairs that are very likely near the alignment, and so narrow the search."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import csr_array

from corpus.pipeline.alignment.band import Point, find_longest_chain
from corpus.pipeline.alignment.side import AlignmentSide, Floats

# A word that occurs no more often than this can be an anchor.
MAX_ANCHOR_FREQUENCY = 3
# So can a window of sentences whose lengths correlate with a window of the other side.
WINDOW_SIZE = 14
MAX_WINDOWS = 2_000
MIN_CORRELATION = 0.92


def find_initial_anchors(source: AlignmentSide, target: AlignmentSide, similarity: csr_array) -> list[Point]:
    """Return the anchors for the first pass. `similarity` is the spelling similarity of the stems."""
    return filter_consistent_points(
        find_longest_chain(
            _find_spelling_anchors(source, target, similarity) + _find_length_anchors(source, target)
        ),
        2,
    )[::2]


def _find_spelling_anchors(
    source: AlignmentSide, target: AlignmentSide, similarity: csr_array
) -> list[Point]:
    """Return the sentence pairs that share a rare name, number or cognate."""
    source_stems, target_stems = (
        side.build_stem_matrix((side.frequency <= MAX_ANCHOR_FREQUENCY)[side.stems].astype(float))
        for side in (source, target)
    )
    source_stems.eliminate_zeros()
    shared = (source_stems @ (similarity > 0.6) @ target_stems.T).tocoo()
    return list(zip(shared.row.tolist(), shared.col.tolist(), strict=True))


def _find_length_anchors(source: AlignmentSide, target: AlignmentSide) -> list[Point]:
    """Return the centres of the windows whose sentence lengths correlate. This needs no shared script."""
    if min(source.sentence_count, target.sentence_count) < WINDOW_SIZE:
        return []
    source_windows, target_windows = _build_length_windows(source), _build_length_windows(target)
    starts = np.arange(0, len(source_windows), len(source_windows) // MAX_WINDOWS + 1)
    points: list[Point] = []
    for batch in np.array_split(starts, len(starts) // 64 + 1):
        correlations = source_windows[batch] @ target_windows.T
        is_match = correlations.max(axis=1) > MIN_CORRELATION
        rows, columns = (
            batch[is_match] + WINDOW_SIZE // 2,
            correlations[is_match].argmax(axis=1) + WINDOW_SIZE // 2,
        )
        points += zip(rows.tolist(), columns.tolist(), strict=True)
    return points


def _build_length_windows(side: AlignmentSide) -> Floats:
    windows = sliding_window_view(np.sqrt(side.lengths, dtype=np.float32), WINDOW_SIZE)
    windows = windows - windows.mean(axis=1, keepdims=True)
    return np.asarray(windows / (np.linalg.norm(windows, axis=1, keepdims=True) + 0.01))


def filter_consistent_points(chain: Sequence[Point], neighbour_count: int) -> list[Point]:
    """Return the points of `chain` that have no jump within `neighbour_count` points on either side.

    Points next to an untranslated passage are unreliable.
    """
    if not chain:
        return []
    steps = np.diff(chain, axis=0)
    jumps = np.abs(steps[:, 0] - steps[:, 1]) > 4 + steps.min(axis=1) // 2
    jump_counts = np.concatenate([[0], np.cumsum(jumps)])
    return [
        chain[index]
        for index in range(neighbour_count, len(chain) - neighbour_count)
        if jump_counts[index - neighbour_count] == jump_counts[index + neighbour_count]
    ]
