"""The pages that upload raw text and preview it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.accounts.access import get_authenticated_user
from annotator.intake.access import get_owned_draft_or_404
from annotator.intake.forms import DraftForm, TextUploadForm
from annotator.intake.models import Draft
from annotator.intake.presenters import MAX_PREVIEW_TEXTS, build_previews
from annotator.intake.services.drafts import get_draft_options, read_draft, start_import
from annotator.projects.access import get_managed_project_or_404
from annotator.projects.models import Project
from annotator.texts.access import get_managed_text_or_404
from annotator.texts.models import Text
from corpus.formats.raw.checks import LanguageMismatchError, SwappedLanguagesError
from corpus.languages import COMMON_LANGUAGES, get_language_name


def add_text(request: HttpRequest, project_id: int) -> HttpResponse:
    return _handle_upload(
        request, get_managed_project_or_404(get_authenticated_user(request), project_id), None
    )


def add_translation(request: HttpRequest, text_id: int) -> HttpResponse:
    text = get_managed_text_or_404(get_authenticated_user(request), text_id)
    return _handle_upload(request, text.project, text)


def _handle_upload(request: HttpRequest, project: Project, text: Text | None) -> HttpResponse:
    """Show or submit the upload form, for a translation of `text` or, if it is None, for a new text."""
    stored_languages = set(text.documents.values_list("language", flat=True)) if text else set()
    suggested_languages = [code for code in COMMON_LANGUAGES if code not in stored_languages]
    initial = {
        f"language_{slot}": get_language_name(code)
        for slot, code in enumerate(suggested_languages[: 1 if text else 2])
    }
    form = TextUploadForm(
        request.POST or None,
        request.FILES or None,
        project=project,
        owner=get_authenticated_user(request),
        initial=initial,
    )
    if text:
        form.initial["name"], form.fields["name"].disabled = text.name, True
    if form.is_valid():
        return redirect(form.save())
    if form.is_bound:
        form.keep_files()
    context = {
        "project": project,
        "tab": "texts",
        "text": text,
        "form": form,
        "languages": suggested_languages,
    }
    return render(request, "intake/upload.html", context)


@contextmanager
def _lock_draft_or_404(draft: Draft) -> Iterator[None]:
    """Hold the draft's row lock in a transaction, so that a second click on Import gets a 404."""
    with transaction.atomic():
        get_object_or_404(Draft.objects.select_for_update(), pk=draft.pk)
        yield


def preview_draft(request: HttpRequest, draft_id: int) -> HttpResponse:
    draft = get_owned_draft_or_404(get_authenticated_user(request), draft_id)
    if "discard" in request.POST:
        draft.delete()
        return redirect(draft.project)
    reading = read_draft(draft)
    form = DraftForm(request.POST or None, draft=draft, table=reading.tables[0] if reading.tables else None)
    if form.is_valid():
        with _lock_draft_or_404(draft):
            has_changed = form.save(swap="swap" in request.POST)
            if "import" in request.POST and has_changed:
                messages.warning(request, "The settings have changed. Check this preview, then press Import.")
            elif "import" in request.POST and reading.texts:
                return redirect(start_import(draft))
        return redirect(draft)
    has_mismatch = any(isinstance(problem, LanguageMismatchError) for problem in reading.problems)
    has_swapped_languages = any(isinstance(problem, SwappedLanguagesError) for problem in reading.problems)
    context = {
        "project": draft.project,
        "tab": "texts",
        "form": form,
        "reading": reading,
        "previews": build_previews(draft, reading),
        "omitted_texts": reading.texts[MAX_PREVIEW_TEXTS:],
        "can_swap": has_swapped_languages and [bool(file.language) for file in form.uploads] == [True, True],
        "shows_trust_languages": has_mismatch or get_draft_options(draft).trust_languages,
        "languages": COMMON_LANGUAGES,
    }
    return render(request, "intake/preview.html", context)
