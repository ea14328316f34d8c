"""The lead's pages for checking an alignment, and for its Moses files."""

from io import BytesIO
from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.accounts.access import get_authenticated_user
from annotator.alignments.access import get_managed_pair_or_404
from annotator.alignments.forms import GroupCorrectionForm, LinkImportForm
from annotator.alignments.models import Pair
from annotator.alignments.presenters import build_group_rows
from annotator.alignments.selectors.groups import (
    CONFIDENCE_THRESHOLD,
    find_next_group_to_check,
    get_low_confidence_groups,
)
from annotator.alignments.services import aligning, corrections, moses, store
from annotator.jobs.services.queue import retry_job
from annotator.site.paging import get_page
from annotator.site.snapshot import read_snapshot
from corpus.errors import InputError
from corpus.formats.files import write_zip
from corpus.names import sanitize_file_name

# The number of groups shown on each side of the focused one.
CONTEXT_GROUP_COUNT = 2


def show_group_to_check(request: HttpRequest, source_id: int, target_id: int) -> HttpResponse:
    """Show one group among its neighbours: the one at position `?at=`, or else the least confident."""
    pair = get_managed_pair_or_404(get_authenticated_user(request), source_id, target_id)
    if not aligning.ensure_sentence_alignment(pair):
        return _render_sentence_job(request, pair)
    position = request.GET.get("at", "")
    has_position = position.isdecimal() and len(position) < 10
    focus = (
        pair.groups.filter(position__lte=int(position)).last()
        if has_position
        else find_next_group_to_check(pair)
    )
    context: dict[str, Any] = {"focus": focus}
    if focus:
        preceding_groups = list(
            pair.groups.filter(position__lt=focus.position).reverse()[:CONTEXT_GROUP_COUNT]
        )
        following_groups = pair.groups.filter(position__gt=focus.position)[:CONTEXT_GROUP_COUNT]
        context["rows"] = build_group_rows(pair, [*reversed(preceding_groups), focus, *following_groups])
        context["skip_to"] = find_next_group_to_check(pair, focus)
    return _render_page(request, pair, "check", context)


def list_groups(request: HttpRequest, source_id: int, target_id: int) -> HttpResponse:
    pair = get_managed_pair_or_404(get_authenticated_user(request), source_id, target_id)
    if not aligning.ensure_sentence_alignment(pair):
        return _render_sentence_job(request, pair)
    page = get_page(request, pair.groups.all())
    return _render_page(request, pair, "groups", {"page": page, "rows": build_group_rows(pair, list(page))})


@require_POST
def correct_groups(request: HttpRequest, source_id: int, target_id: int) -> HttpResponse:
    pair = get_managed_pair_or_404(get_authenticated_user(request), source_id, target_id)
    form = GroupCorrectionForm(request.POST)
    if not form.is_valid():
        raise BadRequest
    corrected_group = pair.groups.filter(pk__in=form.group_ids).first()
    try:
        if "release" in request.POST:
            corrections.release_group(pair, form.group_ids[0])
        else:
            corrections.regroup_sentences(pair, form.group_ids, form.boundary)
    except InputError as error:
        messages.error(request, str(error))
        corrected_group = None
    if corrected_group and "next" in request.POST:
        next_group = find_next_group_to_check(pair, corrected_group)
        return redirect(_build_url("alignment", pair, **({"at": next_group.position} if next_group else {})))
    if page := request.GET.get("page"):
        # After an error the page stays at its top, where the message is.
        return redirect(
            _build_url("alignment-groups", pair, page=page)
            + (f"#at-{corrected_group.position}" if corrected_group else "")
        )
    return redirect(_build_url("alignment", pair, at=request.GET.get("at", "")))


@require_POST
def realign(request: HttpRequest, source_id: int, target_id: int) -> HttpResponse:
    pair = get_managed_pair_or_404(get_authenticated_user(request), source_id, target_id)
    if job := aligning.realign_sentences(pair):
        return redirect(job)
    messages.success(request, "The sentences were aligned again around the fixed groups.")
    return redirect(pair)


