"""Correcting a document's tokens. Every stored position is remapped in the same transaction."""

from typing import NamedTuple

import msgspec
from django.db import transaction
from django.template.defaultfilters import pluralize

from annotator.accounts.models import User
from annotator.annotations.models import StoredCorrection
from annotator.annotations.services.rewriting import lock_annotations
from annotator.corrections import alignments
from annotator.corrections.markables import AffectedCounts, remap_markables
from annotator.review.services.decisions import preserve_decisions
from annotator.site.reports import format_count
from annotator.texts.models import Document
from annotator.texts.selectors import load_tokens
from annotator.texts.services import refresh_document, replace_tokens
from corpus.corrections import Boundary, Correction, PositionMapping, Rewording
from corpus.document import Tokens
from corpus.errors import InputError, StaleVersionError
from corpus.formats.mmax2.rewording import apply_rewording_to_source
from corpus.formats.mmax2.source import Mmax2Source


class StaleTextError(StaleVersionError, InputError):
    def __init__(self) -> None:
        super().__init__("someone corrected this text after you opened the page; this is how it stands now")


class SpanExpansionError(InputError):
    def __init__(self, count: int) -> None:
        super().__init__(
            f"{format_count(count, 'markable')} cover{pluralize(count, 's,')} only some of these tokens "
            "and would cover the whole word, which splitting it again does not undo"
        )


class CorrectionResult(NamedTuple):
    stored: StoredCorrection
    # What the lead should know about markables that could not simply move.
    notes: list[str]


@transaction.atomic
def correct_text(
    *, document: Document, correction: Correction, seen: str, author: User | None, widen: bool = False
) -> CorrectionResult:
    """Apply `correction`, whose positions refer to the tokens with the `tokens_digest` `seen`.

    Raises `SpanExpansionError` if a join would extend markables, unless `widen` allows it.
    """
    annotations = lock_annotations(document.annotations.all())
    # A copy, so that the caller's keeps its digest if the transaction is rolled back.
    caller_document = document
    try:
        document = Document.objects.select_related("text").get(pk=document.pk)
    except Document.DoesNotExist:
        raise InputError("the text has been deleted") from None
    if seen != document.tokens_digest:
        raise StaleTextError
    old_tokens = load_tokens(document)
    new_tokens, position_mapping = (
        correction.apply_to_tokens(old_tokens),
        PositionMapping.from_correction(correction, old_tokens),
    )
    alignments.remap_alignments(document, correction, old_tokens)
    counts = AffectedCounts()
    with preserve_decisions(document, position_mapping.rewording):
        replace_tokens(document, new_tokens)
        for annotation in annotations:
            annotation.document = document
            remap_markables(annotation, position_mapping, counts)
        if counts.widened_count and not widen:
            raise SpanExpansionError(counts.widened_count)
    if isinstance(correction, Rewording) and correction.length_change:
        for source in document.sources.all():
            decoded_source = msgspec.msgpack.decode(source.content, type=Mmax2Source)
            source.content = apply_rewording_to_source(
                decoded_source, correction, len(old_tokens.words)
            ).encode()
            source.save(update_fields=["content"])
    stored_correction = document.corrections.create(
        before=seen,
        content=msgspec.json.encode(position_mapping).decode(),
        description=_describe_correction(correction, old_tokens),
        author=author,
    )
    refresh_document(caller_document)
    return CorrectionResult(stored_correction, _build_notes(position_mapping, counts))


def _describe_correction(correction: Correction, tokens: Tokens) -> str:
    def quote_words(*words: str) -> str:
        return " ".join(f"“{word}”" for word in words)

    match correction:
        case Rewording(start, end, words):
            verb = (
                "Split"
                if correction.length_change > 0
                else "Joined"
                if correction.length_change
                else "Corrected"
            )
            old_text, new_text = quote_words(*tokens.words[start:end]), quote_words(*words)
            position, action = (
                start,
                f"{verb} {old_text} {'into' if correction.length_change else 'to'} {new_text}",
            )
        case Boundary(int(position), int(new_position)):
            old_word, new_word = tokens.words[position], tokens.words[new_position]
            action = f"Moved its start from {quote_words(old_word)} to {quote_words(new_word)}"
        case Boundary(int(position), None):
            action = "Joined it with the one before"
        case _:
            position = correction.new or 0
            action = f"Began a new one at {quote_words(tokens.words[position])}"
    return f"Sentence {tokens.sentence_of(position) + 1:,}: {action}"


def _build_notes(position_mapping: PositionMapping, counts: AffectedCounts) -> list[str]:
    templates = [
        (counts.widened_count, "covered only some of the joined tokens, and now cover{s} the whole word"),
        (counts.duplicate_count, "now cover{s} the same words as another one, and both are kept"),
        (counts.split_count, "covered just this token, and now cover{s} all its parts"),
        (
            counts.unmerged_count,
            "for the second sentence or paragraph hold{s} values or links, and stay{s} apart",
        ),
    ]
    notes = [
        f"{format_count(count, 'markable')} {text.format(s=pluralize(count, 's,'))}."
        for count, text in templates
        if count
    ]
    if position_mapping.paragraphs:
        outcome = "is removed" if position_mapping.paragraphs.new is None else "has moved"
        notes.append(f"The paragraph break there {outcome} as well.")
    return notes
