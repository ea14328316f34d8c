"""The charts of the agreement dashboard."""

import threading
from collections.abc import Mapping

from cachetools import LRUCache, cached

from annotator.review.presenters.links import CaseLinks
from annotator.review.selectors.scope import AgreementScope, DocumentTally
from annotator.site.charts import Chart, ChartMark, build_dot_chart, build_heat_map, build_series_chart
from annotator.site.tables import Table, build_count_cell, build_decimal_cell, build_text_cell
from corpus.agreement import breakdown
from corpus.agreement.cases import COUNTED, DISAGREE
from corpus.agreement.report import Kappa, Report, compute_kappa, count_cell_rows
from corpus.agreement.tally import sum_by_key

MAX_ROWS = 15


def build_kappa_chart(scope: AgreementScope, report: Report, links: CaseLinks, threshold: float) -> Chart:
    marks = [
        _build_kappa_mark(scope.get_attribute_label(name), result, links, name)
        for name, result in report.attributes.items()
    ]
    note = f"Lines are 95% intervals; dashes mark {threshold:g}. Hollow dots have too few cases to judge."
    return build_dot_chart("Kappa by attribute", marks, threshold=threshold, note=note)


def build_pair_chart(scope: AgreementScope, attribute: str, links: CaseLinks) -> Chart:
    marks = {}
    for pair, result in breakdown.compute_kappa_by_pair(scope.pooled_tallies, attribute).items():
        mark = _build_kappa_mark(
            f"{' and '.join(pair)}, n = {result.n:,}", result, links.filter_annotators(pair), attribute
        )
        marks[pair] = marks[pair[::-1]] = mark._replace(
            text=build_decimal_cell(result.kappa, decimal_places=2).text
        )
    names = [name for name in scope.names if any(name in pair for pair in marks)]
    note = "Cohen's kappa of each pair that shares a document; a dash where it is undefined."
    return build_heat_map(
        f"{scope.get_attribute_label(attribute)}: pairs of annotators", names, names, marks, note=note
    )


def build_timeline_chart(scope: AgreementScope, attribute: str, links: CaseLinks, threshold: float) -> Chart:
    marks = []
    for entry in sorted(
        scope.entries,
        key=lambda entry: max(
            entry.document.annotations[name].modified_at for name in entry.tally.annotators
        ),
    ):
        if result := _compute_document_kappa(entry, attribute):
            mark = _build_kappa_mark(
                entry.document.label, result, links.filter_document(entry.document.id), attribute
            )
            marks.append(mark._replace(tentative=result.too_few or bool(entry.unfinished_annotators)))
    note = f"In order of completion; dashes mark {threshold:g}. Hollow dots are unfinished or too small."
    return build_series_chart(
        f"{scope.get_attribute_label(attribute)}: kappa by document", marks, threshold=threshold, note=note
    )


@cached(
    LRUCache(20_000),
    key=lambda entry, name: (entry.document.cache_key, entry.tally.annotators, name),
    lock=threading.Lock(),
)
def _compute_document_kappa(entry: DocumentTally, attribute: str) -> Kappa | None:
    counts = count_cell_rows([entry.tally], attribute)
    return compute_kappa(counts, len(entry.tally.annotators), with_interval=False) if counts else None


def build_confusion_chart(scope: AgreementScope, attribute: str, links: CaseLinks) -> Chart | None:
    matrix = breakdown.build_confusion_matrix(count_cell_rows(scope.pooled_tallies, attribute))
    values = list(breakdown.compute_agreement_by_category(matrix))
    totals = sum_by_key((first, pair_count) for (first, _), pair_count in matrix.items())
    marks = {
        (first_value, second_value): ChartMark(
            f"{first_value} / {second_value}",
            pair_count / totals[first_value],
            f"{pair_count:,}",
            links(attribute=attribute, first=first_value, second=second_value),
        )
        for (first_value, second_value), pair_count in matrix.items()
    }
    title = f"{scope.get_attribute_label(attribute)}: confusion matrix"
    return build_heat_map(title, values, values, marks, note=_describe_axes(scope)) if matrix else None


def build_confusion_table(scope: AgreementScope, attribute: str) -> Table:
    matrix = breakdown.build_confusion_matrix(count_cell_rows(scope.pooled_tallies, attribute))
    values = list(breakdown.compute_agreement_by_category(matrix))
    rows = [
        [
            build_text_cell(first_value),
            *(build_count_cell(matrix.get((first_value, second_value), 0)) for second_value in values),
        ]
        for first_value in values
    ]
    return Table(
        f"{scope.get_attribute_label(attribute)}: confusion matrix. {_describe_axes(scope)}",
        ["", *values],
        rows,
    )


def build_category_chart(scope: AgreementScope, attribute: str, links: CaseLinks) -> Chart | None:
    ratios = breakdown.compute_agreement_by_category(
        breakdown.build_confusion_matrix(count_cell_rows(scope.pooled_tallies, attribute))
    )
    note = "Of the cases in which either annotator chose the category, the share in which both did."
    title = f"{scope.get_attribute_label(attribute)}: agreement by category"
    return _build_ratio_chart(title, ratios, note, links, attribute, "category")


def build_form_chart(scope: AgreementScope, links: CaseLinks) -> Chart | None:
    function = next((tally.function for tally in scope.pooled_tallies if tally.function), "")
    ratios = breakdown.compute_agreement_by_form(
        tally for tally in scope.pooled_tallies if tally.function == function
    )
    note = f"The share with the same function, for up to {MAX_ROWS} of the most frequent forms."
    return _build_ratio_chart("Agreement by pronoun form", ratios, note, links, function, "form")


def _build_ratio_chart(
    title: str,
    ratios: Mapping[str, breakdown.AgreementRatio],
    note: str,
    links: CaseLinks,
    attribute: str,
    selector_field: str,
) -> Chart | None:
    marks = [
        ChartMark(
            label,
            agreeing / total,
            f"{agreeing:,} of {total:,}",
            links(
                attribute=attribute,
                outcome=DISAGREE if agreeing < total else COUNTED,
                **{selector_field: label},
            ),
        )
        for label, (agreeing, total) in list(ratios.items())[:MAX_ROWS]
    ]
    return build_dot_chart(title, marks, note=note) if marks else None


def _describe_axes(scope: AgreementScope) -> str:
    names = [name for name in scope.names if any(name in tally.annotators for tally in scope.pooled_tallies)]
    if len(names) == 2:
        return f"Rows are {names[0]}'s choice, columns {names[1]}'s."
    return "Summed over all pairs of annotators: rows are the first's choice, columns the second's."


def _build_kappa_mark(label: str, result: Kappa, links: CaseLinks, attribute: str) -> ChartMark:
    text = (
        "undefined"
        if result.kappa is None
        else f"{build_decimal_cell(result.kappa, decimal_places=2).text}, n = {result.n:,}"
    )
    url = links(attribute=attribute, outcome=DISAGREE if result.disagree else COUNTED)
    return ChartMark(label, result.kappa, text, url, result.interval, result.too_few)
