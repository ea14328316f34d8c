from math import comb, sqrt
from statistics import NormalDist

import pytest

from corpus.significance import apply_holm_correction, compute_mcnemar_p_value, compute_wilson_interval


@pytest.mark.parametrize(("success_count", "trial_count"), [(0, 5), (8, 25), (10, 10), (6, 12), (1450, 3000)])
def test_intervals_and_p_values_follow_their_definitions(success_count, trial_count):
    failure_count, z = trial_count - success_count, NormalDist().inv_cdf(0.975)
    centre = success_count + z**2 / 2
    radius = z * sqrt(success_count * failure_count / trial_count + z**2 / 4)
    expected_interval = [bound / (trial_count + z**2) for bound in (centre - radius, centre + radius)]
    assert compute_wilson_interval(success_count, trial_count) == pytest.approx(expected_interval, abs=1e-12)
    tail = sum(comb(trial_count, count) for count in range(min(success_count, failure_count) + 1))
    expected_p_value = min(2 * tail / 2**trial_count, 1)
    assert compute_mcnemar_p_value(success_count, failure_count) == pytest.approx(expected_p_value)


def test_no_discordant_pairs_give_a_p_value_of_one():
    assert compute_mcnemar_p_value(0, 0) == 1


def test_holm_correction_keeps_the_order():
    assert apply_holm_correction([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
