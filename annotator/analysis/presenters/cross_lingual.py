"""The tables and charts that compare two languages."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from django.urls import reverse

from annotator.analysis.presenters.links import ExampleUrlBuilder
from annotator.analysis.selectors.basis import NOT_ALIGNED
from annotator.analysis.selectors.cross_lingual import LanguageComparison
from annotator.analysis.selectors.scope import AnnotationPair
from annotator.site.charts import Chart, ChartMark, build_bar_chart, build_heat_map
from annotator.site.tables import (
    Cell,
    Table,
    build_count_cell,
    build_decimal_cell,
    build_percent_cell,
    build_text_cell,
)
from corpus.analysis.index import UNLABELLED
from corpus.analysis.statistics import sort_by_frequency

MAX_CHARTED_RENDERINGS = 12
NO_LINK_NOTE = (
    "A pronoun with no link may be untranslated or missed by the aligner, so it is counted apart until its "
    "word links are checked."
)


def _bind_directions(
    comparison: LanguageComparison, examples: ExampleUrlBuilder
) -> tuple[ExampleUrlBuilder, ExampleUrlBuilder]:
    """Return `examples` bound to the source-to-target direction, and to the reverse."""
    return (
        partial(examples, language=comparison.source, target=comparison.target),
        partial(examples, language=comparison.target, target=comparison.source),
    )


class OutcomeColumn(NamedTuple):
    header: str
    chart_label: str
    # Empty for all pronouns.
    outcome: str
    counts_target: bool = False


def _build_outcome_columns(comparison: LanguageComparison, *outcomes: str) -> list[OutcomeColumn]:
    source, target = comparison.source.upper(), comparison.target.upper()
    columns = [
        OutcomeColumn("Matches", "matched", "matched"),
        OutcomeColumn(f"Deletions ({source} only)", "deleted", "unmatched"),
        OutcomeColumn(f"Insertions ({target} only)", "inserted", "unmatched", counts_target=True),
        *(
            OutcomeColumn(f"{name} {language}", f"{name.lower()} {language}", outcome, language == target)
            for name, outcome in (("No link", "unlinked"), ("Undecided", "undecided"), ("All", ""))
            for language in (source, target)
        ),
    ]
    return [column for column in columns if column.outcome in ("matched", "unmatched", "unlinked", *outcomes)]


def _count_outcome(
    comparison: LanguageComparison, examples: ExampleUrlBuilder, column: OutcomeColumn, function: str = ""
) -> Cell:
    """Return the cell of `column` for `function`, or for all functions if it is empty."""
    transfer, get_url = comparison.forward, _bind_directions(comparison, examples)[column.counts_target]
    if column.counts_target:
        transfer, function = comparison.backward, comparison.get_target_function(function)
    url = get_url(outcome=column.outcome, function=function) if column.outcome else ""
    return build_count_cell(transfer.count(column.outcome, function), url)


def build_outcome_table(comparison: LanguageComparison, examples: ExampleUrlBuilder) -> Table:
    transfers = (comparison.forward, comparison.backward)
    has_unlabelled = any(transfer.count(function=UNLABELLED) for transfer in transfers)
    functions = [*comparison.functions, *[UNLABELLED] * has_unlabelled, ""] if comparison.compared else []
    note = f"Two pronouns match if they are word-aligned and have the same function. {NO_LINK_NOTE}"
    columns = _build_outcome_columns(comparison, "")
    if any(transfer.count("undecided") for transfer in transfers):
        columns = _build_outcome_columns(comparison, "undecided", "")
        note += " A pronoun is undecided while it, or what it is aligned to, is unlabelled or not visited."
    rows = [
        [
            build_text_cell(function or "All"),
            *(_count_outcome(comparison, examples, column, function) for column in columns),
        ]
        for function in functions
    ]
    title = f"Matches, deletions and insertions, {comparison.source.upper()} to {comparison.target.upper()}"
    return Table(title, ["Function", *(column.header for column in columns)], rows, note)


def build_outcome_chart(comparison: LanguageComparison, examples: ExampleUrlBuilder) -> Chart | None:
    rows: dict[str, list[ChartMark]] = {function: [] for function in comparison.functions}
    for function, marks in rows.items():
        for column in _build_outcome_columns(comparison):
            cell = _count_outcome(comparison, examples, column, function)
            marks.append(ChartMark(column.chart_label, float(cell.value or 0), cell.text, cell.url))
    note = "; ".join(
        f"{language.upper()}: {transfer.count():,} pronouns, {transfer.count('undecided'):,} undecided"
        for language, transfer in (
            (comparison.source, comparison.forward),
            (comparison.target, comparison.backward),
        )
    )
    return build_bar_chart("Pronouns by function and outcome", rows, note=f"{note}.") if rows else None


def _build_matrix(
    comparison: LanguageComparison, examples: ExampleUrlBuilder
) -> tuple[list[str], list[str], dict[tuple[str, str], Cell]]:
    get_url, partners = _bind_directions(comparison, examples)[0], comparison.forward.partners
    cells = {
        pair: build_count_cell(pair_count, get_url(function=pair[0], partner_function=pair[1]))
        for pair, pair_count in partners.items()
    }
    source_functions, target_functions = ({pair[side] for pair in cells} for side in (0, 1))
    rows = [function for function in comparison.functions if function in source_functions]
    columns = [
        name for name in map(comparison.get_target_function, comparison.functions) if name in target_functions
    ]
    return rows, columns, cells


def _describe_aligned_pronouns(comparison: LanguageComparison) -> str:
    return (
        f"Of {comparison.forward.count():,} {comparison.source.upper()} pronouns, the "
        f"{comparison.forward.partners.total():,} that are labelled and aligned to a labelled pronoun."
    )


def build_matrix_table(comparison: LanguageComparison, examples: ExampleUrlBuilder) -> Table:
    rows, columns, cells = _build_matrix(comparison, examples)
    return Table(
        "Functions of aligned pronouns",
        [f"{comparison.source.upper()} (rows), {comparison.target.upper()}", *columns],
        [
            [build_text_cell(row), *(cells.get((row, column), build_count_cell(0)) for column in columns)]
            for row in rows
        ],
        f"{_describe_aligned_pronouns(comparison)} Unequal functions are also a deletion and an insertion.",
    )


def build_matrix_chart(comparison: LanguageComparison, examples: ExampleUrlBuilder) -> Chart | None:
    rows, columns, cells = _build_matrix(comparison, examples)
    partners = comparison.forward.partners
    totals = {row: sum(partners[row, column] for column in columns) for row in rows}
    marks = {
        pair: ChartMark(" → ".join(pair), partners[pair] / totals[pair[0]], cell.text, cell.url)
        for pair, cell in cells.items()
    }
    note = f"Rows are {comparison.source.upper()}, columns {comparison.target.upper()}."
    note += f" Shaded by share of the row. {_describe_aligned_pronouns(comparison)}"
    return build_heat_map("Functions of aligned pronouns", rows, columns, marks, note=note) if marks else None


def _group_renderings(comparison: LanguageComparison) -> dict[str, dict[str, Counter[str]]]:
    """Return the count of each function by form and rendering, most frequent first."""
    counts_by_form: dict[str, dict[str, Counter[str]]] = {form: {} for form in comparison.forms}
    for (form, function, rendering), pronoun_count in comparison.renderings.items():
        counts_by_form[form].setdefault(rendering, Counter())[function] = pronoun_count
    return {
        form: dict(sorted(renderings.items(), key=lambda item: (-item[1].total(), item[0])))
        for form, renderings in counts_by_form.items()
    }


def build_distribution_table(
    comparison: LanguageComparison, forms: Sequence[str], examples: ExampleUrlBuilder
) -> Table:
    selected_renderings = {
        form: renderings for form, renderings in _group_renderings(comparison).items() if form in forms
    }
    functions = sort_by_frequency(
        function_counts
        for renderings in selected_renderings.values()
        for function_counts in renderings.values()
    )
    rows = []
    for form, renderings in selected_renderings.items():
        total = sum(function_counts.total() for function_counts in renderings.values())
        for rendering, counts in renderings.items():
            get_url = partial(_bind_directions(comparison, examples)[0], form=form, rendering=rendering)
            total_cells = [
                build_count_cell(counts.total(), get_url()),
                build_count_cell(total),
                build_percent_cell(counts.total() / total),
            ]
            by_function = [build_count_cell(counts[name], get_url(function=name)) for name in functions]
            rows.append([build_text_cell(form), build_text_cell(rendering), *total_cells, *by_function])
    title = f"Translations of “{forms[0]}”" if len(forms) == 1 else "Translations of each pronoun"
    headers = [comparison.source.upper(), comparison.target.upper(), "Count", "Of", "Share", *functions]
    return Table(title, headers, rows, NO_LINK_NOTE)


def build_distribution_chart(
    comparison: LanguageComparison, form: str, examples: ExampleUrlBuilder
) -> Chart | None:
    get_url = partial(_bind_directions(comparison, examples)[0], form=form)
    renderings = _group_renderings(comparison).get(form, {})
    most_frequent = list(renderings.items())[:MAX_CHARTED_RENDERINGS]
    rows = {
        name: [ChartMark("", counts.total(), f"{counts.total():,}", get_url(rendering=name))]
        for name, counts in most_frequent
    }
    shown_count = sum(counts.total() for _, counts in most_frequent)
    note = f"{shown_count:,} of its {sum(counts.total() for counts in renderings.values()):,} occurrences."
    return build_bar_chart(f"Commonest translations of “{form}”", rows, note=note) if rows else None


def build_text_table(
    comparison: LanguageComparison, parallels: Sequence[AnnotationPair], examples: ExampleUrlBuilder
) -> Table:
    columns = _build_outcome_columns(comparison, "")
    rows = []
    for parallel in parallels:
        text_comparison = LanguageComparison(
            comparison.scope, comparison.source, comparison.target, [parallel]
        )
        text_examples = partial(examples, text=parallel.source.text)
        cells = [
            _count_outcome(text_comparison, text_examples, column)
            if text_comparison.compared
            else build_decimal_cell(None)
            for column in columns
        ]
        url = reverse("reader", args=[work.document_id for work in parallel])
        basis_labels = [
            work.basis + ", partial" * work.is_partial
            if work.is_counted
            else comparison.scope.get_exclusion(work).reason
            for work in parallel
        ]
        name = build_text_cell(parallel.source.text, url, NOT_ALIGNED * bool(text_comparison.unaligned))
        rows.append([name, *map(build_text_cell, basis_labels), *cells])
    basis_headers = [f"{language.upper()} based on" for language in (comparison.source, comparison.target)]
    headers = ["Text", *basis_headers, *(column.header for column in columns)]
    return Table("Texts", headers, rows, "A text's name opens it in the parallel reader.")
