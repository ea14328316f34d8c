"""The tables of the agreement dashboard."""

from collections.abc import Iterable, Mapping

from django.template.defaultfilters import pluralize

from annotator.review.presenters.links import CaseLinks
from annotator.review.selectors.exclusions import AnnotationExclusion
from annotator.review.selectors.scope import AgreementScope, DocumentTally
from annotator.site.tables import (
    Cell,
    Table,
    build_count_cell,
    build_decimal_cell,
    build_list_cell,
    build_percent_cell,
    build_text_cell,
)
from corpus.adjudication.items import GOLD
from corpus.agreement import cells, tally
from corpus.agreement.cases import COUNTED, DISAGREE, WITH_GAPS
from corpus.agreement.report import Kappa, Report, compute_metrics
from corpus.agreement.tally import Tally

_KAPPA_HEADERS = ["Pronouns", "Disagree", "Observed", "Kappa", "95% from", "95% to", "Accepted", "Left out"]
_ACCEPTED_NOTE = "Accepted is the share of these pronouns whose value everyone took from a suggestion."
_CHAIN_METRICS = {"muc": "MUC", "b_cubed": "B-cubed", "ceaf_e": "CEAF-e", "lea": "LEA"}


def build_kappa_table(scope: AgreementScope, report: Report, links: CaseLinks, threshold: float) -> Table:
    measure = "Fleiss' kappa" if len(report.annotators) > 2 else "Cohen's kappa"
    rows = [
        [
            build_text_cell(scope.get_attribute_label(name)),
            *_build_kappa_cells(metrics, links, threshold, attribute=name),
        ]
        for name, metrics in report.attributes.items()
    ]
    return Table(f"{measure} by attribute", ["Attribute", *_KAPPA_HEADERS], rows, _ACCEPTED_NOTE)


def build_unaided_table(scope: AgreementScope, report: Report, links: CaseLinks, threshold: float) -> Table:
    rows = [
        [
            build_text_cell(scope.get_attribute_label(name)),
            *_build_kappa_cells(
                metrics.without_accepted, links, threshold, attribute=name, without_accepted=True
            ),
        ]
        for name, metrics in report.attributes.items()
        if metrics.without_accepted.n != metrics.n
    ]
    note = (
        "Leaves out the values that everyone merely accepted from the pipeline. Other attributes have none."
    )
    return Table("Without accepted suggestions", ["Attribute", *_KAPPA_HEADERS], rows, note)


def build_alpha_table(scope: AgreementScope, report: Report, links: CaseLinks) -> Table:
    rows = []
    for name, metrics in report.attributes.items() if len(report.annotators) > 2 else ():
        result, url = metrics.krippendorff, links(attribute=name, outcome=WITH_GAPS)
        value = (
            build_text_cell("undefined") if result.alpha is None else build_decimal_cell(result.alpha, url)
        )
        rows.append(
            [
                build_text_cell(scope.get_attribute_label(name)),
                build_count_cell(result.n, url),
                value,
                *_build_interval_cells(result.interval, url),
            ]
        )
    note = "Counts every pronoun that at least two annotators labelled."
    return Table("Krippendorff's alpha", ["Attribute", "Pronouns", "Alpha", "95% from", "95% to"], rows, note)


def build_antecedent_table(report: Report, links: CaseLinks) -> Table:
    result = report.antecedent
    counts_by_outcome = {
        COUNTED: result.n,
        tally.EXACT: result.exact,
        tally.PARTIAL: result.partial,
        DISAGREE: result.disagree,
        tally.SAME_ENTITY: result.same_entity,
    }
    row = [
        build_count_cell(case_count, links(topic=tally.LINKS, outcome=outcome))
        for outcome, case_count in counts_by_outcome.items()
    ]
    headers = ["Pronouns", "Exact", "Partial", "Disagree", "Of those, one entity", "Left out"]
    note = "Summed over all pairs of annotators." if len(report.annotators) > 2 else ""
    rows = (
        [[*row, _build_exclusion_cell(result.left_out, links, topic=tally.LINKS)]]
        if result.n or result.left_out
        else []
    )
    return Table("Antecedents", headers, rows, note)


def build_markable_table(report: Report, links: CaseLinks) -> Table:
    first, second = report.annotators if len(report.annotators) == 2 else ("the first", "the second")
    rows = []
    for topic, result in report.markables.items():
        counts_by_outcome = {
            tally.BOTH: result.both,
            tally.FIRST_ONLY: result.first_only,
            tally.SECOND_ONLY: result.second_only,
        }
        url = links(topic=topic, outcome=DISAGREE)
        rows.append(
            [
                build_text_cell("Pronouns" if topic == tally.PRONOUNS else "All mentions"),
                *(
                    build_count_cell(case_count, links(topic=topic, outcome=outcome))
                    for outcome, case_count in counts_by_outcome.items()
                ),
                *(build_decimal_cell(value, url) for value in (result.precision, result.recall, result.f1)),
                _build_exclusion_cell(result.left_out, links, topic=topic),
            ]
        )
    headers = [
        "Marked as",
        "By both",
        f"Only {first}",
        f"Only {second}",
        "Precision",
        "Recall",
        "F1",
        "Left out",
    ]
    note = f"Of each pair, {first} is the key."
    return Table("What is a markable", headers, rows, note)


