"""A frozen suite's metrics, and the sentences behind them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator.accounts.access import get_authenticated_user
from annotator.jobs.cache_warming import defer_to_job_if_large
from annotator.site.downloads import Exhibit, download_exhibit
from annotator.site.paging import get_page
from annotator.translation.access import get_managed_suite_or_404, get_suite_tasks
from annotator.translation.models import Case, JudgingTask, Suite
from annotator.translation.presenters.comparison import (
    build_category_heat_map,
    build_csv_table,
    build_interval_chart,
    build_metrics_table,
    build_summary_table,
    build_test_table,
)
from annotator.translation.presenters.selection import build_result_tables
from annotator.translation.selectors import selection
from annotator.translation.selectors.basis import describe_suite
from annotator.translation.selectors.comparison import (
    ALL_CATEGORIES,
    CATEGORY_LABELS,
    SystemComparison,
    get_item_verdicts,
)
from annotator.translation.selectors.queues import decode_display
from annotator.translation.selectors.suites import decode_item, decode_text
from annotator.translation.selectors.verdicts import Verdict
from annotator.translation.services.evaluation import (
    get_or_create_outcomes,
    get_outcome_cache_miss,
    get_suite_systems,
)
from annotator.translation.services.suites import SuiteDeletedError, set_task_open
from annotator.translation.views.suites import get_suite_context
from corpus.translation.display import build_highlighted_display
from corpus.translation.selection import SelectionResult


def _get_frozen_suite_or_404(request: HttpRequest, suite_id: int, task: str = JudgingTask.JUDGING) -> Suite:
    suite = get_managed_suite_or_404(get_authenticated_user(request), suite_id)
    if task not in get_suite_tasks(suite):
        raise Http404
    return suite


def comparison_page(request: HttpRequest, suite_id: int) -> HttpResponseBase:
    suite = _get_frozen_suite_or_404(request, suite_id)
    if progress_page := defer_to_job_if_large(request, get_outcome_cache_miss(suite)):
        return progress_page
    comparison = SystemComparison(suite)
    category = (
        name
        if (name := request.GET.get("category", ALL_CATEGORIES)) in comparison.categories
        else ALL_CATEGORIES
    )
    judged = request.GET.get("score") == "judged"
    exhibits: dict[str, Callable[[], Exhibit]] = {
        "matches": lambda: build_summary_table(comparison, judged=judged),
        "grid": lambda: build_category_heat_map(comparison, judged=judged),
        "intervals": lambda: build_interval_chart(comparison, category, judged=judged),
        "tests": lambda: build_test_table(comparison, category, judged=judged),
    }
    if "download" in request.GET:
        return _download_comparison(request.GET["download"], comparison, exhibits, category, judged=judged)
    waiting = {
        row.case: row.is_tied
        for rows in comparison.cells.values()
        for row in rows
        if row.verdict == Verdict.WAITING
    }
    names = set(get_suite_systems(suite).values_list("name", flat=True))
    context = {
        "exhibits": {name: build_exhibit() for name, build_exhibit in exhibits.items()}
        if comparison.systems
        else None,
        "judged": judged,
        "categories": [(name, CATEGORY_LABELS[name], name == category) for name in comparison.categories],
        "task": JudgingTask.JUDGING,
        "waiting": len(waiting),
        "tie_count": sum(waiting.values()),
        "basis": comparison.describe_basis(judged=judged),
        "partial": sorted(
            name
            for name in names
            if len(comparison.cells.get((name, ALL_CATEGORIES), ())) < comparison.item_counts[ALL_CATEGORIES]
        ),
        "out_of_date": get_or_create_outcomes(suite).filter(case=None).count(),
    }
    return render(request, "translation/comparison.html", get_suite_context(suite, "comparison") | context)


def _download_comparison(
    requested_name: str,
    comparison: SystemComparison,
    exhibits: dict[str, Callable[[], Exhibit]],
    category: str,
    *,
    judged: bool,
) -> HttpResponseBase:
    """The file's name says which score and category it holds."""
    name, _, extension = requested_name.rpartition(".")
    if name == "figures":
        return download_exhibit(
            requested_name,
            {name: partial(build_metrics_table, comparison)},
            comparison.describe_basis(judged=True),
        )
    if name not in exhibits:
        raise Http404
    build_exhibit = exhibits[name]
    if (name, extension) == ("matches", "csv"):
        build_exhibit = partial(build_csv_table, comparison, judged=judged)
    category = category if name in ("intervals", "tests") else ALL_CATEGORIES
    stem = "-".join(filter(None, [name, "judged" if judged else "", category]))
    return download_exhibit(
        f"{stem}.{extension}", {stem: build_exhibit}, comparison.describe_basis(category, judged=judged)
    )


