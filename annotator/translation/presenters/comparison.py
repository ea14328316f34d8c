"""Tables and charts that compare systems by category, after table 8.3 of Guillou (2016).

With `judged`, they count accepted translations as correct; otherwise only matches with the reference.
"""

from dataclasses import replace
from itertools import combinations, product
from urllib.parse import urlencode

from django.urls import reverse

from annotator.site.charts import Chart, ChartMark, build_dot_chart, build_heat_map
from annotator.site.tables import (
    Cell,
    Table,
    build_count_cell,
    build_decimal_cell,
    build_percent_cell,
    build_text_cell,
)
from annotator.translation.selectors.comparison import CATEGORY_LABELS, CorrectProportion, SystemComparison
from corpus.significance import apply_holm_correction, compute_mcnemar_p_value


def build_summary_table(comparison: SystemComparison, *, judged: bool) -> Table:
    rows = [
        [
            build_text_cell(CATEGORY_LABELS[category]),
            build_count_cell(comparison.item_counts[category]),
            *(_build_summary_cell(comparison, system, category, judged) for system in comparison.systems),
        ]
        for category in comparison.categories
    ]
    if judged:
        title, caveat = "Right after judging", "What still waits for a judge is not counted as right."
    else:
        title, caveat = "Matches with the reference", "A mismatch need not be an error."
    note = f"Number, share, and its 95% Wilson interval. {caveat}"
    return Table(title, ["Category", "Pronouns", *comparison.systems], rows, note)


def build_csv_table(comparison: SystemComparison, *, judged: bool) -> Table:
    """Return the summary table with a column for each number, since a CSV cell holds one value."""
    labels = ["right after judging" if judged else "matches", "pronouns", "share", "low", "high"]
    if judged:
        labels.append("to judge")
    rows = []
    for category in comparison.categories:
        row = [build_text_cell(CATEGORY_LABELS[category]), build_count_cell(comparison.item_counts[category])]
        for system in comparison.systems:
            proportion = comparison.get_proportion(system, category, judged=judged)
            if not proportion.total:
                row += [Cell(), build_count_cell(0), *[Cell()] * (len(labels) - 2)]
                continue
            row += [
                build_count_cell(proportion.correct_count),
                build_count_cell(proportion.total),
                *_build_fraction_cells(proportion),
            ]
            if judged:
                row.append(build_count_cell(proportion.pending_count))
        rows.append(row)
    headers = ["Category", "Pronouns in the suite"]
    headers += [f"{system}: {label}" for system in comparison.systems for label in labels]
    return replace(build_summary_table(comparison, judged=judged), headings=headers, rows=rows)


def build_metrics_table(comparison: SystemComparison) -> Table:
    """Return both scores with one row for each system and category, for statistics programs."""
    rows = []
    for system, category in product(comparison.systems, comparison.categories):
        unjudged = comparison.get_proportion(system, category, judged=False)
        judged = comparison.get_proportion(system, category, judged=True)
        if unjudged.total:
            row = [
                build_text_cell(system),
                build_text_cell(CATEGORY_LABELS[category]),
                build_count_cell(unjudged.total),
            ]
            for proportion in (unjudged, judged):
                row += [build_count_cell(proportion.correct_count), *_build_fraction_cells(proportion)]
            rows.append([*row, build_count_cell(judged.pending_count)])
    headers = [
        f"{kind}{suffix}" for kind in ("Matches", "Right") for suffix in ("", " share", " low", " high")
    ]
    return Table("All metrics", ["System", "Category", "Pronouns", *headers, "To judge"], rows)


def build_interval_chart(comparison: SystemComparison, category: str, *, judged: bool) -> Chart:
    marks = [
        mark for system in comparison.systems if (mark := _build_mark(comparison, system, category, judged))
    ]
    title = _get_category_title(category, judged)
    note = f"{title}, with 95% intervals."
    if judged:
        note += " A hollow dot still waits for judgements."
    return build_dot_chart(title, marks, note=note)


