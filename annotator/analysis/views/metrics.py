"""The metric pages: statistics, across languages and consistency."""

from collections.abc import Callable, Iterable
from functools import partial

from django.contrib import messages
from django.core.paginator import Page
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.accounts.access import get_authenticated_user
from annotator.analysis.forms import AnalysisScopeForm, GenreForm, LanguagePairForm, StatisticsForm
from annotator.analysis.presenters import cross_lingual
from annotator.analysis.presenters import statistics as statistics_tables
from annotator.analysis.presenters.consistency import build_possible_error_table, build_variation_table
from annotator.analysis.presenters.links import create_example_url_builder
from annotator.analysis.selectors.basis import describe_scope
from annotator.analysis.selectors.consistency import ConsistencyReport
from annotator.analysis.selectors.cross_lingual import LanguageComparison
from annotator.analysis.selectors.scope import AnalysisScope, SelectedAnnotation
from annotator.analysis.selectors.statistics import Statistics
from annotator.analysis.services.genres import set_genre
from annotator.analysis.services.word_alignment import start_alignment_job
from annotator.jobs.cache_warming import defer_to_job_if_large
from annotator.projects.access import get_managed_project_or_404
from annotator.projects.models import Project
from annotator.projects.services import lock_project
from annotator.site.downloads import Exhibit, download_exhibit
from annotator.site.forms import report_errors
from annotator.site.paging import get_page
from annotator.site.revisions import compute_revision

DOCUMENT_PAGE_SIZE = 24
MAX_FORM_TABS = 24
GENRE_PAGE_SIZE = 500

Exhibits = dict[str, Callable[[], Exhibit | None]]


def render_section(
    request: HttpRequest, project: Project, section: str, *, status: int = 200, **context: object
) -> HttpResponse:
    base_context = {"project": project, "tab": "analysis", "section": section}
    return render(request, f"analysis/{section}.html", base_context | context, status=status)


def _build_exhibits(exhibits: Exhibits) -> dict[str, Exhibit | None]:
    return {name.replace("-", "_"): build() for name, build in exhibits.items()}


def show_statistics(request: HttpRequest, project_id: int) -> HttpResponseBase:
    project = get_managed_project_or_404(get_authenticated_user(request), project_id)
    form = StatisticsForm(project, request.GET)
    if not form.is_valid():
        return render_section(request, project, "statistics", form=form, status=400)
    scope, values, tables = form.get_scope(), form.cleaned_data, statistics_tables
    if progress_page := defer_to_job_if_large(request, scope.find_cache_miss(scope.works)):
        return progress_page
    statistics, examples = Statistics(scope), create_example_url_builder(scope)
    per_thousand, language_pair = values["measure"] == "rate", (values["source"], values["target"])
    tests = statistics.run_paired_tests(*language_pair, per_thousand=per_thousand)
    page, download_name = get_page(request, scope.works, DOCUMENT_PAGE_SIZE), request.GET.get("download")
    works = scope.works if download_name else list(page)
    languages = tables.build_language_columns(statistics, examples)
    groupings = {"language": languages}
    if len({work.genre for work in scope.works}) > 1:
        groupings["genre"] = tables.build_genre_columns(statistics, examples)
    exhibits: Exhibits = {
        "distances": lambda: tables.build_distance_table(languages),
        "distances-chart": lambda: tables.build_distance_chart(languages),
        "tests": lambda: tables.build_paired_test_table(
            tests, *language_pair, examples, per_thousand=per_thousand
        ),
        "tests-chart": lambda: tables.build_paired_test_chart(tests, *language_pair),
        "documents-chart": lambda: tables.build_document_chart(statistics, works, examples),
    }
    for name, breakdown in zip(("functions", "forms"), tables.build_breakdowns(statistics), strict=True):
        for grouping, columns in groupings.items():
            exhibits[f"{name}-by-{grouping}"] = partial(
                tables.build_count_table, breakdown, columns, grouping
            )
            exhibits[f"{name}-by-{grouping}-chart"] = partial(
                tables.build_count_chart, breakdown, columns, grouping
            )
        exhibits[f"{name}-by-document"] = partial(
            tables.build_document_table, breakdown, statistics, works, examples, per_thousand=per_thousand
        )
    if download_name:
        return download_exhibit(download_name, exhibits, describe_scope(scope))
    return render_section(
        request,
        project,
        "statistics",
        form=form,
        based_on=describe_scope(scope),
        exclusions=scope.exclusions,
        paired_texts=tables.describe_paired_texts(tests),
        page=page,
        exhibits=_build_exhibits(exhibits) if scope.works else {},
    )