def sentences_page(request: HttpRequest, suite_id: int) -> HttpResponse:
    suite = _get_frozen_suite_or_404(request, suite_id)
    if progress_page := defer_to_job_if_large(request, get_outcome_cache_miss(suite)):
        return progress_page
    system, category, compared_system = (
        request.GET.get(name, "") for name in ("system", "category", "beats")
    )
    all_outcomes, judged = get_item_verdicts(suite), request.GET.get("score") == "judged"
    matches = [
        outcome
        for outcome in all_outcomes
        if outcome.system == system and category in (ALL_CATEGORIES, outcome.category)
    ]
    compared_failures = {
        outcome.item: outcome
        for outcome in all_outcomes
        if outcome.system == compared_system
        and not outcome.is_correct(judged=judged)
        and not (judged and outcome.verdict == Verdict.WAITING)
    }
    if compared_system:
        matches = [
            outcome
            for outcome in matches
            if outcome.is_correct(judged=judged) and outcome.item in compared_failures
        ]
    if shows_ties := "ties" in request.GET:
        matches = list({row.case: row for row in all_outcomes if row.is_tied}.values())
    page = get_page(request, matches, 25)
    groups = [
        [outcome, compared_failures[outcome.item]] if compared_system and not shows_ties else [outcome]
        for outcome in page
    ]
    cases = Case.objects.select_related("item").in_bulk(
        [outcome.case for group in groups for outcome in group]
    )
    text_ids = {case.item.text_id for case in cases.values()}
    texts = {row.pk: decode_text(row) for row in suite.texts.filter(pk__in=text_ids)}
    rows = []
    for group in groups:
        stored_item = cases[group[0].case].item
        text, item = texts[stored_item.text_id], decode_item(stored_item)
        versions = [
            (
                outcome,
                cases[outcome.case].key,
                [row for row in decode_display(cases[outcome.case]).rows if row.is_highlighted],
            )
            for outcome in group
        ]
        location = f"{text.name}, sentence {item.pronoun[0] + 1}"
        rows.append(
            (
                location,
                CATEGORY_LABELS[item.category],
                build_highlighted_display(text, item, text.reference, history=0),
                versions,
            )
        )
    context = {
        "page": page,
        "rows": rows,
        "system": system,
        "compared_system": compared_system,
        "label": CATEGORY_LABELS.get(category),
        "shows_ties": shows_ties,
    }
    return render(request, "translation/sentences.html", get_suite_context(suite, "") | context)


def selection_page(request: HttpRequest, suite_id: int) -> HttpResponseBase:
    suite = _get_frozen_suite_or_404(request, suite_id, JudgingTask.SELECTION)
    if progress_page := defer_to_job_if_large(request, get_outcome_cache_miss(suite)):
        return progress_page
    tables = build_result_tables(suite, with_counts=request.GET.get("download", "").endswith(".csv"))
    basis = f"{describe_suite(suite)} The task has a gap for each “it” and “they”, and none for “you”."
    if "download" in request.GET:
        return download_exhibit(
            request.GET["download"], {name: partial(tables.get, name) for name in tables}, basis
        )
    gap_count = get_or_create_outcomes(suite).exclude(gap=None).values("gap").distinct().count()
    context: dict[str, Any] = {
        "tables": tables,
        "task": JudgingTask.SELECTION,
        "size": gap_count,
        "basis": basis,
    }
    return render(request, "translation/selection.html", get_suite_context(suite, "selection") | context)


def answers_page(request: HttpRequest, suite_id: int) -> HttpResponse:
    suite = _get_frozen_suite_or_404(request, suite_id, JudgingTask.SELECTION)
    if progress_page := defer_to_job_if_large(request, get_outcome_cache_miss(suite)):
        return progress_page
    system, judge, result = (request.GET.get(name, "") for name in ("system", "judge", "result"))
    matches = [
        answer
        for answer in selection.get_scored_answers(suite)
        if (answer.system, answer.judge) == (system, judge) and result in ("", answer.result.name)
    ]
    page = get_page(request, matches, 25)
    cases = Case.objects.in_bulk([answer.case for answer in page])
    context = {
        "page": page,
        "rows": [(answer, decode_display(cases[answer.case])) for answer in page],
        "system": system,
        "judge": judge,
        "result": SelectionResult.__members__.get(result),
    }
    return render(request, "translation/answers.html", get_suite_context(suite, "") | context)


@require_POST
def open_task(request: HttpRequest, suite_id: int, task: str) -> HttpResponse:
    suite = _get_frozen_suite_or_404(request, suite_id, task)
    try:
        set_task_open(suite, task, is_open="open" in request.POST)
    except SuiteDeletedError:
        raise Http404 from None
    return redirect("mt-selection" if task == JudgingTask.SELECTION else "mt-comparison", suite.pk)
