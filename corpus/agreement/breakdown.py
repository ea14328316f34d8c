"""Agreement broken down by pair of values, category, pronoun form and pair of annotators."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from corpus.agreement import cells
from corpus.agreement.cells import Cells
from corpus.agreement.report import Kappa, compute_kappa
from corpus.agreement.tally import Tally, sum_by_key, sum_pair_tallies


class AgreementRatio(NamedTuple):
    agreeing_count: int
    n: int


def iter_value_pairs(row: Cells) -> Iterator[tuple[tuple[int, int], tuple[str, str]]]:
    """Yield the column indexes and the values of each pair of annotators whose cells count."""
    for first_index, second_index in combinations(range(len(row)), 2):
        pair = (row[first_index], row[second_index])
        if not cells.get_exclusion_reason(pair):
            first_value, second_value = cells.get_values(pair)
            yield (first_index, second_index), (first_value, second_value)


def build_confusion_matrix(counts: Mapping[Cells, int]) -> dict[tuple[str, str], int]:
    """Return the count of each (first annotator's value, second's), summed over all pairs."""
    return sum_by_key((values, count) for row, count in counts.items() for _, values in iter_value_pairs(row))


def compute_agreement_by_category(matrix: Mapping[tuple[str, str], int]) -> dict[str, AgreementRatio]:
    """Return, for each category, how often both annotators chose it out of how often either did."""
    chosen_counts = sum_by_key((value, count) for values, count in matrix.items() for value in set(values))
    return _sort_by_total(
        {
            value: AgreementRatio(matrix.get((value, value), 0), count)
            for value, count in chosen_counts.items()
        }
    )


def compute_agreement_by_form(tallies: Iterable[Tally]) -> dict[str, AgreementRatio]:
    """Return, for each pronoun form, how many pairs of annotators agree on its function."""
    total = sum_pair_tallies([pair for tally in tallies for pair in tally.pairs.values()])
    return _sort_by_total(
        {
            form: AgreementRatio(count - total.disputed_forms.get(form, 0), count)
            for form, count in total.forms.items()
        }
    )


def compute_kappa_by_pair(tallies: Iterable[Tally], attribute: str) -> dict[tuple[str, str], Kappa]:
    """Return Cohen's kappa, without an interval, for each pair of annotators that shares a document."""
    counts: dict[tuple[str, str], dict[Cells, int]] = {}
    for tally in tallies:
        for (first_index, first), (second_index, second) in combinations(enumerate(tally.annotators), 2):
            pair_counts = counts.setdefault((first, second), {})
            for row, count in tally.labels.get(attribute, {}).items():
                if cells.is_applicable(pair_cells := (row[first_index], row[second_index])):
                    pair_counts[pair_cells] = pair_counts.get(pair_cells, 0) + count
    return {pair: compute_kappa(pair_counts, 2, with_interval=False) for pair, pair_counts in counts.items()}


def _sort_by_total(ratios: dict[str, AgreementRatio]) -> dict[str, AgreementRatio]:
    return dict(sorted(ratios.items(), key=lambda entry: (-entry[1].n, entry[0])))
