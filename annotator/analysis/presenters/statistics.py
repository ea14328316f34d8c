"""The tables and charts of the statistics."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from annotator.analysis.presenters.links import ExampleUrlBuilder
from annotator.analysis.selectors.basis import describe_counts
from annotator.analysis.selectors.scope import SelectedAnnotation
from annotator.analysis.selectors.statistics import PairedTests, Statistics
from annotator.site.charts import Chart, ChartMark, build_bar_chart
from annotator.site.tables import (
    Cell,
    Table,
    build_count_cell,
    build_decimal_cell,
    build_percent_cell,
    build_text_cell,
)
from corpus.analysis.index import UNLABELLED
from corpus.analysis.statistics import ALL_PRONOUNS, PronounCounts

# A label, and the minimum and maximum distance in sentences.
DISTANCE_BINS: list[tuple[str, int | None, int | None]] = [
    ("Same sentence", 0, 0),
    *((f"{distance} back", distance, distance) for distance in range(1, 5)),
    ("5 or more back", 5, None),
    ("A later sentence", None, -1),
]


class StatisticsColumn(NamedTuple):
    name: str
    counts: PronounCounts
    examples: ExampleUrlBuilder


class Breakdown(NamedTuple):
    """Pronouns by function or by form class. `field` is the matching field of the search form."""

    title: str
    field: str
    categories: list[str]

    def get_category_counts(self, counts: PronounCounts) -> Counter[str]:
        return counts.functions if self.field == "function" else counts.form_classes

    def get_counts_with_urls(self, column: StatisticsColumn) -> list[tuple[int, str]]:
        """Return the count and the examples URL of each category, and then of all pronouns."""
        category_counts = [
            (self.get_category_counts(column.counts)[name], column.examples(**{self.field: name}))
            for name in self.categories
        ]
        return [*category_counts, (column.counts.pronoun_count, column.examples())]


def build_breakdowns(statistics: Statistics) -> tuple[Breakdown, Breakdown]:
    return (
        Breakdown("Function", "function", statistics.functions),
        Breakdown("Form class", "form_class", statistics.form_classes),
    )


def build_language_columns(statistics: Statistics, examples: ExampleUrlBuilder) -> list[StatisticsColumn]:
    """Return one column for each language. One that nobody has annotated has no values."""
    present_languages = {work.language for work in statistics.scope.filtered_default_works}
    return [
        StatisticsColumn(
            code.upper(), statistics.languages.get(code, PronounCounts([])), partial(examples, language=code)
        )
        for code in statistics.scope.languages
        if code in present_languages
    ]


def build_genre_columns(statistics: Statistics, examples: ExampleUrlBuilder) -> list[StatisticsColumn]:
    return [
        StatisticsColumn(
            f"{genre} {language.upper()}", counts, partial(examples, language=language, genre=genre)
        )
        for (genre, language), counts in statistics.genres.items()
    ]


def _build_count_cell(counts: PronounCounts, pronoun_count: int, url: str = "") -> Cell:
    """Return an empty cell if no token was counted, since 0 would look like a result."""
    return build_count_cell(pronoun_count, url) if counts.token_count else build_decimal_cell(None)


def _build_rate_mark(name: str, counts: PronounCounts, pronoun_count: int, url: str) -> ChartMark:
    rate = counts.compute_rate(pronoun_count)
    return ChartMark(name, None, "no value") if rate is None else ChartMark(name, rate, f"{rate:.1f}", url)


def build_count_table(breakdown: Breakdown, columns: list[StatisticsColumn], grouping: str) -> Table:
    rows = [[build_text_cell(name)] for name in [*breakdown.categories, "All pronouns", "Tokens"]]
    for column in columns:
        for row, (pronoun_count, url) in zip(rows, breakdown.get_counts_with_urls(column), strict=False):
            row += [
                _build_count_cell(column.counts, pronoun_count, url),
                build_decimal_cell(column.counts.compute_rate(pronoun_count), decimal_places=2),
            ]
        rows[-1] += [_build_count_cell(column.counts, column.counts.token_count), Cell()]
    headers = [header for column in columns for header in (column.name, f"{column.name} per 1,000")]
    note = "Unlabelled pronouns include those with a suggestion that nobody has confirmed."
    title = f"Pronouns by {breakdown.title.lower()} and {grouping}"
    return Table(title, [breakdown.title, *headers], rows, note if UNLABELLED in breakdown.categories else "")


def build_count_chart(breakdown: Breakdown, columns: list[StatisticsColumn], grouping: str) -> Chart:
    rows: dict[str, list[ChartMark]] = {name: [] for name in breakdown.categories}
    for column in columns:
        for marks, (pronoun_count, url) in zip(
            rows.values(), breakdown.get_counts_with_urls(column), strict=False
        ):
            marks.append(_build_rate_mark(column.name, column.counts, pronoun_count, url))
    token_counts = {column.name: column.counts.token_count for column in columns if column.counts.token_count}
    note = f"Tokens: {describe_counts(token_counts)}."
    return build_bar_chart(f"{breakdown.title} by {grouping}, per 1,000 tokens", rows, note=note)


def _build_document_column(
    statistics: Statistics, work: SelectedAnnotation, examples: ExampleUrlBuilder
) -> StatisticsColumn:
    document_examples = partial(examples, text=work.text, language=work.language)
    return StatisticsColumn(work.language.upper(), statistics.get_document_counts(work), document_examples)


def build_document_table(
    breakdown: Breakdown,
    statistics: Statistics,
    works: Sequence[SelectedAnnotation],
    examples: ExampleUrlBuilder,
    *,
    per_thousand: bool,
) -> Table:
    rows = []
    for work in works:
        column = _build_document_column(statistics, work, examples)
        cells = [
            build_decimal_cell(column.counts.compute_rate(pronoun_count), url, decimal_places=1)
            if per_thousand
            else _build_count_cell(column.counts, pronoun_count, url)
            for pronoun_count, url in breakdown.get_counts_with_urls(column)
        ]
        token_count = statistics.indexes[work].token_count
        partial_label = (
            f", partial: {column.counts.token_count:,} of {token_count:,} tokens" * work.is_partial
        )
        basis = build_text_cell(work.basis + partial_label)
        rows.append(
            [
                build_text_cell(work.title, work.url),
                basis,
                build_count_cell(column.counts.token_count),
                *cells,
            ]
        )
    title = f"{breakdown.title} by document" + ", per 1,000 tokens" * per_thousand
    return Table(title, ["Document", "Based on", "Tokens", *breakdown.categories, "All"], rows)


def build_document_chart(
    statistics: Statistics, works: Sequence[SelectedAnnotation], examples: ExampleUrlBuilder
) -> Chart:
    rows: dict[str, list[ChartMark]] = {}
    for work in works:
        name, counts, document_examples = _build_document_column(statistics, work, examples)
        mark = _build_rate_mark(name, counts, counts.pronoun_count, document_examples())
        text = f"{mark.text} in {counts.token_count:,}" if counts.token_count else mark.text
        rows.setdefault(work.text, []).append(mark._replace(text=text, tentative=work.is_partial))
    note = "Each rate is followed by its number of tokens. A hollow bar is partial work."
    return build_bar_chart("Pronouns by document, per 1,000 tokens", rows, note=note)


def _describe_linked_pronouns(columns: list[StatisticsColumn]) -> str:
    fractions = (
        f"{name} {counts.distances.total():,} of {counts.pronoun_count:,}"
        for name, counts, _ in columns
        if counts.token_count
    )
    return f"Of the pronouns with an antecedent: {'; '.join(fractions)}."


def build_distance_table(columns: list[StatisticsColumn]) -> Table:
    columns = [column for column in columns if column.counts.distances]
    names = [name for name, _, _ in DISTANCE_BINS]
    rows = [[build_text_cell(name)] for name in [*names, "Across sentences", "Mean", "Median"]]
    for _, counts, examples in columns:
        for row, (_, min_distance, max_distance) in zip(rows, DISTANCE_BINS, strict=False):
            pronoun_count = counts.count_at_distance(min_distance, max_distance)
            url = examples(min_distance=min_distance, max_distance=max_distance)
            row += [
                build_count_cell(pronoun_count, url),
                build_percent_cell(counts.compute_linked_fraction(pronoun_count)),
            ]
        cross_sentence_count = counts.distances.total() - counts.distances[0]
        rows[-3] += [
            build_count_cell(cross_sentence_count, examples(across_sentences="on")),
            build_percent_cell(counts.compute_linked_fraction(cross_sentence_count)),
        ]
        rows[-2] += [build_decimal_cell(counts.mean_distance, decimal_places=2), Cell()]
        rows[-1] += [build_decimal_cell(counts.median_distance, decimal_places=1), Cell()]
    headers = [header for column in columns for header in (column.name, f"{column.name} share")]
    note = f"{_describe_linked_pronouns(columns)} A split reference counts once, by its nearest part."
    return Table(
        "Sentences from pronoun to antecedent", ["Antecedent", *headers], rows if columns else [], note
    )


def build_distance_chart(columns: list[StatisticsColumn]) -> Chart | None:
    rows = {
        name: [
            ChartMark(
                column.name,
                fraction,
                f"{fraction:.1%}",
                column.examples(min_distance=min_distance, max_distance=max_distance),
            )
            for column in columns
            if (
                fraction := column.counts.compute_linked_fraction(
                    column.counts.count_at_distance(min_distance, max_distance)
                )
            )
            is not None
        ]
        for name, min_distance, max_distance in DISTANCE_BINS
    }
    note = _describe_linked_pronouns(columns)
    return build_bar_chart("Where the antecedent is", rows, note=note) if any(rows.values()) else None


def _build_p_value_cell(value: float | None) -> Cell:
    return Cell(value, "< 0.001") if value is not None and value < 0.001 else build_decimal_cell(value)


def describe_paired_texts(paired: PairedTests) -> str:
    excluded = (
        f" Texts left out: {describe_counts(paired.excluded_counts)}." if paired.excluded_counts else ""
    )
    return f"Texts tested: {paired.text_count:,}.{excluded}"


def _get_examples_url(examples: ExampleUrlBuilder, language: str, function: str) -> str:
    """Return "" for a sum of several functions, which the concordance cannot search for."""
    if " + " in function:
        return ""
    return examples(language=language, function="" if function == ALL_PRONOUNS else function)


def build_paired_test_table(
    paired: PairedTests, first: str, second: str, examples: ExampleUrlBuilder, *, per_thousand: bool = False
) -> Table:
    rows = []
    for test in paired.tests:
        second_function = test.second_function or test.function
        rows.append(
            [
                build_text_cell(
                    " / ".join(filter(None, (test.function, test.second_function))), warning=test.reason
                ),
                build_decimal_cell(
                    test.first_mean, _get_examples_url(examples, first, test.function), decimal_places=1
                ),
                build_decimal_cell(
                    test.second_mean, _get_examples_url(examples, second, second_function), decimal_places=1
                ),
                build_decimal_cell(test.t, decimal_places=2),
                build_count_cell(test.n - 1),
                _build_p_value_cell(test.p),
                _build_p_value_cell(test.p_holm),
                build_decimal_cell(test.effect, decimal_places=2),
            ]
        )
    first_label, second_label = first.upper(), second.upper()
    note = f"Two-sided. The effect size is Cohen's dz. {describe_paired_texts(paired)}"
    measure = "rates per 1,000 tokens" if per_thousand else "counts"
    title = f"Paired t-tests of {first_label} minus {second_label}, on {measure}"
    return Table(
        title,
        ["Function", f"Mean {first_label}", f"Mean {second_label}", "t", "df", "p", "Holm's p", "dz"],
        rows,
        note,
    )


def build_paired_test_chart(paired: PairedTests, first: str, second: str) -> Chart | None:
    rows = {
        test.function: [
            ChartMark(
                "dz",
                test.effect,
                build_decimal_cell(test.effect, decimal_places=2).text,
                tentative=test.p >= 0.05,
            )
        ]
        for test in paired.tests
        if test.p is not None
    }
    note = (
        f"To the left, {second.upper()} has more. A hollow bar has p ≥ 0.05. {describe_paired_texts(paired)}"
    )
    return (
        build_bar_chart(f"Effect sizes, {first.upper()} minus {second.upper()}", rows, note=note)
        if rows
        else None
    )
