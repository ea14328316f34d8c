"""The project's tab, and its systems."""

from io import BytesIO
from typing import Any

from django.contrib import messages
from django.db.models import Count, Q
from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.text import capfirst
from django.views.decorators.http import require_POST

from annotator.accounts.access import get_authenticated_user
from annotator.alignments.services.aligning import ensure_word_alignment
from annotator.jobs.cache_warming import defer_to_job_if_large
from annotator.jobs.services.queue import start_job
from annotator.projects.access import get_managed_project_or_404
from annotator.projects.models import Project
from annotator.site.downloads import download_exhibit
from annotator.site.paging import get_page
from annotator.texts.access import get_managed_document_or_404
from annotator.texts.selectors import load_tokens
from annotator.translation.access import get_managed_system_or_404
from annotator.translation.forms import SystemForm, get_project_documents
from annotator.translation.models import ItemStatus
from annotator.translation.presenters.scores import build_score_table
from annotator.translation.selectors.scores import ProjectScorer, find_unaligned_references
from annotator.translation.selectors.systems import get_project_systems, load_output, load_text
from annotator.translation.services.systems import add_system, delete_system, validate_system_name
from annotator.translation.tasks import run_system_import
from corpus.errors import InputError
from corpus.formats.moses import format_words
from corpus.names import sanitize_file_name
from corpus.translation.files import split_sentences
from corpus.translation.outputs import decode_lines, tokenize_translation
from corpus.translation.parallel import detokenize_sentence, get_no_space_indexes, get_sentences

TAB = {"tab": "mt"}


def overview_page(request: HttpRequest, project_id: int) -> HttpResponseBase:
    project = get_managed_project_or_404(get_authenticated_user(request), project_id)
    scorer = ProjectScorer(project)
    if progress_page := defer_to_job_if_large(request, scorer.cache_miss):
        return progress_page
    scores = scorer.compute_scores()
    if "download" in request.GET:
        return download_exhibit(
            request.GET["download"], {"scores": lambda: build_score_table(scores)}, scores.basis
        )
    drawn = Q(texts__items__standing=ItemStatus.DRAWN, texts__document__text__project=project)
    page = get_page(request, get_project_systems(project).order_by("name", "document__text__name", "pk"))
    context = {
        "project": project,
        "page": page,
        "rows": [(system, scores.unscored.get(system.pk)) for system in page],
        "scores": scores,
        "score_table": build_score_table(scores),
        "suites": project.suites.annotate(size=Count("texts__items", filter=drawn)).order_by("pk"),
    }
    return render(request, "translation/overview.html", TAB | context)


@require_POST
def align_references(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_managed_project_or_404(get_authenticated_user(request), project_id)
    jobs = [ensure_word_alignment(*pair).job for pair in find_unaligned_references(project)]
    job = next((job for job in reversed(jobs) if job), None)
    return redirect(job) if job else redirect("mt", project.pk)


def upload_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_managed_project_or_404(get_authenticated_user(request), project_id)
    form = SystemForm(project, request.POST or None, request.FILES or None)
    if form.is_valid():
        try:
            return _store_upload(request, project, form.cleaned_data)
        except InputError as error:
            form.add_error(None, f"{error if error.file else capfirst(error.cause)}.")
    context = {
        "project": project,
        "form": form,
        "page": get_page(request, get_project_documents(project), 20),
    }
    return render(request, "translation/upload.html", TAB | context)


def _store_upload(request: HttpRequest, project: Project, cleaned_data: dict[str, Any]) -> HttpResponse:
    document, language = cleaned_data["document"], cleaned_data["language"]
    files = {
        name: (cleaned_data[name].name, cleaned_data[name].read())
        for name in ("text", "source", "links")
        if cleaned_data[name]
    }
    languages = {"text": language, "source": document.language, "links": ""}
    lines = {name: decode_lines(*file, languages[name]) for name, file in files.items()}
    source = split_sentences(lines["source"].lines) if "source" in lines else None
    system_fields = {
        "language": language,
        "name": validate_system_name(document, language, cleaned_data["name"]),
        "description": cleaned_data["description"],
    }
    if "links" in lines:
        system = add_system(
            document=document,
            text=lines["text"],
            links=lines["links"],
            counting=cleaned_data["counting"],
            source=source,
            **system_fields,
        )
        messages.success(request, f"Stored the translation of {document} by {system}.")
        response = redirect("mt", project.pk)
    else:
        # Validate the line count now, so that the form reports it instead of a failed job.
        tokenize_translation(lines["text"], len(source) if source else document.sentence_count, language)
        job = start_job(
            run_system_import,
            project=project,
            user=get_authenticated_user(request),
            title=f"Align the translation of {document} by {system_fields['name']}",
            arguments={"document_id": document.pk, "digest": document.tokens_digest, **system_fields},
            uploads=files.values(),
        )
        response = redirect(job)
    if reference := document.text.documents.filter(language=language).first():
        ensure_word_alignment(document, reference)
    return response


def download_source(request: HttpRequest, document_id: int) -> FileResponse:
    """Download the document's text for a system to translate."""
    document = get_managed_document_or_404(get_authenticated_user(request), document_id)
    tokens, is_tokenized = load_tokens(document), "tokenized" in request.GET
    sentences = get_sentences(tokens)
    lines = (
        map(format_words, sentences)
        if is_tokenized
        else map(detokenize_sentence, sentences, get_no_space_indexes(tokens, tokens.sentences))
    )
    text = "".join(f"{line}\n" for line in lines)
    return _build_text_response(text, f"{document.text.name}{'.tok' * is_tokenized}.{document.language}.txt")


def system_page(request: HttpRequest, system_id: int) -> HttpResponseBase:
    system = get_managed_system_or_404(get_authenticated_user(request), system_id)
    if "download" in request.GET:
        return _build_text_response(
            load_text(system), f"{system.document.text.name}.{system.name}.{system.language}.txt"
        )
    source, tokens = load_output(system).source, load_tokens(system.document)
    glue = (
        get_no_space_indexes(tokens, tokens.sentences)
        if source == get_sentences(tokens)
        else [[] for _ in source]
    )
    page = get_page(request, list(zip(source, glue, load_text(system).split("\n"), strict=False)))
    context = {
        "project": system.document.text.project,
        "system": system,
        "page": page,
        "rows": [
            (number, detokenize_sentence(words, glued), line)
            for number, (words, glued, line) in enumerate(page, page.start_index())
        ],
    }
    return render(request, "translation/system.html", TAB | context)


@require_POST
def delete_system_view(request: HttpRequest, system_id: int) -> HttpResponse:
    system = get_managed_system_or_404(get_authenticated_user(request), system_id)
    delete_system(system)
    messages.success(request, f"Deleted the translation of {system.document} by {system}.")
    return redirect("mt", system.document.text.project_id)


def _build_text_response(text: str, name: str) -> FileResponse:
    return FileResponse(BytesIO(text.encode()), as_attachment=True, filename=sanitize_file_name(name))