def show_language_comparison(request: HttpRequest, project_id: int) -> HttpResponseBase:
    project = get_managed_project_or_404(get_authenticated_user(request), project_id)
    form = LanguagePairForm(project, request.GET)
    if not form.is_valid():
        return render_section(request, project, "across", form=form, status=400)
    scope, tables = form.get_scope(), cross_lingual
    comparison = LanguageComparison(scope, form.cleaned_data["source"], form.cleaned_data["target"])
    if progress_page := defer_to_job_if_large(request, comparison.find_cache_miss()):
        return progress_page
    examples = create_example_url_builder(scope)
    pronoun = request.GET.get("pronoun", "").strip().lower() or "".join(comparison.forms[:1])
    page, download_name = (
        get_page(request, comparison.parallels, DOCUMENT_PAGE_SIZE),
        request.GET.get("download"),
    )
    exhibits: Exhibits = {
        "outcomes": lambda: tables.build_outcome_table(comparison, examples),
        "outcomes-chart": lambda: tables.build_outcome_chart(comparison, examples),
        "matrix": lambda: tables.build_matrix_table(comparison, examples),
        "matrix-chart": lambda: tables.build_matrix_chart(comparison, examples),
        "translations": lambda: tables.build_distribution_table(comparison, [pronoun], examples),
        "translations-chart": lambda: tables.build_distribution_chart(comparison, pronoun, examples),
        "texts": lambda: tables.build_text_table(
            comparison, comparison.parallels if download_name else list(page), examples
        ),
    }
    if download_name:
        exhibits["all-translations"] = lambda: tables.build_distribution_table(
            comparison, comparison.forms, examples
        )
        return download_exhibit(
            download_name,
            exhibits,
            comparison.translation_basis if "translations" in download_name else comparison.basis,
        )
    return render_section(
        request,
        project,
        "across",
        form=form,
        across=comparison,
        pronoun=pronoun,
        pronouns=(comparison.forms[:MAX_FORM_TABS], comparison.forms[MAX_FORM_TABS:]),
        page=page,
        exhibits=_build_exhibits(exhibits),
    )


@require_POST
def start_word_alignment(request: HttpRequest, project_id: int) -> HttpResponse:
    user = get_authenticated_user(request)
    project = get_managed_project_or_404(user, project_id)
    form, page_url = LanguagePairForm(project, request.GET), reverse("across", args=[project.pk])
    with report_errors(request, form) as values:
        if values and (
            unaligned := LanguageComparison(form.get_scope(), values["source"], values["target"]).unaligned
        ):
            return_url = f"{page_url}?{request.GET.urlencode()}"
            return redirect(start_alignment_job(project, unaligned, user, return_url=return_url))
    return redirect(page_url)


def show_consistency(request: HttpRequest, project_id: int) -> HttpResponseBase:
    project = get_managed_project_or_404(get_authenticated_user(request), project_id)
    form = AnalysisScopeForm(project, request.GET)
    if not form.is_valid():
        return render_section(request, project, "consistency", form=form, status=400)
    scope = form.get_scope()
    if progress_page := defer_to_job_if_large(request, scope.find_cache_miss(scope.works)):
        return progress_page
    consistency, examples = ConsistencyReport(scope), create_example_url_builder(scope)
    page, download_name = get_page(request, consistency.variations), request.GET.get("download")
    exhibits: Exhibits = {
        "slips": lambda: build_possible_error_table(consistency, examples),
        "phrases": lambda: build_variation_table(
            consistency.variations if download_name else list(page), examples
        ),
    }
    if download_name:
        return download_exhibit(download_name, exhibits, describe_scope(scope))
    return render_section(
        request,
        project,
        "consistency",
        form=form,
        based_on=describe_scope(scope),
        exclusions=scope.exclusions,
        page=page,
        exhibits=_build_exhibits(exhibits) if scope.works else {},
    )


def edit_genres(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_managed_project_or_404(get_authenticated_user(request), project_id)
    form = None
    if request.method == "POST":
        form = GenreForm(project, request.POST)
        with report_errors(request, form) as values, transaction.atomic():
            lock_project(project.pk)
            if values and form.check_revision(_get_genres(_load_text_page(request, project))):
                set_genre(values["texts"], values["name"])
                messages.success(request, "The genre was saved.")
        if not form.non_field_errors():
            return redirect(request.get_full_path())
    page = _load_text_page(request, project)
    return render_section(
        request,
        project,
        "genres",
        page=page,
        revision=compute_revision(_get_genres(page)),
        conflicting_form=form,
        selected_ids=[text.pk for text in form.cleaned_data["texts"]] if form else [],
    )


def _load_text_page(request: HttpRequest, project: Project) -> "Page[SelectedAnnotation]":
    works = {work.text_id: work for work in reversed(AnalysisScope(project).default_works)}
    return get_page(request, sorted(works.values(), key=lambda work: work.text), GENRE_PAGE_SIZE)


def _get_genres(works: Iterable[SelectedAnnotation]) -> dict[str, str]:
    return {work.text: work.genre for work in works}