def manage_word_links(request: HttpRequest, source_id: int, target_id: int) -> HttpResponse:
    pair = get_managed_pair_or_404(get_authenticated_user(request), source_id, target_id)
    if not aligning.ensure_sentence_alignment(pair):
        return _render_sentence_job(request, pair)
    form = LinkImportForm(pair, *((request.POST, request.FILES) if request.method == "POST" else ()))
    if form.is_valid() and (links := form.read_file("links")):
        documents, sentences = (
            [pair.source, pair.target],
            [form.read_file("source"), form.read_file("target")],
        )
        if form.cleaned_data["first"] == "target":
            documents, sentences = documents[::-1], sentences[::-1]
        try:
            messages.success(
                request,
                moses.import_links(
                    documents[0], documents[1], links, sentences, revision=request.POST.get("revision", "")
                ),
            )
            return redirect(_build_url("alignment-words", pair))
        except InputError as error:
            form.add_error(None, str(error))
    context = {
        "form": form,
        "revision": store.compute_import_revision(pair),
        "status": aligning.get_word_alignment_status(pair),
        "imported": pair.own_links.filter(imported=True).count(),
    }
    return _render_page(request, pair, "words", context)


@require_POST
def align_words(request: HttpRequest, source_id: int, target_id: int) -> HttpResponse:
    pair = get_managed_pair_or_404(get_authenticated_user(request), source_id, target_id)
    if job := aligning.ensure_word_alignment(pair.source, pair.target).job:
        retry_job(job)
    return redirect(_build_url("alignment-words", pair))


@require_POST
def remove_imported_links(request: HttpRequest, source_id: int, target_id: int) -> HttpResponse:
    pair = get_managed_pair_or_404(get_authenticated_user(request), source_id, target_id)
    try:
        store.store_imported_links(pair, [], revision=request.POST.get("revision", ""))
        messages.success(request, "The imported links were removed.")
    except InputError as error:
        messages.error(request, str(error))
    return redirect(_build_url("alignment-words", pair))


def download_alignment(request: HttpRequest, source_id: int, target_id: int) -> HttpResponseBase:
    """Export in Moses format, with the document that the URL names first as the source."""
    pair = get_managed_pair_or_404(get_authenticated_user(request), source_id, target_id)
    source, target = pair.order_documents(source_id)
    if not aligning.ensure_sentence_alignment(pair):
        return _render_sentence_job(request, pair)
    # A correction between reading the groups and the tokens would shift every later line.
    with read_snapshot():
        store.refresh_pair(pair)
        alignment = store.read_alignment(pair)
        files, note = moses.export_files(
            source, target, alignment if source == pair.source else alignment.swap_sides()
        )
    archive = BytesIO()
    write_zip(archive, [*files, ("NOTE.txt", f"{note}\n".encode())] if note else files)
    archive.seek(0)
    name = f"{sanitize_file_name(source.text.name)}.{source.language}-{target.language}.zip"
    return FileResponse(archive, as_attachment=True, filename=name)


def _build_url(url_name: str, pair: Pair, **query: str | int) -> str:
    return reverse(url_name, args=[pair.source_id, pair.target_id], query=query)


def _render_sentence_job(request: HttpRequest, pair: Pair) -> HttpResponse:
    context = {"project": pair.source.text.project, "tab": "texts", "job": pair.sentence_job}
    return render(request, "jobs/job.html", context)


def _render_page(request: HttpRequest, pair: Pair, view: str, context: dict[str, Any]) -> HttpResponse:
    base_context = {
        "project": pair.source.text.project,
        "tab": "texts",
        "view": view,
        "pair": pair,
        "threshold": CONFIDENCE_THRESHOLD,
        "low_confidence_count": get_low_confidence_groups(pair).count(),
    }
    return render(request, f"alignments/{view}.html", base_context | context)
