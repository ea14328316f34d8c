"""Chance-corrected agreement on nominal labels.

Items are given as a count for each pattern of labels. Each coefficient is computed for many
weightings of those patterns at once, which makes the bootstrap one matrix product.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from math import fsum

import numpy as np
from numpy.typing import NDArray

RESAMPLE_COUNT = 2000

Labels = tuple[str, ...]
Floats = NDArray[np.float64]
# Takes the patterns and one row of weights for each sample. Returns NaN where it is undefined.
Coefficient = Callable[[list[Labels], Floats], Floats]


def compute_cohen_kappa(patterns: list[Labels], weights: Floats) -> Floats:
    """Cohen's kappa. Each pattern has the labels of the same two annotators."""
    ratings = _count_ratings([(label,) for pattern in patterns for label in pattern])
    first, second = ratings[0::2], ratings[1::2]
    proportions = weights / weights.sum(axis=1, keepdims=True)
    observed = _compute_weighted_sums(proportions, (first * second).sum(axis=1))
    return _correct_for_chance(
        observed,
        (_compute_weighted_sums(proportions, first) * _compute_weighted_sums(proportions, second)).sum(
            axis=1
        ),
    )


def compute_fleiss_kappa(patterns: list[Labels], weights: Floats) -> Floats:
    """Fleiss' kappa. Each item weighs the same, however many annotators it has."""
    ratings = _count_ratings(patterns)
    rater_counts = ratings.sum(axis=1)
    proportions = weights / weights.sum(axis=1, keepdims=True)
    observed = _compute_weighted_sums(
        proportions, _count_agreeing_pairs(ratings) / (rater_counts * (rater_counts - 1))
    )
    return _correct_for_chance(
        observed, (_compute_weighted_sums(proportions, ratings / rater_counts[:, None]) ** 2).sum(axis=1)
    )


def compute_krippendorff_alpha(patterns: list[Labels], weights: Floats) -> Floats:
    """Krippendorff's alpha. Each pattern has at least two labels, and omits the missing ones."""
    ratings = _count_ratings(patterns)
    totals = _compute_weighted_sums(weights, ratings)
    value_count = totals.sum(axis=1)
    observed = (
        _compute_weighted_sums(weights, _count_agreeing_pairs(ratings) / (ratings.sum(axis=1) - 1))
        / value_count
    )
    return _correct_for_chance(observed, _count_agreeing_pairs(totals) / (value_count * (value_count - 1)))


def compute_observed_agreement(items: Mapping[Labels, int]) -> float | None:
    """Return the fraction of annotator pairs that agree on an item, averaged over the items."""
    agreeing = fsum(count * _compute_agreeing_fraction(labels) for labels, count in items.items())
    return agreeing / sum(items.values()) if items else None


@lru_cache(maxsize=2**14)
def _compute_agreeing_fraction(labels: Labels) -> float:
    return sum(labels.count(label) - 1 for label in labels) / (len(labels) * (len(labels) - 1))


def estimate_coefficient(coefficient: Coefficient, items: Mapping[Labels, int]) -> float | None:
    """Return `coefficient` for `items`, which counts each pattern of labels; None if it is undefined."""
    if not items:
        return None
    patterns, counts = zip(*_canonicalize(items), strict=True)
    value = coefficient(list(patterns), np.array([counts], dtype=float))[0]
    return None if np.isnan(value) else float(value)


def compute_confidence_interval(
    coefficient: Coefficient, items: Mapping[Labels, int]
) -> tuple[float, float] | None:
    """Return the 95% percentile bootstrap interval over `items`. The result is deterministic."""
    return _compute_bootstrap_interval(coefficient, _canonicalize(items)) if items else None


@lru_cache(maxsize=8192)
def _compute_bootstrap_interval(
    coefficient: Coefficient, items: tuple[tuple[Labels, int], ...]
) -> tuple[float, float] | None:
    patterns, counts = zip(*items, strict=True)
    # NumPy keeps the stream of RandomState fixed across its releases, unlike that of Generator.
    weights = np.random.RandomState(0).multinomial(
        sum(counts), np.array(counts) / sum(counts), RESAMPLE_COUNT
    )
    values = coefficient(list(patterns), weights.astype(float))
    values = values[~np.isnan(values)]
    if not len(values):
        return None
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)


def _canonicalize(items: Mapping[Labels, int]) -> tuple[tuple[Labels, int], ...]:
    """Return `items` in an order that is independent of the order of documents and annotators."""
    return tuple(min(sorted(items.items()), sorted((labels[::-1], count) for labels, count in items.items())))


def _count_ratings(patterns: list[Labels]) -> Floats:
    """Return how often each pattern (row) contains each category (column)."""
    columns = {
        label: index
        for index, label in enumerate(sorted({label for pattern in patterns for label in pattern}))
    }
    flat_indexes = [
        row * len(columns) + columns[label] for row, pattern in enumerate(patterns) for label in pattern
    ]
    counts = np.bincount(flat_indexes, minlength=len(patterns) * len(columns))
    return counts.reshape(len(patterns), len(columns)).astype(float)


def _compute_weighted_sums(weights: Floats, rows: Floats) -> Floats:
    """Return `weights @ rows`, on one thread: on a busy server, BLAS's threads mostly contend."""
    product: Floats = np.einsum("sp,...p->s...", weights, np.ascontiguousarray(rows.T))
    return product


def _count_agreeing_pairs(ratings: Floats) -> Floats:
    pairs: Floats = (ratings * (ratings - 1)).sum(axis=1)
    return pairs


def _correct_for_chance(observed: Floats, expected: Floats) -> Floats:
    max_improvement = 1 - expected
    return np.minimum((observed - expected) / np.where(max_improvement > 1e-12, max_improvement, np.nan), 1)
