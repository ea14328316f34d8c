"""The agreement dashboard, of one project or of the whole site."""

from collections.abc import Callable

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse

from annotator.accounts.access import get_authenticated_user
from annotator.jobs.cache_warming import defer_to_job_if_large
from annotator.projects.access import get_managed_project_or_404, get_managed_projects
from annotator.projects.models import Project
from annotator.review.forms import AgreementScopeForm
from annotator.review.presenters import charts, tables
from annotator.review.presenters.links import CaseLinks
from annotator.review.selectors.exclusions import describe_exclusions
from annotator.site.downloads import Exhibit, download_exhibit
from annotator.site.paging import get_page

DOCUMENT_PAGE_SIZE = 8
MAX_LISTED_EXCLUSIONS = 20


def build_scope_form(
    request: HttpRequest, project_id: int | None
) -> tuple[Project | None, AgreementScopeForm]:
    user = get_authenticated_user(request)
    if project_id is not None:
        return get_managed_project_or_404(user, project_id), AgreementScopeForm(
            get_managed_projects(user).filter(pk=project_id), request.GET
        )
    if not user.is_superuser:
        raise PermissionDenied
    return None, AgreementScopeForm(get_managed_projects(user), request.GET, names_projects=True)


def build_page_context(project: Project | None) -> dict[str, object]:
    return {
        "project": project,
        "tab": "agreement",
        "base": "projects/base.html" if project else "site/base.html",
    }


def show_dashboard(request: HttpRequest, project_id: int | None = None) -> HttpResponseBase:
    project, form = build_scope_form(request, project_id)
    context = build_page_context(project) | {"form": form}
    if not form.is_valid():
        return render(request, "review/dashboard.html", context, status=400)
    scope = form.build_scope()
    if progress_page := defer_to_job_if_large(request, scope.cache_miss):
        return progress_page
    path = reverse("agreement-cases", args=[project.pk]) if project else reverse("site-agreement-cases")
    links = CaseLinks(path, form.cleaned_data, back=request.GET.urlencode())
    threshold = (project or Project()).kappa_threshold
    report = scope.build_report(with_pairs=False)
    attributes = list(report.attributes)
    selected_attribute = next(
        (name for name in attributes if name == request.GET.get("attribute")), "".join(attributes[:1])
    )

    exhibits: dict[str, Callable[[], Exhibit | None]] = {
        "kappa": lambda: tables.build_kappa_table(scope, report, links, threshold),
        "unaided": lambda: tables.build_unaided_table(scope, report, links, threshold),
        "alpha": lambda: tables.build_alpha_table(scope, report, links),
        "antecedents": lambda: tables.build_antecedent_table(report, links),
        "markables": lambda: tables.build_markable_table(report, links),
        "chains": lambda: tables.build_chain_table(report, links),
        "gold": lambda: tables.build_gold_table(scope, links, threshold),
        "intervals": lambda: charts.build_kappa_chart(scope, report, links, threshold),
        "forms": lambda: charts.build_form_chart(scope, links),
        "confusion": lambda: charts.build_confusion_chart(scope, selected_attribute, links),
        "categories": lambda: charts.build_category_chart(scope, selected_attribute, links),
        "pairs": lambda: charts.build_pair_chart(scope, selected_attribute, links),
        "timeline": lambda: charts.build_timeline_chart(scope, selected_attribute, links, threshold),
    }
    if download_name := request.GET.get("download"):
        exhibits["documents"] = lambda: tables.build_document_table(scope, scope.entries, links, threshold)
        exhibits["confusion-matrix"] = lambda: charts.build_confusion_table(scope, selected_attribute)
        exhibits["left-out"] = lambda: tables.build_exclusion_table(scope.exclusions)
        return download_exhibit(download_name, exhibits, scope.describe())

    page = get_page(request, scope.entries, DOCUMENT_PAGE_SIZE)
    context |= {
        "report": report,
        "unfinished": sum(bool(entry.unfinished_annotators) for entry in scope.entries),
        "attributes": [
            (name, scope.get_attribute_label(name), name == selected_attribute) for name in attributes
        ],
        "exhibits": {name: build() for name, build in exhibits.items()},
        "documents": tables.build_document_table(scope, page, links, threshold),
        "page": page,
        "left_out": describe_exclusions(scope.exclusions) if scope.exclusions else "",
        "exclusions": tables.build_exclusion_table(scope.exclusions[:MAX_LISTED_EXCLUSIONS]),
        "unlisted_count": max(len(scope.exclusions) - MAX_LISTED_EXCLUSIONS, 0),
    }
    return render(request, "review/dashboard.html", context)
