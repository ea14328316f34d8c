"""The part of the grid that is searched, and the probability of each group in it.

Cell (i, j) is the point after i source and j target sentences. A group is a step between two cells.
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from corpus.pipeline.alignment.side import Floats, Ints, concatenate_ranges

# A group's numbers of source and of target sentences.
Shape = tuple[int, int]
Point = tuple[int, int]

# Log probabilities of the first unmatched sentence of a gap, and of each further one.
GAP_OPEN = -5.0
GAP_EXTEND = -0.7
IMPOSSIBLE = -1e9


class SearchBand:
    """The cells between consecutive anchors and a margin around them, numbered row by row.

    Between distant anchors, the band deviates at most `reach` sentences from the straight line.
    """

    def __init__(self, anchors: Sequence[Point], end: Point, margin: int, reach: int) -> None:
        last_row, last_column = end
        low, high = np.full(last_row + 1, last_column), np.zeros(last_row + 1, dtype=np.intp)
        for (top, left), (bottom, right) in pairwise([(0, 0), *anchors, end]):
            first_column: Ints | int = left
            end_column: Ints | int = right
            if min(bottom - top, right - left) > 2 * reach:
                line = np.linspace(left, right, bottom - top + 1).astype(np.intp)
                slack = reach * max(1, (right - left) // (bottom - top))
                first_column, end_column = np.maximum(line - slack, left), np.minimum(line + slack, right)
            low[top : bottom + 1] = np.minimum(low[top : bottom + 1], first_column)
            high[top : bottom + 1] = np.maximum(high[top : bottom + 1], end_column)
        row_indices = np.arange(last_row + 1)
        self.low = np.maximum(low[np.maximum(row_indices - margin, 0)] - margin, 0)
        self.high = np.minimum(high[np.minimum(row_indices + margin, last_row)] + margin, last_column) + 1
        widths = self.high - self.low
        self.offsets = np.concatenate([[0], np.cumsum(widths)])
        self.size = int(self.offsets[-1])
        self.rows = np.repeat(row_indices, widths)
        self.columns = concatenate_ranges(self.low, widths)

    def shift_cells(self, source_count: int, target_count: int) -> Ints:
        """Return the index of the cell at this offset from each cell, or `size` if that is outside."""
        rows, columns = self.rows + source_count, self.columns + target_count
        clipped_rows = np.clip(rows, 0, len(self.low) - 1)
        low = self.low[clipped_rows]
        is_inside = (rows == clipped_rows) & (columns >= low) & (columns < self.high[clipped_rows])
        return np.where(is_inside, self.offsets[clipped_rows] + columns - low, self.size)


def compute_posteriors(band: SearchBand, shapes: Sequence[Shape], scores: Floats) -> Floats:
    """Return each group's posterior probability by shape and last cell, computed by forward-backward.

    `scores` are log-odds against leaving the group's sentences unmatched, with one padding cell at the
    end.
    """
    steps = [*shapes, (1, 0)]
    predecessors = np.array(
        [
            band.shift_cells(-source_count, -target_count).astype(np.int32)
            for source_count, target_count in steps
        ]
    )
    forward = _run_forward_pass(band.offsets, predecessors, scores)

    # The backward pass is a forward pass over the reversed grid.
    successors = np.array(
        [
            band.shift_cells(source_count, target_count)[::-1].astype(np.int32)
            for source_count, target_count in steps
        ]
    )
    reversed_scores = np.array([row[cells] for row, cells in zip(scores, successors, strict=False)])
    np.subtract(band.size - 1, successors, out=successors, where=successors < band.size)
    backward = (
        _run_forward_pass(band.size - band.offsets[::-1], successors, reversed_scores)[-2::-1] - forward[-2]
    )

    probabilities = reversed_scores  # Its memory is free again.
    for shape_index, cells in enumerate(predecessors[:-1]):
        probabilities[shape_index] = np.exp(
            np.clip(forward[cells] + scores[shape_index, :-1] + backward, -50, 0)
        )
    return probabilities


def _run_forward_pass(offsets: Ints, predecessors: Ints, scores: Floats) -> Floats:
    """Return, for each cell, the log of the summed odds of all paths that reach it."""
    totals = np.full(offsets[-1] + 1, IMPOSSIBLE)
    # The same, for the paths that continue by leaving the next source sentence unmatched.
    gap_totals = totals.copy()
    extension_costs = GAP_EXTEND * np.arange(np.diff(offsets).max())
    for start, end in pairwise(offsets.tolist()):
        path_scores = totals[predecessors[:-1, start:end]] + scores[:, start:end]
        max_scores = path_scores.max(axis=0)
        matched = max_scores + np.log(np.exp(np.maximum(path_scores - max_scores, -50)).sum(axis=0))
        if start == 0:
            matched[0] = 0
        skipped = gap_totals[predecessors[-1, start:end]]
        row = np.logaddexp(matched, skipped)
        extension = extension_costs[: end - start - 1]
        target_gap_scores = np.logaddexp.accumulate(row[:-1] - extension) + extension + GAP_OPEN
        row[1:] = np.logaddexp(row[1:], target_gap_scores)
        totals[start:end] = row
        gap_totals[start:end] = np.logaddexp(row + GAP_OPEN, skipped + GAP_EXTEND)
    return totals


def find_longest_chain(points: Sequence[Point]) -> list[Point]:
    """Return a longest subsequence of `points` that is strictly increasing in both coordinates."""
    ordered = sorted(points, key=lambda point: (point[0], -point[1]))
    tails: list[int] = []
    ends: list[int] = []
    previous: list[int] = []
    for index, (_, column) in enumerate(ordered):
        length = bisect_left(tails, column)
        previous.append(ends[length - 1] if length else -1)
        tails[length : length + 1], ends[length : length + 1] = [column], [index]
    chain: list[Point] = []
    index = ends[-1] if ends else -1
    while index >= 0:
        chain.append(ordered[index])
        index = previous[index]
    return chain[::-1]
