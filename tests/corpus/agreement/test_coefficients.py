from collections import Counter

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import bootstrap
from scorch import scores
from sklearn.metrics import cohen_kappa_score

from corpus.agreement.chain_scores import compute_chain_sums
from corpus.agreement.coefficients import (
    compute_cohen_kappa,
    compute_confidence_interval,
    compute_fleiss_kappa,
    compute_krippendorff_alpha,
    compute_observed_agreement,
    estimate_coefficient,
)
from corpus.agreement.report import compute_f1_score

LABEL = st.sampled_from("abc")
PAIRS = st.lists(st.tuples(LABEL, LABEL), min_size=1, max_size=40)


@given(PAIRS)
def test_cohen_matches_scikit_learn(pairs):
    assume(len({label for pair in pairs for label in pair}) > 1)
    assert estimate_coefficient(compute_cohen_kappa, Counter(pairs)) == pytest.approx(
        cohen_kappa_score(*zip(*pairs, strict=True))
    )


@given(st.lists(st.lists(LABEL | st.none(), min_size=3, max_size=3), min_size=2, max_size=30))
def test_alpha_with_gaps_matches_the_krippendorff_package(rows):
    items = Counter(labels for row in rows if len(labels := tuple(filter(None, row))) > 1)
    assume(len({label for labels in items for label in labels}) > 1)
    table = np.array([[ord(label) if label else np.nan for label in row] for row in rows]).T
    assert estimate_coefficient(compute_krippendorff_alpha, items) == pytest.approx(
        krippendorff.alpha(table, level_of_measurement="nominal")
    )


def test_fleiss_matches_the_textbook_example_of_fourteen_raters():
    table = (
        "0 0 0 0 14,0 2 6 4 2,0 0 3 5 6,0 3 9 2 0,2 2 8 1 1,7 7 0 0 0,3 2 6 3 0,2 5 3 2 2,6 5 2 1 0,0 2 2 3 7"
    )
    rows = (zip("abcde", map(int, row.split()), strict=True) for row in table.split(","))
    items = Counter(tuple("".join(label * count for label, count in row)) for row in rows)
    assert compute_observed_agreement(items) == pytest.approx(0.378, abs=5e-4)
    assert estimate_coefficient(compute_fleiss_kappa, items) == pytest.approx(0.210, abs=5e-4)


@pytest.mark.parametrize(
    "coefficient", [compute_cohen_kappa, compute_fleiss_kappa, compute_krippendorff_alpha]
)
@given(pairs=PAIRS, names=st.permutations("abc"))
def test_order_of_annotators_and_items_and_names_of_labels_do_not_matter(coefficient, pairs, names):
    items, mirrored = Counter(pairs), Counter(pair[::-1] for pair in reversed(pairs))
    renamed = Counter(tuple(names["abc".index(label)] for label in pair) for pair in pairs)
    assert estimate_coefficient(coefficient, mirrored) == estimate_coefficient(coefficient, items)
    assert compute_confidence_interval(coefficient, mirrored) == compute_confidence_interval(
        coefficient, items
    )
    assert estimate_coefficient(coefficient, renamed) == pytest.approx(
        estimate_coefficient(coefficient, items)
    )


@pytest.mark.parametrize(
    "coefficient", [compute_cohen_kappa, compute_fleiss_kappa, compute_krippendorff_alpha]
)
@pytest.mark.parametrize("items", [{}, {("a", "a"): 9}])
def test_no_items_or_one_category_is_undefined(coefficient, items):
    assert estimate_coefficient(coefficient, items) is None
    assert compute_confidence_interval(coefficient, items) is None


def test_the_interval_matches_scipys_bootstrap():
    items = Counter({("a", "a"): 70, ("b", "b"): 40, ("a", "b"): 12, ("b", "a"): 8})
    first, second = (np.array(side) == "a" for side in zip(*items.elements(), strict=True))

    def compute_binary_kappa(x, y, axis):
        chance = x.mean(axis) * y.mean(axis) + (1 - x.mean(axis)) * (1 - y.mean(axis))
        return ((x == y).mean(axis) - chance) / (1 - chance)

    expected = bootstrap(
        (first, second), compute_binary_kappa, paired=True, method="percentile", rng=1
    ).confidence_interval
    assert compute_confidence_interval(compute_cohen_kappa, items) == pytest.approx(
        tuple(expected), abs=0.012
    )


def test_chain_scores_match_the_worked_example_of_the_reference_scorer():
    """Pradhan et al. 2014; Moosavi and Strube 2016 work LEA on the same chains."""
    sums = compute_chain_sums([set("abc"), set("defg")], [set("ab"), set("cd"), set("fghi")])
    result = {
        metric: (
            round(compute_f1_score(metric_sums).recall, 2),
            round(compute_f1_score(metric_sums).precision, 2),
        )
        for metric, metric_sums in sums.items()
    }
    assert result == {"muc": (0.4, 0.4), "b_cubed": (0.42, 0.5), "ceaf_e": (0.65, 0.43), "lea": (0.24, 0.33)}


def build_chains(chain_indexes):
    chains = [
        {mention for mention in chain_indexes if chain_indexes[mention] == chain_index}
        for chain_index in set(chain_indexes.values())
    ]
    return [chain for chain in chains if len(chain) > 1]


CHAINS = st.dictionaries(st.integers(0, 14), st.integers(0, 3), min_size=5).map(build_chains)


@given(CHAINS, CHAINS)
def test_chain_scores_match_scorch_and_are_symmetric(key, response):
    # scorch fails where the two sides share no mention.
    assume(set().union(*key) & set().union(*response))
    sums, mirrored = compute_chain_sums(key, response), compute_chain_sums(response, key)
    for metric in ("muc", "b_cubed", "ceaf_e"):
        result = compute_f1_score(sums[metric])
        assert (result.recall, result.precision, result.f1) == pytest.approx(
            getattr(scores, metric)(key, response)
        )
    assert all(mirrored[metric].swap_sides() == pytest.approx(sums[metric]) for metric in sums)