def build_category_heat_map(comparison: SystemComparison, *, judged: bool) -> Chart:
    marks = {
        (CATEGORY_LABELS[category], system): mark._replace(text=mark.text.partition(" ")[0])
        for system, category in product(comparison.systems, comparison.categories)
        if (mark := _build_mark(comparison, system, category, judged))
    }
    row_labels = [CATEGORY_LABELS[category] for category in comparison.categories]
    title = _get_score_title(judged)
    note = f"{title}: the share of each system's pronouns in the category."
    return build_heat_map(f"{title}, by category", row_labels, comparison.systems, marks, note=note)


def build_test_table(comparison: SystemComparison, category: str, *, judged: bool) -> Table:
    """Return McNemar's test for each pair of systems, on the pronouns that both have a verdict for."""
    correctness = {
        system: comparison.get_correctness(system, category, judged=judged) for system in comparison.systems
    }
    score = "judged" if judged else "reference"
    rows, p_values = [], []
    for first, second in combinations(comparison.systems, 2):
        shared_items = correctness[first].keys() & correctness[second].keys()
        if not shared_items:
            continue
        row, win_counts = (
            [build_text_cell(first), build_text_cell(second), build_count_cell(len(shared_items))],
            [],
        )
        for winner, loser in ((first, second), (second, first)):
            win_count = sum(
                correctness[winner][item] and not correctness[loser][item] for item in shared_items
            )
            row.append(
                build_count_cell(
                    win_count, _build_url(comparison, winner, category, beats=loser, score=score)
                )
            )
            win_counts.append(win_count)
        rows.append(row)
        p_values.append(compute_mcnemar_p_value(*win_counts))
    for row, p_value, adjusted_p_value in zip(rows, p_values, apply_holm_correction(p_values), strict=True):
        row += [_build_p_value_cell(p_value), _build_p_value_cell(adjusted_p_value)]
    title = _get_category_title(category, judged)
    headers = ["System A", "System B", "Pronouns", "Only A", "Only B", "p", "p, adjusted"]
    note = (
        "McNemar's exact test, two-sided, adjusted by Holm's method for the number of pairs. "
        f"A pair counts the pronouns that both have. {title}."
    )
    if judged:
        note += " A pronoun that waits for a judge in either system is left out."
    return Table(f"Paired tests. {title}", headers, rows, note)


def _build_url(comparison: SystemComparison, system: str, category: str, **parameters: str) -> str:
    query = urlencode({"system": system, "category": category, **parameters})
    return f"{reverse('mt-sentences', args=[comparison.suite.pk])}?{query}"


def _build_summary_cell(comparison: SystemComparison, system: str, category: str, judged: bool) -> Cell:
    proportion = comparison.get_proportion(system, category, judged=judged)
    if not proportion.total:
        return Cell(text="–")
    low, high = proportion.interval
    denominator = "" if proportion.total == comparison.item_counts[category] else f" of {proportion.total:,}"
    text = (
        f"{proportion.correct_count:,}{denominator} · {proportion.fraction:.0%} "
        f"({100 * low:.0f}–{100 * high:.0f})"
    )
    warning = f"{proportion.pending_count:,} to judge" if proportion.pending_count else ""
    return Cell(proportion.correct_count, text, _build_url(comparison, system, category), warning)


def _build_fraction_cells(proportion: CorrectProportion) -> list[Cell]:
    return [build_percent_cell(value) for value in (proportion.fraction, *proportion.interval)]


def _build_mark(comparison: SystemComparison, system: str, category: str, judged: bool) -> ChartMark | None:
    proportion = comparison.get_proportion(system, category, judged=judged)
    if not proportion.total:
        return None
    text = f"{proportion.fraction:.0%} ({proportion.correct_count:,} of {proportion.total:,})"
    url = _build_url(comparison, system, category)
    return ChartMark(
        system, proportion.fraction, text, url, proportion.interval, proportion.pending_count > 0
    )


def _build_p_value_cell(p_value: float) -> Cell:
    return Cell(p_value, "< 0.001") if p_value < 0.001 else build_decimal_cell(p_value)


def _get_score_title(judged: bool) -> str:
    return "Judged" if judged else "Reference only"


def _get_category_title(category: str, judged: bool) -> str:
    return f"{_get_score_title(judged)}: {CATEGORY_LABELS[category].lower()}"
