"""A lead's pages of schemes. A change is posted twice: for its preview, then with the step `apply`."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.accounts.access import get_authenticated_user
from annotator.projects.access import get_managed_project_or_404
from annotator.projects.models import Project, ProjectScheme
from annotator.schemes import services
from annotator.schemes.access import get_managed_scheme_or_404
from annotator.schemes.forms.answers import parse_answers
from annotator.schemes.forms.attributes import AttributeForm, MoveForm, NewSchemeForm, format_attribute_input
from annotator.schemes.forms.roles import RolesForm
from annotator.schemes.guidelines import build_reference
from annotator.schemes.proposals import (
    AttributeChange,
    AttributeProposal,
    DocumentMove,
    LevelChange,
    LevelProposal,
    MoveProposal,
    RoleChange,
    RoleProposal,
    StaleSchemeError,
)
from annotator.schemes.selectors.schemes import get_default_schemes, is_built_in
from annotator.schemes.views.preview import preview_or_apply
from annotator.texts.models import Document
from corpus.errors import InputError
from corpus.languages import get_language_name
from corpus.role_proposal import describe_roles
from corpus.scheme_changes.languages import adapt_to_language
from corpus.schemes import BUILT_IN_SCHEMES, built_in_scheme


def _render_page(request: HttpRequest, project: Project, template_name: str, **context: Any) -> HttpResponse:
    return render(request, f"schemes/{template_name}.html", {"project": project, "tab": "schemes"} | context)


def _format_error(error: InputError) -> str:
    return f"Nothing was changed: {error}."


def _get_documents(stored: ProjectScheme) -> QuerySet[Document]:
    documents = Document.objects.filter(pk__in=stored.annotations.values("document"))
    return documents.select_related("text").order_by("text__name")


def scheme_list(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_managed_project_or_404(get_authenticated_user(request), project_id)
    schemes = project.schemes.annotate(documents=Count("annotations__document", distinct=True))
    return _render_page(
        request,
        project,
        "list",
        schemes=schemes.order_by("language", "name"),
        defaults=list(get_default_schemes(project).values()),
        built_in=BUILT_IN_SCHEMES,
    )


def new_scheme(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_managed_project_or_404(get_authenticated_user(request), project_id)
    languages = request.GET.get("language") or ", ".join(sorted(get_default_schemes(project)))
    initial = {"start": request.GET.get("start"), "languages": languages}
    form = NewSchemeForm(request.POST or None, request.FILES or None, project=project, initial=initial)
    if form.is_valid():
        try:
            added_schemes, notes = _add_schemes(project, **form.cleaned_data)
        except InputError as error:
            form.add_error(None, _format_error(error))
        else:
            messages.success(
                request, f"{added_schemes[0].name} is added. Existing documents keep their scheme."
            )
            for note in notes:
                messages.info(request, note)
            return (
                redirect("schemes", project.pk)
                if added_schemes[1:]
                else redirect("scheme", added_schemes[0].pk)
            )
    return _render_page(request, project, "new", form=form)


@transaction.atomic
def _add_schemes(
    project: Project, *, start: str, file: Any, name: str, languages: list[str], default: bool
) -> tuple[list[ProjectScheme], list[str]]:
    """Return the new schemes, and what was adapted to each language."""
    content, added_schemes, notes = file.read() if file else b"", [], []
    source = None if start in BUILT_IN_SCHEMES else get_object_or_404(project.schemes, pk=start)
    for language in languages:
        if source:
            scheme, changes = adapt_to_language(source.scheme, source.language, language)
        else:
            scheme, changes = built_in_scheme(start, language), []
        if file:
            scheme = services.merge_scheme_file(scheme, content, file.name, language)
        elif changes:
            notes.append(f"For {get_language_name(language)}: {'; '.join(changes)}.")
        added_schemes.append(
            services.add_scheme(project=project, language=language, name=name, scheme=scheme, default=default)
        )
    return added_schemes, notes


def scheme_page(request: HttpRequest, scheme_id: int) -> HttpResponse:
    return _render_scheme(request, get_managed_scheme_or_404(get_authenticated_user(request), scheme_id))


def _render_scheme(request: HttpRequest, stored: ProjectScheme, **context: Any) -> HttpResponse:
    return _render_page(
        request,
        stored.project,
        "scheme",
        stored=stored,
        entries=build_reference(stored.scheme.rules.level),
        role_summary=describe_roles(stored.scheme.rules.level),
        editable=not is_built_in(stored),
        is_default=get_default_schemes(stored.project)[stored.language] == stored,
        document_count=_get_documents(stored).count(),
        **context,
    )


def _get_revision(stored: ProjectScheme) -> str:
    """Forms name attributes by their index on the annotated level, so that level must be the same too."""
    return f"{stored.digest} {stored.scheme.level}"


@require_POST
def make_default(request: HttpRequest, scheme_id: int) -> HttpResponse:
    stored = get_managed_scheme_or_404(get_authenticated_user(request), scheme_id)
    services.make_default(stored=stored)
    messages.success(request, f"New texts get {stored}. Existing documents keep their scheme.")
    return redirect("schemes", stored.project_id)


@require_POST
def scheme_level(request: HttpRequest, project_id: int, scheme_id: int) -> HttpResponse:
    stored = get_object_or_404(
        get_managed_project_or_404(get_authenticated_user(request), project_id).schemes, pk=scheme_id
    )
    step = request.POST.get("step")
    change = LevelChange(request.POST.get("previewed", ""), request.POST.get("level", ""), step == "apply")
    try:
        if step != "back":
            return preview_or_apply(
                request, LevelProposal(stored, change), success_url=reverse("scheme", args=[stored.pk])
            )
    except InputError as error:
        messages.error(request, _format_error(error))
    return redirect("scheme", stored.pk)


@require_POST
def delete_scheme(request: HttpRequest, scheme_id: int) -> HttpResponse:
    stored = get_managed_scheme_or_404(get_authenticated_user(request), scheme_id)
    try:
        services.delete_scheme(stored=stored)
    except InputError as error:
        messages.error(request, _format_error(error))
    else:
        messages.success(request, f"{stored} is deleted.")
    return redirect("schemes", stored.project_id)


def attribute_page(request: HttpRequest, scheme_id: int, at: int | None = None) -> HttpResponse:
    stored = get_managed_scheme_or_404(get_authenticated_user(request), scheme_id)
    level, step = stored.scheme.rules.level, request.POST.get("step")
    seen = _get_revision(stored)
    if request.POST and request.POST.get("seen") != seen:
        messages.error(request, _format_error(StaleSchemeError()))
        return _render_scheme(request, stored, unsaved_input=format_attribute_input(request.POST))
    if at is not None and at >= len(level.attributes):
        raise Http404
    if is_built_in(stored):
        return redirect("scheme", stored.pk)
    is_removal = at is not None and "remove" in request.POST
    form = AttributeForm(request.POST or None, level=level, attribute_index=at)
    if (is_removal or form.is_valid()) and step != "back":
        try:
            change_request = AttributeChange(
                seen=request.POST.get("previewed", ""),
                at=at,
                attribute=None if is_removal else form.build_draft(),
                choices=parse_answers(request.POST),
                apply=step == "apply",
            )
            return preview_or_apply(
                request,
                AttributeProposal(stored, change_request),
                success_url=reverse("scheme", args=[stored.pk]),
            )
        except InputError as error:
            form.add_error(None, _format_error(error))
    return _render_page(
        request, stored.project, "attribute", stored=stored, form=form, seen=seen, is_new=at is None
    )


def roles_page(request: HttpRequest, scheme_id: int) -> HttpResponse:
    stored = get_managed_scheme_or_404(get_authenticated_user(request), scheme_id)
    seen, step = _get_revision(stored), request.POST.get("step")
    if request.POST and request.POST.get("seen") != seen:
        messages.error(request, _format_error(StaleSchemeError()))
        return redirect("scheme-roles", stored.pk)
    if is_built_in(stored):
        return redirect("scheme", stored.pk)
    form = RolesForm(request.POST or None, level=stored.scheme.rules.level, language=stored.language)
    if form.is_valid() and not form.unreviewed_names and step != "back":
        change = RoleChange(request.POST.get("previewed", ""), form.get_assignment(), step == "apply")
        try:
            return preview_or_apply(
                request, RoleProposal(stored, change), success_url=reverse("scheme", args=[stored.pk])
            )
        except InputError as error:
            form.add_error(None, _format_error(error))
    return _render_page(request, stored.project, "roles", stored=stored, form=form, seen=seen)


def move_page(request: HttpRequest, scheme_id: int) -> HttpResponse:
    source = get_managed_scheme_or_404(get_authenticated_user(request), scheme_id)
    documents, step = _get_documents(source), request.POST.get("step")
    form = MoveForm(request.POST or None, source=source, documents=documents)
    if form.is_valid() and step != "back":
        target = form.cleaned_data["target"]
        document_ids = [document.pk for document in form.cleaned_data["documents"] or documents]
        try:
            seen = request.POST.get("previewed", "")
            change_request = DocumentMove(
                seen, target.pk, document_ids, parse_answers(request.POST), apply=step == "apply"
            )
            return preview_or_apply(
                request,
                MoveProposal(source, target, change_request),
                success_url=reverse("schemes", args=[source.project_id]),
            )
        except InputError as error:
            form.add_error(None, _format_error(error))
    other_scheme_count = source.project.schemes.filter(language=source.language).count() - 1
    return _render_page(
        request, source.project, "move", stored=source, form=form, other_scheme_count=other_scheme_count
    )
