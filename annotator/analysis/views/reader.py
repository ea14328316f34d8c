"""The parallel reader, in which a lead can also correct a word's links."""

from io import BytesIO

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from annotator.accounts.access import get_authenticated_user
from annotator.alignments.access import get_managed_pair_or_404
from annotator.alignments.models import Pair
from annotator.alignments.services.aligning import load_alignment
from annotator.alignments.services.corrections import StaleAlignmentError
from annotator.analysis.forms import WordForm, WordLinksForm
from annotator.analysis.selectors.basis import describe_authors
from annotator.analysis.selectors.reader import ParallelReader
from annotator.analysis.services.word_alignment import (
    StaleWordLinksError,
    compute_links_revision,
    correct_word_links,
)
from annotator.analysis.views.metrics import render_section
from annotator.site.forms import report_errors
from annotator.site.paging import get_page
from corpus.analysis.reader import build_group_words

GROUP_PAGE_SIZE = 40


def _get_tokens_digest(pair: Pair) -> str:
    return pair.source.tokens_digest[:12] + pair.target.tokens_digest[:12]


def show_reader(request: HttpRequest, source_id: int, target_id: int) -> HttpResponseBase:
    pair = get_managed_pair_or_404(get_authenticated_user(request), source_id, target_id)
    source, target = pair.order_documents(source_id)
    if (alignment := load_alignment(source, target, with_links=False)) is None:
        return redirect(pair)
    reader = ParallelReader(source, target, alignment.groups)
    if "download" in request.GET:
        filename = f"{source.text.name}.{source.language}-{target.language}.txt"
        return FileResponse(BytesIO(reader.format_as_text().encode()), as_attachment=True, filename=filename)
    page = get_page(request, reader.groups, GROUP_PAGE_SIZE)
    form, correction, revision = WordForm(request.GET), None, ""
    if form.is_valid():
        correction = reader.get_link_choices(form.cleaned_data["word"], is_right=form.cleaned_data["right"])
        if correction is None:
            raise Http404
        if "page" not in request.GET:
            page = page.paginator.page((correction.group_number - 1) // GROUP_PAGE_SIZE + 1)
        revision = compute_links_revision(
            position for position, _, is_linked in correction.choices if is_linked
        )
    rows = [
        (group_number, build_group_words(reader.left, reader.right, group))
        for group_number, group in enumerate(page, page.start_index())
    ]
    return render_section(
        request,
        source.text.project,
        "reader",
        based_on=describe_authors(reader.works),
        works=reader.works,
        has_all_links=reader.cross_lingual_indexes[0].has_all_links,
        rows=rows,
        page=page,
        correction=None if "saved" in request.GET else correction,
        revision=revision,
        tokens=_get_tokens_digest(pair),
        pair=pair,
    )


@require_POST
def save_word_links(request: HttpRequest, source_id: int, target_id: int) -> HttpResponse:
    pair = get_managed_pair_or_404(get_authenticated_user(request), source_id, target_id)
    source, target = pair.order_documents(source_id)
    url = reverse("reader", args=[source_id, target_id])
    with report_errors(request, WordLinksForm(request.POST)) as values:
        if values:
            if values["tokens"] != _get_tokens_digest(pair):
                raise StaleAlignmentError
            document, translation = (target, source) if values["right"] else (source, target)
            word_url = f"{url}?{urlencode({'word': values['word'], 'right': values['right']})}"
            try:
                correct_word_links(
                    document, translation, values["word"], values["links"], revision=values["revision"]
                )
            except StaleWordLinksError as error:
                messages.error(request, str(error))
                return redirect(word_url)
            messages.success(request, "The links were saved. Aligning again will keep them.")
            return redirect(f"{word_url}&saved=yes#group-{request.POST.get('group', '')}")
    return redirect(url)
