"""The result and agreement tables of the pronoun selection task."""

from collections import Counter, defaultdict
from itertools import combinations
from urllib.parse import urlencode

from django.urls import reverse

from annotator.site.tables import (
    Cell,
    Table,
    build_count_cell,
    build_decimal_cell,
    build_percent_cell,
    build_text_cell,
)
from annotator.translation.models import Suite
from annotator.translation.selectors.selection import (
    count_gaps_by_system,
    get_answers_by_judge,
    get_scored_answers,
)
from corpus.significance import compute_wilson_interval
from corpus.translation.selection import SelectionResult, count_correct_results

# By system name and judge's username.
_ResultsByJudge = dict[tuple[str, str], list[SelectionResult]]


def build_result_tables(suite: Suite, *, with_counts: bool = False) -> dict[str, Table]:
    """Return the tables by download name. Each judge scores each system separately.

    `with_counts` adds a column for each numerator and denominator, for CSV.
    """
    results_by_judge: _ResultsByJudge = defaultdict(list)
    for answer in get_scored_answers(suite):
        results_by_judge[answer.system, answer.judge].append(answer.result)
    return {
        "accuracy": _build_accuracy_table(suite, results_by_judge, with_counts),
        "results": _build_result_count_table(suite, results_by_judge),
        "kappa": _build_agreement_table(suite),
    }


def _build_answers_url(suite: Suite, system: str, judge: str, result: str = "") -> str:
    query = urlencode({"system": system, "judge": judge, "result": result})
    return f"{reverse('mt-answers', args=[suite.pk])}?{query}"


def _build_accuracy_table(suite: Suite, results_by_judge: _ResultsByJudge, with_counts: bool) -> Table:
    gap_counts = count_gaps_by_system(suite)
    headers = ["System", "Judge", "Answered", "Accuracy with “other”", "Accuracy without “other”"]
    if with_counts:
        headers += ["Gaps", "Right with “other”", "Counted with “other”"]
        headers += ["Right without “other”", "Counted without “other”"]
    rows = []
    for (system, judge), results in results_by_judge.items():
        with_other, without_other = (
            count_correct_results(results, with_other=True),
            count_correct_results(results, with_other=False),
        )
        answered_text = f"{len(results):,} of {gap_counts[system]:,}"
        row = [
            build_text_cell(system),
            build_text_cell(judge),
            Cell(len(results), answered_text, _build_answers_url(suite, system, judge)),
            _build_accuracy_cell(*with_other),
            _build_accuracy_cell(*without_other),
        ]
        if with_counts:
            row += map(build_count_cell, (gap_counts[system], *with_other, *without_other))
        rows.append(row)
    note = (
        "With 95% intervals. “Other” is right if the system has no listed form there. A bad translation is "
        "wrong. Pronouns that are not required, or wait for discussion, are left out."
    )
    return Table("Accuracy", headers, rows, note)


def _build_accuracy_cell(correct_count: int, total: int) -> Cell:
    if not total:
        return Cell(text="–")
    fraction = correct_count / total
    low, high = compute_wilson_interval(correct_count, total)
    return Cell(fraction, f"{fraction:.1%} ({correct_count:,} of {total:,}; {100 * low:.0f}–{high:.0%})")


def _build_result_count_table(suite: Suite, results_by_judge: _ResultsByJudge) -> Table:
    """Return table 6.3 of Guillou (2016), without the results that never occur."""
    rows = [
        [
            build_text_cell(result.value),
            *(
                build_count_cell(results.count(result), _build_answers_url(suite, system, judge, result.name))
                for (system, judge), results in results_by_judge.items()
            ),
        ]
        for result in SelectionResult
        if any(result in results for results in results_by_judge.values())
    ]
    return Table(
        "Results", ["Result", *(f"{system}, by {judge}" for system, judge in results_by_judge)], rows
    )


def _build_agreement_table(suite: Suite) -> Table:
    # NumPy is slow to import.
    from corpus.agreement.coefficients import (
        Labels,
        compute_cohen_kappa,
        compute_confidence_interval,
        compute_observed_agreement,
        estimate_coefficient,
    )

    answers, rows = get_answers_by_judge(suite), []
    for first_judge, second_judge in combinations(answers, 2):
        shared = answers[first_judge].keys() & answers[second_judge].keys()
        items: Counter[Labels] = Counter(
            (answers[first_judge][case], answers[second_judge][case]) for case in shared
        )
        kappa = estimate_coefficient(compute_cohen_kappa, items)
        bounds = compute_confidence_interval(compute_cohen_kappa, items) if kappa is not None else None
        warning = "both always gave the same one answer" if shared else "no case in common"
        rows.append(
            [
                build_text_cell(f"{first_judge} and {second_judge}"),
                build_count_cell(len(shared)),
                build_count_cell(sum(number for (first, second), number in items.items() if first != second)),
                build_percent_cell(compute_observed_agreement(items)),
                Cell(text="undefined", warning=warning) if kappa is None else build_decimal_cell(kappa),
                build_text_cell(
                    " to ".join(build_decimal_cell(bound).text for bound in bounds) if bounds else "–"
                ),
            ]
        )
    headers = ["Judges", "Cases", "Disagree", "Observed", "Cohen's kappa", "95% interval"]
    return Table(
        "Agreement",
        headers,
        rows,
        "Two answers agree if they choose exactly the same options. Only cases that both answered count.",
    )
