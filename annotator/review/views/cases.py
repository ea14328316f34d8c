"""The page that lists the cases that a metric counts."""

from typing import NamedTuple

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse

from annotator.jobs.cache_warming import defer_to_job_if_large
from annotator.review.forms import CaseSelectorForm
from annotator.review.selectors.scope import AgreementScope, DocumentTally
from annotator.review.views.dashboard import build_page_context, build_scope_form
from annotator.site.paging import get_page
from corpus.agreement import cells, tally
from corpus.agreement.cases import COUNTED, DISAGREE, WITH_GAPS, AgreementCase, CaseSelector
from corpus.agreement.comparison import AnnotationComparison
from corpus.agreement.judgements import AnnotatorJudgements
from corpus.errors import InputError
from corpus.excerpt import ExcerptPiece, build_excerpt
from corpus.span import Span

CASE_PAGE_SIZE = 20
MAX_CHAIN_MEMBERS = 12

_TOPIC_LABELS = {
    tally.LINKS: "Antecedents",
    tally.PRONOUNS: "Pronouns",
    tally.MENTIONS: "Mentions",
    tally.CHAINS: "Chains",
}
_OUTCOME_LABELS = {reason: f"left out, {text}" for reason, text in cells.EXCLUSION_REASONS.items()} | {
    COUNTED: "all cases",
    DISAGREE: "disagreements",
    WITH_GAPS: "labelled by at least two",
    tally.EXACT: "exact matches",
    tally.PARTIAL: "partial matches",
    tally.SAME_ENTITY: "other mentions of one entity",
    tally.BOTH: "marked by both",
    tally.FIRST_ONLY: "marked only by the first",
    tally.SECOND_ONLY: "marked only by the second",
    tally.OTHER_CHAIN: "mentions whose chains differ",
}


class AnnotatorChoice(NamedTuple):
    annotator: str
    url: str
    finished: bool
    # Each value, and whether it belongs to the selected attribute.
    values: list[tuple[str, bool]]
    refers_to: list[str]


class CaseRow(NamedTuple):
    document: str
    language: str
    sentence: list[ExcerptPiece]
    choices: list[AnnotatorChoice]
    adjudication_url: str


def list_cases(request: HttpRequest, project_id: int | None = None) -> HttpResponse:
    project, form = build_scope_form(request, project_id)
    selector_form = CaseSelectorForm(request.GET)
    if not (form.is_valid() and selector_form.is_valid()):
        raise BadRequest
    try:
        selector = selector_form.build_selector()
    except InputError as error:
        raise BadRequest from error
    scope = form.build_scope()
    if progress_page := defer_to_job_if_large(request, scope.cache_miss):
        return progress_page
    # The stored counts say where the cases are, so only the documents of this page are read.
    counts = [(entry, selector.count_cases(entry.tally)) for entry in scope.entries]
    page = get_page(request, range(sum(case_count for _, case_count in counts)), CASE_PAGE_SIZE)
    start, stop = (page.number - 1) * CASE_PAGE_SIZE, page.number * CASE_PAGE_SIZE
    case_rows = []
    for entry, case_count in counts:
        if case_count and start < case_count and stop > 0:
            comparison = entry.document.load_comparison(entry.tally.annotators)
            cases = selector.find_cases(comparison)[max(start, 0) : stop]
            case_rows += [_build_case_row(scope, case, entry, comparison, selector) for case in cases]
        start, stop = start - case_count, stop - case_count
    context = build_page_context(project) | {
        "title": _build_title(scope, selector),
        "cases": case_rows,
        "page": page,
    }
    context["back"] = QueryDict(request.GET.get("back", "")).urlencode()
    return render(request, "review/cases.html", context)


def _build_title(scope: AgreementScope, selector: CaseSelector) -> str:
    subject = _TOPIC_LABELS.get(selector.topic) or scope.get_attribute_label(selector.attribute)
    if selector.first:
        return f"{subject}: “{selector.first}” beside “{selector.second}”"
    value = selector.category or selector.form
    return f"{subject}: {_OUTCOME_LABELS.get(selector.outcome, '')}{f' for “{value}”' if value else ''}"


def _build_case_row(
    scope: AgreementScope,
    case: AgreementCase,
    entry: DocumentTally,
    comparison: AnnotationComparison,
    selector: CaseSelector,
) -> CaseRow:
    token_query = f"?token={case.span[0][0]}"
    choices = [
        AnnotatorChoice(
            name,
            reverse("annotation", args=[entry.document.annotations[name].annotation_id]) + token_query,
            entry.document.annotations[name].is_whole,
            _describe_values(scope, comparison.sides[name], case.span, selector.attribute),
            [
                comparison.tokens.text(span)
                for span in _find_referents(comparison.sides[name], case.span, selector)
            ],
        )
        for name in case.annotators
    ]
    return CaseRow(
        entry.document.label,
        comparison.documents[0].language,
        build_excerpt(comparison.tokens, case.span, sentences_before=1),
        choices,
        reverse("adjudicate", args=[entry.document.id]) + token_query,
    )


def _describe_values(
    scope: AgreementScope, side: AnnotatorJudgements, span: Span, attribute: str
) -> list[tuple[str, bool]]:
    judgement = side.pronouns.get(span)
    if judgement is None:
        is_marked = any(mention.span == span for mention in side.document.mentions)
        return [("marked, but not as a pronoun" if is_marked else "not marked", False)]
    if not judgement.is_visited:
        return [("not visited yet", False)]
    values = []
    for name, cell in judgement.cells.items():
        origin, _, value = cell.partition(":")
        if value:
            values.append((value if origin == "manual" else f"{value} ({origin})", name == attribute))
        elif name == attribute:
            values.append((f"{scope.get_attribute_label(name)} unlabelled", True))
    return values


def _find_referents(side: AnnotatorJudgements, span: Span, selector: CaseSelector) -> list[Span]:
    if selector.topic == tally.CHAINS:
        chain = side.chain_indexes.get(span)
        return sorted(member for member, chain_index in side.chain_indexes.items() if chain_index == chain)[
            :MAX_CHAIN_MEMBERS
        ]
    return sorted(side.pronouns[span].antecedents) if span in side.pronouns else []
