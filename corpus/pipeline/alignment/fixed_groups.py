"""Fixed groups as constraints on the sentence aligner's search."""

from collections.abc import Sequence

import numpy as np

from corpus.alignment import Group
from corpus.pipeline.alignment.band import IMPOSSIBLE, Point, SearchBand, Shape, find_longest_chain
from corpus.pipeline.alignment.side import Floats


class FixedGroupConstraints:
    """Keeps the search from entering or crossing the fixed groups."""

    def __init__(self, fixed: Sequence[Group], end: Point) -> None:
        self._fixed = fixed
        self._matched = [group for group in fixed if group.is_matched]
        # Per side and sentence: the index of its segment between fixed groups, and the cumulative number of
        # sentences in fixed groups.
        self._segment_indices = [np.zeros(count + 1, dtype=np.intp) for count in end]
        self._fixed_counts = [np.zeros(count + 1, dtype=np.intp) for count in end]
        for group in fixed:
            for side, sentences in enumerate((group.source, group.target)):
                self._fixed_counts[side][[index + 1 for index in sentences]] = 1
                if group.is_matched:
                    self._segment_indices[side][sentences[-1] + 1] = 1
        self._segment_indices = [marks.cumsum() for marks in self._segment_indices]
        self._fixed_counts = [marks.cumsum() for marks in self._fixed_counts]

    def filter_anchors(self, anchors: Sequence[Point]) -> list[Point]:
        """Return the anchors that are consistent with the fixed groups, plus those groups' starts."""
        rows, columns = self._segment_indices
        points = [(row, column) for row, column in anchors if rows[row] == columns[column]]
        points += [(group.source[0], group.target[0]) for group in self._matched]
        return find_longest_chain(points) if self._matched else points

    def enforce(self, scores: Floats, band: SearchBand, shapes: Sequence[Shape]) -> None:
        """Set the `scores` of the groups that conflict with a fixed group to `IMPOSSIBLE`, in place."""
        if not self._fixed:
            return
        is_crossing = self._segment_indices[0][band.rows] != self._segment_indices[1][band.columns]
        rows, columns = self._fixed_counts
        for shape_index, (source_count, target_count) in enumerate(shapes):
            is_overlapping = rows[band.rows] > rows[np.maximum(band.rows - source_count, 0)]
            is_overlapping |= columns[band.columns] > columns[np.maximum(band.columns - target_count, 0)]
            scores[shape_index, :-1][is_crossing | is_overlapping] = IMPOSSIBLE
        # Otherwise a fixed group would be scored as a gap, which its neighbours could extend cheaply.
        for group in self._matched:
            shape = (len(group.source), len(group.target))
            row, column = group.source[-1] + 1, group.target[-1] + 1
            if shape in shapes and band.low[row] <= column < band.high[row]:
                scores[shapes.index(shape), band.offsets[row] + column - band.low[row]] = 20
