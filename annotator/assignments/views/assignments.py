from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.accounts.access import get_authenticated_user
from annotator.annotations.access import get_managed_annotation_or_404
from annotator.assignments.forms import (
    PROGRESS_SORT_KEYS,
    AssignForm,
    DistributionForm,
    ProgressFilterForm,
    ReopenForm,
)
from annotator.assignments.models import Assignment
from annotator.assignments.selectors import get_document_progress
from annotator.assignments.services import assigning
from annotator.assignments.services.distribution import distribute_documents
from annotator.projects.access import get_managed_project_or_404, get_managed_projects
from annotator.site.forms import report_errors
from annotator.site.paging import get_page, sort_list
from annotator.site.reports import format_count


def assignments_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_managed_project_or_404(get_authenticated_user(request), project_id)
    if request.method == "POST":
        form = AssignForm(project, request.POST)
        with report_errors(request, form) as values:
            if values:
                primary = values["rank"] == "primary"
                assigning.assign_documents(
                    project=project, documents=values["documents"], member=values["member"], primary=primary
                )
                messages.success(request, f"Assigned to {values['member'].user}.")
        return redirect(request.get_full_path())
    filters = ProgressFilterForm(get_document_progress(project), request.GET)
    context = {
        "project": project,
        "tab": "assignments",
        "filters": filters,
        "page": get_page(request, sort_list(request, filters.get_matching_rows(), PROGRESS_SORT_KEYS)),
        "assign_form": AssignForm(project),
        "distribution_form": DistributionForm(project),
    }
    return render(request, "assignments/assignments.html", context)


@require_POST
def distribute_assignments(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_managed_project_or_404(get_authenticated_user(request), project_id)
    with report_errors(request, DistributionForm(project, request.POST)) as values:
        if values:
            assignment_count, problems = distribute_documents(
                project=project, members=values["members"], percent_twice=values["percent_twice"]
            )
            messages.success(request, f"Created {format_count(assignment_count, 'assignment')}.")
            for problem in problems:
                messages.warning(request, problem)
    return redirect("assignments", project.pk)


@require_POST
def remove_assignment(request: HttpRequest, assignment_id: int) -> HttpResponse:
    managed_assignments = Assignment.objects.filter(
        document__text__project__in=get_managed_projects(get_authenticated_user(request))
    )
    assignment = get_object_or_404(managed_assignments, pk=assignment_id)
    assignment.delete()
    messages.success(
        request, f"{assignment.document} is no longer assigned to {assignment.user}. Any work is kept."
    )
    return redirect("assignments", assignment.document.text.project_id)


@require_POST
def reopen_annotation(request: HttpRequest, annotation_id: int) -> HttpResponse:
    lead = get_authenticated_user(request)
    annotation = get_managed_annotation_or_404(lead, annotation_id)
    with report_errors(request, ReopenForm(request.POST)) as values:
        if values:
            assigning.reopen_annotation(annotation, lead=lead, comment=values["comment"])
            messages.success(
                request, f"{annotation.document} is reopened for {annotation}, with your comment."
            )
    return redirect(annotation.document.text)


@require_POST
def set_annotation_aside(request: HttpRequest, annotation_id: int) -> HttpResponse:
    annotation = get_managed_annotation_or_404(get_authenticated_user(request), annotation_id)
    with report_errors(request):
        assigning.update_set_aside(annotation, is_set_aside=request.POST.get("set_aside") == "on")
        status = annotation.get_status()
        message = f"{annotation.document}, {annotation}: {status.describe()}."
        if annotation.set_aside_at:
            message += " It is kept and can be exported."
        if annotation.set_aside_at and annotation.annotator and status.agreement_exclusion is None:
            message += " Finished work still counts toward agreement."
        messages.success(request, message)
    return redirect(annotation.document.text)
