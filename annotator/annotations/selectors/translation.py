"""The translation that the editor shows beside a document."""

from annotator.alignments.services.aligning import (
    ensure_sentence_alignment,
    ensure_word_alignment,
    load_alignment,
)
from annotator.alignments.services.store import get_or_create_pair
from annotator.annotations.wire import TranslationContent, TranslationLanguage, TranslationState
from annotator.texts.models import Document
from annotator.texts.selectors import load_tokens
from corpus.alignment import Alignment, get_token_range
from corpus.document import Tokens
from corpus.languages import get_language_name, is_right_to_left


def get_translation_content(
    document: Document, language: str, *, known_state: str
) -> TranslationContent | None:
    """Return the translation of `document` in `language`, or else in the text's first other language.

    Return None if there is none, or if its alignment is still in `known_state`.
    """
    translations = list(document.text.documents.exclude(pk=document.pk))
    if not translations or not document.text.project.show_translation:
        return None
    target = next(
        (translation for translation in translations if translation.language == language), translations[0]
    )
    state = _ensure_alignment(document, target)
    if state == known_state:
        return None
    alignment = load_alignment(document, target) or Alignment(groups=[])
    target_tokens = load_tokens(target)
    return TranslationContent(
        language=target.language,
        right_to_left=is_right_to_left(target.language),
        languages=[
            TranslationLanguage(translation.language, get_language_name(translation.language))
            for translation in translations
        ],
        state=state,
        tokens=target_tokens,
        groups=_build_groups(alignment, load_tokens(document), target_tokens),
        ours=[source_index for source_index, _ in alignment.links],
        theirs=[target_index for _, target_index in alignment.links],
    )


def _ensure_alignment(source: Document, target: Document) -> TranslationState:
    """Queue the alignment jobs that are missing, and return the alignment's state."""
    pair = get_or_create_pair(source, target)
    if ensure_sentence_alignment(pair):
        return ensure_word_alignment(source, target).state
    return "failed" if pair.sentence_job and pair.sentence_job.failed else "sentences"


def _build_groups(
    alignment: Alignment, source_tokens: Tokens, target_tokens: Tokens
) -> list[tuple[int, int, int]]:
    """Return `TranslationContent.groups`. A target sentence without a source joins the preceding group."""
    groups: list[tuple[int, int, int]] = []
    target_end = 0
    for group in alignment.groups:
        if group.source:
            groups.append((get_token_range(source_tokens, group.source)[0], target_end, target_end))
        if group.target and groups:
            source_start, target_start, _ = groups[-1]
            target_end = get_token_range(target_tokens, group.target)[1]
            groups[-1] = (source_start, target_start, target_end)
    return groups
