"""MUC, B-cubed, CEAF-e and LEA, as sums that add up over documents."""

from collections import Counter
from collections.abc import Hashable, Sequence, Set
from typing import NamedTuple

import numpy as np

Chains = Sequence[Set[Hashable]]


class ScoreSums(NamedTuple):
    """The numerators and denominators of recall and precision."""

    recall_numerator: float = 0
    recall_denominator: float = 0
    precision_numerator: float = 0
    precision_denominator: float = 0

    def swap_sides(self) -> "ScoreSums":
        return ScoreSums(
            self.precision_numerator,
            self.precision_denominator,
            self.recall_numerator,
            self.recall_denominator,
        )


def compute_chain_sums(key: Chains, response: Chains) -> dict[str, ScoreSums]:
    """Return the sums of each metric, by its name.

    Every chain must have at least two mentions, and the chains of one side must be disjoint.
    """
    recall, precision = _compute_recall_sums(key, response), _compute_recall_sums(response, key)
    sums = {name: ScoreSums(*recall[name], *precision[name]) for name in recall}
    total_similarity = _compute_max_similarity(key, response)
    return sums | {"ceaf_e": ScoreSums(total_similarity, len(key), total_similarity, len(response))}


def _count_overlaps(key: Chains, response: Chains) -> list[Counter[int]]:
    """Return, for each key chain, how many of its mentions each response chain contains."""
    chain_indexes = {mention: chain_index for chain_index, chain in enumerate(response) for mention in chain}
    return [Counter(chain_indexes[mention] for mention in chain if mention in chain_indexes) for chain in key]


def _compute_recall_sums(key: Chains, response: Chains) -> dict[str, tuple[float, float]]:
    partitions = [
        (len(chain), overlap_sizes.values())
        for chain, overlap_sizes in zip(key, _count_overlaps(key, response), strict=True)
    ]
    mention_count = sum(size for size, _ in partitions)
    return {
        "muc": (
            sum(overlap - 1 for _, overlap_sizes in partitions for overlap in overlap_sizes),
            mention_count - len(key),
        ),
        "b_cubed": (
            sum(overlap * overlap / size for size, overlap_sizes in partitions for overlap in overlap_sizes),
            mention_count,
        ),
        "lea": (
            sum(
                overlap * (overlap - 1) / (size - 1)
                for size, overlap_sizes in partitions
                for overlap in overlap_sizes
            ),
            mention_count,
        ),
    }


def _compute_max_similarity(key: Chains, response: Chains) -> float:
    """Return the total similarity of the best one-to-one alignment of chains, as CEAF-e defines it."""
    # SciPy is slow to load, and stored tallies do not need it.
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    # Every weight is incremented, and each key chain gets a dummy partner of weight 1, so that a\nfull
    # matching exists and the matrix stays sparse.
    edges = [
        (row, column, 1 + 2 * overlap / (len(key[row]) + len(response[column])))
        for row, overlaps in enumerate(_count_overlaps(key, response))
        for column, overlap in overlaps.items()
    ]
    if not edges:
        return 0.0
    rows, columns, weights = zip(
        *edges, *((row, len(response) + row, 1.0) for row in range(len(key))), strict=True
    )
    graph = csr_array((weights, (np.array(rows, dtype=np.int32), np.array(columns, dtype=np.int32))))
    return float(graph[min_weight_full_bipartite_matching(graph, maximize=True)].sum()) - len(key)
