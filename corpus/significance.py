"""Confidence intervals, exact paired tests and the correction for multiple comparisons."""

from collections.abc import Sequence
from functools import lru_cache


# A comparison page needs the same intervals for its table and its charts.
@lru_cache(maxsize=1024)
def compute_wilson_interval(success_count: int, trial_count: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval of a proportion. `trial_count` must be positive."""
    from scipy.stats import binomtest  # SciPy is slow to import.

    interval = binomtest(success_count, trial_count).proportion_ci(method="wilson")
    return float(interval.low), float(interval.high)


def compute_mcnemar_p_value(first_only_count: int, second_only_count: int) -> float:
    """Return the two-sided p-value of McNemar's exact test.

    The arguments count the discordant pairs: the items that only the first, or only the second,
    of two systems gets correct.
    """
    from scipy.stats import binomtest  # SciPy is slow to import.

    discordant_count = first_only_count + second_only_count
    return float(binomtest(first_only_count, discordant_count).pvalue) if discordant_count else 1.0


def apply_holm_correction(p_values: Sequence[float]) -> list[float]:
    """Return `p_values` adjusted by Holm's step-down method, in their original order."""
    test_count = len(p_values)
    adjusted_p_values = [1.0] * test_count
    running_max = 0.0
    for rank, index in enumerate(sorted(range(test_count), key=p_values.__getitem__)):
        running_max = max(running_max, min((test_count - rank) * p_values[index], 1.0))
        adjusted_p_values[index] = running_max
    return adjusted_p_values
