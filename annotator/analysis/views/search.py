"""The concordance, and relabelling its results."""

from collections.abc import Collection
from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.accounts.access import get_authenticated_user
from annotator.analysis.forms import RelabelForm, SearchForm
from annotator.analysis.presenters.concordance import build_results_table
from annotator.analysis.selectors.concordance import SearchResults
from annotator.analysis.services import relabelling as relabelling_services
from annotator.analysis.views.metrics import render_section
from annotator.jobs.cache_warming import defer_to_job_if_large
from annotator.projects.access import get_managed_project_or_404
from annotator.site.downloads import download_exhibit
from annotator.site.forms import report_errors
from annotator.site.paging import get_page
from corpus.analysis.index import AnnotationIndex
from corpus.analysis.search import ANY_FUNCTION

# An attribute with more values than this is treated as free text, and its values are not listed.
MAX_LISTED_VALUES = 40
MAX_PREVIEWED_CHANGES = 200


def show_concordance(request: HttpRequest, project_id: int) -> HttpResponseBase:
    project = get_managed_project_or_404(get_authenticated_user(request), project_id)
    form = SearchForm(project, request.GET)
    if not form.is_valid():
        return render_section(
            request, project, "concordance", status=400, **_build_form_context(request, form, ())
        )
    query = form.build_query()
    results = SearchResults(form.get_scope(), query, form.cleaned_data["target"])
    if progress_page := defer_to_job_if_large(request, results.find_search_cache_miss()):
        return progress_page
    if download_name := request.GET.get("download"):
        return download_exhibit(
            download_name, {"concordance": lambda: build_results_table(results)}, results.basis
        )
    line_page = get_page(request, range(len(results)))
    line_range = max(line_page.start_index() - 1, 0), line_page.end_index()
    if progress_page := defer_to_job_if_large(request, results.find_page_cache_miss(*line_range)):
        return progress_page
    return render_section(
        request,
        project,
        "concordance",
        settable=list(relabelling_services.get_settable_labels(project).items()),
        results=results,
        needs_translation=query.needs_translation,
        page=get_page(request, results),
        **_build_form_context(request, form, results.indexes.values()),
    )


def _build_form_context(
    request: HttpRequest, form: SearchForm, indexes: Collection[AnnotationIndex]
) -> dict[str, Any]:
    """Return the form's choices: the values in the searched documents, and the selected ones."""
    selected_function, labels = form.cleaned_data.get("function", ""), form.cleaned_data.get("label", [])
    functions = {function for index in indexes for function in index.by_function} | {selected_function}
    values_by_attribute: dict[str, list[str]] = {}
    for name, value in sorted(set(labels).union(*(index.labels_in_use for index in indexes))):
        values_by_attribute.setdefault(name, []).append(value)
    for name, values in values_by_attribute.items():
        if len(values) > MAX_LISTED_VALUES:
            values_by_attribute[name] = [value for value in values if (name, value) in labels]
    return {
        "form": form,
        "functions": [ANY_FUNCTION, *sorted(functions - {"", ANY_FUNCTION})],
        "labels_in_use": [(name, values) for name, values in values_by_attribute.items() if values],
        "chosen_labels": [*labels, ("", "")],
        "conditions": [
            (description, _build_url_without(request.GET, name, value))
            for name, value, description in form.iter_collapsed_conditions()
        ],
    }


def _build_url_without(search: QueryDict, name: str, value: str) -> str:
    """Return the URL of the first page of `search` without the condition `name`=`value`."""
    query = search.copy()
    query.setlist(name, [item for item in search.getlist(name) if item != value])
    query.pop("page", None)
    return f"?{query.urlencode()}"


@require_POST
def relabel_results(request: HttpRequest, project_id: int) -> HttpResponse:
    """Show the preview, or apply it if the request confirms the digest of the current plan."""
    user = get_authenticated_user(request)
    project = get_managed_project_or_404(user, project_id)
    search_form, form = SearchForm(project, request.GET), RelabelForm(request.POST)
    if not search_form.is_valid():
        raise BadRequest
    results_url = f"{reverse('concordance', args=[project.pk])}?{request.GET.urlencode()}"
    selected = None if "all" in request.POST else set(request.POST.getlist("selected"))
    with report_errors(request, form) as values:
        if values and selected == set():
            messages.error(request, "Tick the results to relabel, or choose all of them.")
        elif values:
            results = SearchResults(
                search_form.get_scope(), search_form.build_query(), search_form.cleaned_data["target"]
            )
            plan = relabelling_services.plan_relabelling(
                results, selected, values["new_label"], begin_gold=values["begin_gold"]
            )
            if values["confirmed"] == plan.digest:
                relabelling = relabelling_services.apply_relabelling(project, plan, user)
                skipped = f" Left out: {plan.skipped.total():,}." if plan.skipped else ""
                summary = f"Relabelled in gold: {relabelling.count:,}.{skipped}"
                messages.success(request, " ".join([summary, *plan.notes]))
                return redirect(relabelling)
            if values["confirmed"]:
                messages.warning(request, "The annotations have changed, so nothing was saved. Look again.")
            return render_section(
                request,
                project,
                "relabel",
                plan=plan,
                changes=[
                    (change, change.before.values.get(plan.attribute))
                    for change in plan.changes[:MAX_PREVIEWED_CHANGES]
                ],
                skipped=plan.skipped.most_common(),
                lacks_gold=plan.skipped[relabelling_services.NO_GOLD],
                selected=sorted(selected or ()),
                begin_gold=values["begin_gold"],
                back=results_url,
            )
    return redirect(results_url)


def list_relabellings(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_managed_project_or_404(get_authenticated_user(request), project_id)
    page = get_page(request, project.relabellings.select_related("author"))
    return render_section(request, project, "relabellings", page=page)


@require_POST
def undo_relabelling(request: HttpRequest, project_id: int, relabelling_id: int) -> HttpResponse:
    user = get_authenticated_user(request)
    relabelling = get_object_or_404(
        get_managed_project_or_404(user, project_id).relabellings, pk=relabelling_id
    )
    with report_errors(request):
        restored_count, changed_count = relabelling_services.undo_relabelling(relabelling, user)
        changed_note = f" Edited since, and left as they are: {changed_count:,}." if changed_count else ""
        messages.success(request, f"Labels restored: {restored_count:,}.{changed_note}")
    return redirect(relabelling)
