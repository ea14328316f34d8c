"""The lead's page: find a sentence, choose a token, and correct it."""

from typing import Any, NamedTuple

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.accounts.access import get_authenticated_user
from annotator.corrections.forms import CorrectionForm
from annotator.corrections.services import SpanExpansionError, correct_text
from annotator.texts.access import get_managed_document_or_404
from annotator.texts.models import Document
from annotator.texts.selectors import load_tokens
from corpus.document import Tokens
from corpus.errors import InputError

PAGE_SIZE = 25
MAX_JOINED_TOKENS = 6
MAX_LISTED_CORRECTIONS = 10


class SentenceRow(NamedTuple):
    number: int
    # The position and the word of each token.
    tokens: list[tuple[int, str]]
    is_selected: bool


def correction_page(request: HttpRequest, document_id: int) -> HttpResponse:
    document = get_managed_document_or_404(get_authenticated_user(request), document_id)
    if request.method == "POST":
        return _apply_correction(request, document)
    tokens, query = load_tokens(document), request.GET.get("q", "").strip()
    selected_token = _parse_number(request.GET.get("token", ""), limit=len(tokens.words))
    nearby_token = _parse_number(request.GET.get("near", ""), limit=len(tokens.words))
    target_sentence = next(
        (tokens.sentence_of(position) for position in (selected_token, nearby_token) if position is not None),
        None,
    )
    if number := _parse_number(query, limit=len(tokens.sentences) + 1):
        target_sentence, query = number - 1, ""
    sentence_indexes = (
        _find_sentences(tokens, query) if query and target_sentence is None else range(len(tokens.sentences))
    )
    page_number = request.GET.get("page") if target_sentence is None else target_sentence // PAGE_SIZE + 1
    page = Paginator(sentence_indexes, PAGE_SIZE).get_page(page_number)
    context = {
        "project": document.text.project,
        "tab": "texts",
        "document": document,
        "query": query,
        "page": page,
        "sentences": [
            SentenceRow(
                sentence_index + 1,
                [(position, tokens.words[position]) for position in range(*tokens.sentences[sentence_index])],
                sentence_index == target_sentence,
            )
            for sentence_index in page
        ],
        "selected_token": selected_token,
        "confirming_count": _parse_number(request.GET.get("asked", ""), limit=MAX_JOINED_TOKENS + 1),
        "actions": {} if selected_token is None else _build_token_actions(tokens, selected_token),
        "corrections": document.corrections.select_related("author").order_by("-pk")[:MAX_LISTED_CORRECTIONS],
    }
    return render(request, "corrections/page.html", context)


def _parse_number(text: str, *, limit: int) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 10 and int(text) < limit else None


def _find_sentences(tokens: Tokens, query: str) -> list[int]:
    """Return the indexes of the sentences that contain `query`, ignoring spaces, which may be the error."""
    normalized_query = "".join(query.casefold().split())
    texts = ("".join(tokens.words[start:end]).casefold().replace(" ", "") for start, end in tokens.sentences)
    return [sentence_index for sentence_index, text in enumerate(texts) if normalized_query in text]


def _build_token_actions(tokens: Tokens, position: int) -> dict[str, Any]:
    start, end = tokens.sentences[tokens.sentence_of(position)]
    is_first, is_last = start == 0, end == len(tokens.words)
    boundaries = [
        ("Begin a new sentence here", None, position, position > start),
        (
            "Give the words before this to the previous sentence",
            start,
            position,
            position > start and not is_first,
        ),
        ("Give this and the rest to the next sentence", end, position, position > start and not is_last),
        ("Join with the previous sentence", start, None, not is_first),
        ("Join with the next sentence", end, None, not is_last),
    ]
    return {
        "word": tokens.words[position],
        "joins": [
            (count, " + ".join(tokens.words[position : position + count]))
            for count in range(2, min(MAX_JOINED_TOKENS, end - position) + 1)
        ],
        "boundaries": [(label, old, new) for label, old, new, is_possible in boundaries if is_possible],
    }


def _apply_correction(request: HttpRequest, document: Document) -> HttpResponse:
    form = CorrectionForm(request.POST)
    try:
        if not form.is_valid():
            raise InputError("the form was not sent as it was shown")
        outcome = correct_text(
            document=document,
            correction=form.build_correction(load_tokens(document)),
            seen=form.cleaned_data["seen"],
            author=get_authenticated_user(request),
            widen=form.cleaned_data["widen"],
        )
    except SpanExpansionError as error:
        messages.warning(request, f"Nothing is changed yet: {error}.")
        position, count = form.cleaned_data["token"], form.cleaned_data["count"] or 2
        return redirect(f"{request.path}?token={position}&asked={count}#chosen")
    except InputError as error:
        messages.error(request, f"Nothing was changed: {error}.")
    else:
        messages.success(request, f"{outcome.stored}. Every annotation and alignment has followed.")
        for note in outcome.notes:
            messages.warning(request, note)
    return redirect(f"{request.path}?near={form.cleaned_data.get('token', 0)}#chosen")
