"""The home page, a project's overview, and its open questions."""

import msgspec
from django.db.models import Exists, OuterRef, Prefetch, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.accounts.access import get_authenticated_user
from annotator.annotations.access import get_annotatable_documents
from annotator.annotations.models import Annotation, Kind, build_practice_condition
from annotator.assignments.forms import PROGRESS_SORT_KEYS, HomeFilterForm, ProgressFilterForm
from annotator.assignments.models import Assignment
from annotator.assignments.selectors import get_document_progress, get_open_questions, summarize_progress
from annotator.assignments.services.distribution import format_names
from annotator.projects.access import get_managed_project_or_404, get_managed_projects
from annotator.site.paging import get_page, sort_list, sort_queryset
from annotator.texts.selectors import load_tokens
from corpus.excerpt import build_excerpt
from corpus.markable import Markable


def home_page(request: HttpRequest) -> HttpResponse:
    user = get_authenticated_user(request)
    user_annotations = Annotation.objects.filter(annotator=user, document=OuterRef("pk"))
    documents = get_annotatable_documents(user).annotate(
        assigned=Exists(Assignment.objects.filter(user=user, document=OuterRef("pk"))),
        begun=Exists(user_annotations.begun()),
        finished=Exists(user_annotations.whole()),
        adjudicated=Exists(
            Annotation.objects.filter(document=OuterRef("pk")).gold().exclude(finished_at=None)
        ),
        is_practice=build_practice_condition(),
        is_reopened=Exists(user_annotations.exclude(reopened_with="")),
    )
    documents = documents.filter(
        Q(assigned=True)
        | Q(begun=True)
        | Q(is_practice=True)
        | Q(is_reopened=True)
        | Q(text__project__assigned_only=False)
    )
    filters = HomeFilterForm(request.GET)
    if filters.is_valid():
        documents = documents.filter(text__name__icontains=filters.cleaned_data["name"])
        if status := filters.cleaned_data["status"]:
            documents = documents.filter(finished=status == "finished")
    sort_fields = {
        "name": "text__name",
        "language": "language",
        "project": "text__project__name",
        "tokens": "token_count",
    }
    documents = documents.order_by("finished", "-is_practice", "-begun", "-assigned", "text__name", "pk")
    documents = sort_queryset(request, documents, sort_fields).prefetch_related(
        Prefetch("annotations", Annotation.objects.filter(annotator=user), to_attr="own"),
        Prefetch("annotations", Annotation.objects.filter(kind=Kind.START), to_attr="start"),
    )
    context = {
        "page": get_page(request, documents),
        "filters": filters,
        "managed_projects": get_managed_projects(user)[:12],
    }
    return render(request, "assignments/home.html", context)


def project_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_managed_project_or_404(get_authenticated_user(request), project_id)
    rows = get_document_progress(project)
    filters, totals = ProgressFilterForm(rows, request.GET), summarize_progress(rows)
    context = {
        "project": project,
        "tab": "texts",
        "summary": totals,
        # A template would take an annotator called "items" for the method.
        "by_person": totals.by_person.items(),
        "questions": get_open_questions(project).count(),
        "left_out": totals.left_out.items(),
        "orphaned": format_names([f"{row.name} ({row.language.upper()})" for row in rows if row.is_orphaned]),
        "filters": filters,
        "page": get_page(request, sort_list(request, filters.get_matching_rows(), PROGRESS_SORT_KEYS)),
        "jobs": project.jobs.defer("report")[:5],
    }
    return render(request, "assignments/project.html", context)


def questions_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_managed_project_or_404(get_authenticated_user(request), project_id)
    rows = get_open_questions(project).select_related("annotation__annotator", "annotation__document__text")
    page = get_page(request, rows.order_by("annotation__document", "annotation", "pk"), 25)
    entries = []
    for row in page:
        markable = msgspec.json.decode(row.state, type=Markable)
        entries.append(
            (row.annotation, markable, build_excerpt(load_tokens(row.annotation.document), markable.span))
        )
    context = {"project": project, "tab": "texts", "page": page, "questions": entries}
    return render(request, "assignments/questions.html", context)
