"""The preview of a draft: the first sentences of each text, side by side."""

from itertools import zip_longest
from typing import NamedTuple

from annotator.intake.models import Draft
from annotator.intake.services.drafts import get_draft_options
from corpus.formats.encoding import get_encoding_label
from corpus.formats.raw.model import LanguageVersion, RawReadOptions, RawReadResult, RawText
from corpus.pipeline.segment import segment

MAX_PREVIEW_ROWS = 6
MAX_PREVIEW_TEXTS = 10
MAX_SAMPLE_WORDS = 4
# Per paragraph; enough for the sentences that are shown.
MAX_PREVIEW_CHARACTERS = 3000


class PreviewColumn(NamedTuple):
    version: LanguageVersion
    encoding: str
    # The first words with letters outside ASCII, which show at a glance whether the encoding is right.
    non_ascii_words: list[str]


class TextPreview(NamedTuple):
    name: str
    columns: list[PreviewColumn]
    # Each cell is a language and a text.
    rows: list[list[tuple[str, str]]]
    is_aligned: bool
    # The languages that the project has under this name already.
    stored_languages: list[str]


def build_previews(draft: Draft, reading: RawReadResult) -> list[TextPreview]:
    return [_build_preview(draft, text) for text in reading.texts[:MAX_PREVIEW_TEXTS]]


def _build_preview(draft: Draft, text: RawText) -> TextPreview:
    versions, options = text.versions, get_draft_options(draft)
    is_aligned = all(version.rows is not None for version in versions)
    if is_aligned:
        pieces_by_row = [
            dict(zip(version.rows or (), version.pieces[:MAX_PREVIEW_ROWS], strict=False))
            for version in versions
        ]
        row_numbers = sorted({number for pieces in pieces_by_row for number in pieces})[:MAX_PREVIEW_ROWS]
        cells = [
            [pieces.get(number, "")[:MAX_PREVIEW_CHARACTERS] for number in row_numbers]
            for pieces in pieces_by_row
        ]
    else:
        cells = [_get_first_sentences(version, options) for version in versions]
    languages = [version.language for version in versions]
    stored_languages = draft.project.texts.filter(name=text.name).values_list(
        "documents__language", flat=True
    )
    return TextPreview(
        name=text.name,
        columns=[
            PreviewColumn(version, get_encoding_label(version.encoding), _find_non_ascii_words(version))
            for version in versions
        ],
        rows=[list(zip(languages, row, strict=True)) for row in zip_longest(*cells, fillvalue="")],
        is_aligned=is_aligned,
        stored_languages=list(filter(None, stored_languages)),
    )


def _get_first_sentences(version: LanguageVersion, options: RawReadOptions) -> list[str]:
    pieces = [piece[:MAX_PREVIEW_CHARACTERS] for piece in version.pieces[:MAX_PREVIEW_ROWS]]
    tokens = segment([pieces], version.language, segmented=options.segmented, tokenized=options.tokenized)
    return [tokens.text((sentence,)) for sentence in tokens.sentences[:MAX_PREVIEW_ROWS]]


def _find_non_ascii_words(version: LanguageVersion) -> list[str]:
    words: dict[str, None] = {}
    for piece in (piece for piece in version.pieces if not piece.isascii()):
        words |= dict.fromkeys(word[:24] for word in piece.split() if not word.isascii())
        if len(words) >= MAX_SAMPLE_WORDS:
            break
    return list(words)[:MAX_SAMPLE_WORDS]