def build_chain_table(report: Report, links: CaseLinks) -> Table:
    url = links(topic=tally.CHAINS, outcome=tally.OTHER_CHAIN)
    left_out = _build_exclusion_cell(report.chains_left_out, links, topic=tally.CHAINS)
    rows = [
        [
            build_text_cell(label),
            *(build_decimal_cell(value, url) for value in (score.precision, score.recall, score.f1)),
            build_count_cell(score.key_count),
            build_count_cell(score.response_count),
            left_out,
        ]
        for metric, label in _CHAIN_METRICS.items()
        if (score := report.chains.get(metric)) and (score.f1 is not None or report.chains_left_out)
    ]
    if rows:
        rows.append(
            [
                build_text_cell("CoNLL mean"),
                Cell(),
                Cell(),
                build_decimal_cell(report.conll, url),
                Cell(),
                Cell(),
                left_out,
            ]
        )
    headers = ["Metric", "Precision", "Recall", "F1", "In the key", "In the response", "Mentions left out"]
    note = "The denominators are links for MUC, chains for CEAF-e, and otherwise mentions."
    return Table("Chains", headers, rows, note)


def build_exclusion_table(exclusions: Iterable[AnnotationExclusion]) -> Table:
    rows = [list(map(build_text_cell, exclusion)) for exclusion in exclusions]
    return Table("Annotations left out", ["Document", "Annotator", "Reason"], rows)


def build_document_table(
    scope: AgreementScope, entries: Iterable[DocumentTally], links: CaseLinks, threshold: float
) -> Table:
    rows: list[list[Cell]] = []
    for entry in entries:
        unfinished = ", ".join(entry.unfinished_annotators)
        first_cell = build_text_cell(entry.document.label, warning="unfinished" if unfinished else "")
        document_rows = _build_summary_rows(
            scope, first_cell, [entry.tally], links.filter_document(entry.document.id), threshold
        )
        rows += [
            [*row, Cell(unfinished, "" if index else unfinished)] for index, row in enumerate(document_rows)
        ]
    note = "Cohen's kappa where a document has two annotators, Fleiss' where it has more."
    return Table("By document", ["Document", "Attribute", *_KAPPA_HEADERS, "Not finished by"], rows, note)


def build_gold_table(scope: AgreementScope, links: CaseLinks, threshold: float) -> Table:
    rows: list[list[Cell]] = []
    for name, entries in scope.compare_with_gold().items():
        coverage = f"{len(entries):,} document{pluralize(len(entries))}"
        if partial_count := sum(bool(entry.unfinished_annotators) for entry in entries):
            coverage += f", {partial_count:,} unfinished"
        tallies = [entry.tally for entry in entries]
        rows += _build_summary_rows(
            scope,
            Cell(name, f"{name} ({coverage})"),
            tallies,
            links.filter_annotators([GOLD, name]),
            threshold,
        )
    note = "Gold that was merged from an annotator's own work favours that annotator."
    return Table("Each annotator against gold", ["Annotator", "Attribute", *_KAPPA_HEADERS], rows, note)


def _build_summary_rows(
    scope: AgreementScope, first_cell: Cell, tallies: list[Tally], links: CaseLinks, threshold: float
) -> list[list[Cell]]:
    """Return a row for each attribute and one for antecedents. `tallies` must have the same annotators."""
    summary = compute_metrics(tallies, tallies[0].annotators)
    rows = [
        [
            build_text_cell(scope.get_attribute_label(name)),
            *_build_kappa_cells(metrics, links, threshold, attribute=name),
        ]
        for name, metrics in summary.attributes.items()
    ]
    result = summary.antecedent
    if result.n or result.left_out:
        counted_url, disagreement_url = links(topic=tally.LINKS), links(topic=tally.LINKS, outcome=DISAGREE)
        observed = build_percent_cell(
            (result.n - result.disagree) / result.n if result.n else None, counted_url
        )
        left_out = _build_exclusion_cell(result.left_out, links, topic=tally.LINKS)
        count_cells = [
            build_count_cell(result.n, counted_url),
            build_count_cell(result.disagree, disagreement_url),
            observed,
        ]
        rows.append([build_text_cell("Antecedent"), *count_cells, *[build_decimal_cell(None)] * 4, left_out])
    # A spreadsheet needs the name in every row, and a reader only in the first.
    return [[Cell(first_cell.value) if index else first_cell, *row] for index, row in enumerate(rows)]


def _build_kappa_cells(
    result: Kappa, links: CaseLinks, threshold: float, **selector: str | bool
) -> list[Cell]:
    counted_url, disagreement_url = links(**selector), links(**selector, outcome=DISAGREE)
    cases_url = disagreement_url if result.disagree else counted_url
    if result.kappa is None:
        value = Cell(text="undefined", warning=result.undefined or "")
    else:
        threshold_warning = f"below {threshold:g}" if result.kappa < threshold else ""
        value = build_decimal_cell(
            result.kappa, cases_url, warning="too few to judge" if result.too_few else threshold_warning
        )
    return [
        build_count_cell(result.n, counted_url),
        build_count_cell(result.disagree, disagreement_url),
        build_percent_cell(result.observed, counted_url),
        value,
        *_build_interval_cells(result.interval, cases_url),
        build_percent_cell(
            result.accepted_share,
            links(**selector | {"without_accepted": True}, outcome=cells.ACCEPTED) if result.accepted else "",
        ),
        _build_exclusion_cell(result.left_out, links, **selector),
    ]


def _build_interval_cells(interval: tuple[float, float] | None, url: str) -> list[Cell]:
    return [build_decimal_cell(end, url) for end in interval or (None, None)]


def _build_exclusion_cell(reasons: Mapping[str, int], links: CaseLinks, **selector: str | bool) -> Cell:
    return build_list_cell(
        [
            build_text_cell(
                f"{case_count:,} {cells.EXCLUSION_REASONS[reason]}", links(**selector, outcome=reason)
            )
            for reason, case_count in reasons.items()
        ]
    )
