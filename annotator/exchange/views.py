from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.accounts.access import get_authenticated_user
from annotator.exchange.formats import FORMATS
from annotator.exchange.forms import ExportForm, ImportForm, JoinForm, SeparateForm
from annotator.exchange.joining import join_texts, separate_document
from annotator.exchange.services import start_export, start_import
from annotator.projects.access import get_managed_project_or_404
from annotator.texts.access import get_managed_text_or_404
from corpus.errors import InputError


def import_page(request: HttpRequest, project_id: int) -> HttpResponse:
    user = get_authenticated_user(request)
    project = get_managed_project_or_404(user, project_id)
    form = ImportForm(project, request.POST or None, request.FILES or None)
    if form.is_valid():
        try:
            return redirect(start_import(project=project, user=user, **form.cleaned_data))
        except InputError as error:
            form.add_error(None, str(error))
    return render(request, "exchange/import.html", {"project": project, "tab": "texts", "form": form})


def export_page(request: HttpRequest, project_id: int) -> HttpResponse:
    user = get_authenticated_user(request)
    project = get_managed_project_or_404(user, project_id)
    form = ExportForm(project, request.POST or None, initial={"texts": request.GET.getlist("text")})
    if form.is_valid():
        try:
            return redirect(start_export(project=project, user=user, selection=form.get_selection()))
        except InputError as error:
            form.add_error(None, str(error))
    context = {"project": project, "tab": "export", "form": form, "formats": FORMATS}
    return render(request, "exchange/export.html", context)


def join_page(request: HttpRequest, text_id: int) -> HttpResponse:
    text = get_managed_text_or_404(get_authenticated_user(request), text_id)
    is_separating = "separate" in request.POST
    join_form = JoinForm(text, None if is_separating else request.POST or None)
    separate_form = SeparateForm(text, request.POST if is_separating else None)
    try:
        if join_form.is_valid():
            source = join_form.cleaned_data["source"]
            join_texts(text, source)
            messages.success(request, f"{source} is now part of {text}.")
            return redirect(text)
        if separate_form.is_valid():
            document = separate_form.documents[separate_form.cleaned_data["document"]]
            new_text = separate_document(document, separate_form.cleaned_data["name"])
            messages.success(request, f"{document} is now the text {new_text}.")
            return redirect(new_text)
    except InputError as error:
        (separate_form if is_separating else join_form).add_error(None, str(error))
    context = {"project": text.project, "tab": "texts", "text": text}
    return render(
        request, "exchange/join.html", context | {"join_form": join_form, "separate_form": separate_form}
    )
