"""Tokenizing and aligning the text that an MT system produced."""

import html
import re
from itertools import pairwise
from typing import Literal, NamedTuple

from msgspec.structs import replace

from corpus import limits
from corpus.alignment import Link
from corpus.errors import InputError
from corpus.formats import moses
from corpus.formats.raw.characters import normalize_text
from corpus.pipeline.segment import segment_pieces
from corpus.progress import Progress, ignore_progress
from corpus.translation.files import WarningCallback, parse_alignment, validate_line_count
from corpus.translation.parallel import Sentences, Translation, get_no_space_indexes

# What links count in a translation: the words between spaces, or tokens as `tokenize_translation` splits
# them.
# With "", the links themselves must show which.
LinkUnit = Literal["", "words", "tokens"]

_MOSES_ESCAPE = re.compile(r"&(?:apos|quot|amp|lt|gt|#91|#93|#124);")


class FileLines(NamedTuple):
    file: str
    lines: list[str]


def decode_lines(file: str, content: bytes, language: str = "") -> FileLines:
    return FileLines(file, moses.read_lines(content, file, language))


def read_output(
    source: Sentences,
    language: str,
    text: FileLines,
    links: FileLines | None = None,
    *,
    counting: LinkUnit = "",
    warn: WarningCallback | None = None,
    progress: Progress = ignore_progress,
) -> Translation:
    """Tokenize and align `text`. Without `links`, this runs the word aligner, which loads its model."""
    translation = tokenize_translation(text, len(source), language)
    if links is not None:
        return replace(translation, links=_parse_token_links(source, translation, links, counting, warn))
    from corpus.pipeline.alignment.words import align_words  # NumPy is slow to import.

    pairs = list(zip(source, translation.sentences, strict=True))
    return replace(translation, links=align_words(pairs, progress=progress))


def tokenize_translation(text: FileLines, sentence_count: int, language: str) -> Translation:
    """Return `text` as a tokenized translation of `sentence_count` sentences, without links."""
    lines = [
        _MOSES_ESCAPE.sub(lambda match: html.unescape(match[0]), normalize_text(line, tokenized=True))
        for line in validate_line_count(text.lines, sentence_count, text.file)
    ]
    if sum(line.count(" ") + 1 for line in lines) > limits.DOCUMENT_TOKENS:
        raise InputError(f"a translation may have at most {limits.DOCUMENT_TOKENS:,} words", file=text.file)
    tokens, starts = segment_pieces([lines], language, segmented=True)
    ranges = list(pairwise([*starts, len(tokens.words)]))
    sentences = [tokens.words[start:end] for start, end in ranges]
    return Translation(sentences, [[] for _ in lines], get_no_space_indexes(tokens, ranges))


def _parse_token_links(
    source: Sentences,
    target: Translation,
    link_lines: FileLines,
    counting: LinkUnit,
    warn: WarningCallback | None,
) -> list[list[Link]]:
    def parse_links(sentences: Sentences) -> list[list[Link]]:
        return parse_alignment(source, sentences, link_lines.lines, link_lines.file, warn)

    if counting == "tokens":
        return parse_links(target.sentences)
    word_groups = [
        _group_tokens_by_word(words, glued)
        for words, glued in zip(target.sentences, target.glued, strict=True)
    ]
    try:
        word_links = parse_links([[""] * len(line) for line in word_groups])
    except InputError as error:
        if counting == "words":
            raise
        return _parse_links_as_tokens(source, target, word_groups, link_lines, error)
    links = [
        sorted(
            {
                (source_index, token_index)
                for source_index, target_index in line
                for token_index in group[target_index]
            }
        )
        for line, group in zip(word_links, word_groups, strict=True)
    ]
    word_counts = [len(groups) for groups in word_groups]
    if not counting and links != word_links and not _has_links_to_last_words(word_links, word_counts):
        ambiguous_index = next(index for index, line in enumerate(links) if line != word_links[index])
        raise InputError(
            "the links could count the words between spaces or the tokens, with punctuation and clitics "
            "split off; say which they count",
            file=link_lines.file,
            line=ambiguous_index + 1,
        )
    return links


def _parse_links_as_tokens(
    source: Sentences,
    target: Translation,
    word_groups: list[list[list[int]]],
    link_lines: FileLines,
    word_error: InputError,
) -> list[list[Link]]:
    """Parse links that overflow the words as token indexes. A single overflowing line is not enough."""
    try:
        links = parse_alignment(source, target.sentences, link_lines.lines, link_lines.file)
    except InputError as token_error:
        raise max(word_error, token_error, key=lambda error: error.line or 0) from None
    split_lines = [line_index for line_index, glued in enumerate(target.glued) if glued and links[line_index]]
    overflow_count = sum(
        any(target_index >= len(word_groups[line_index]) for _, target_index in links[line_index])
        for line_index in split_lines
    )
    if 2 * overflow_count < len(split_lines):
        cause = f"{word_error.cause}. If the links count tokens and not the words between spaces, say so"
        raise InputError(cause, file=link_lines.file, line=word_error.line)
    return links


def _has_links_to_last_words(links: list[list[Link]], lengths: list[int]) -> bool:
    """Whether most lines link their last word, as a complete alignment of words does."""
    ends = [
        max(target_index for _, target_index in line) + 1 == length
        for line, length in zip(links, lengths, strict=True)
        if line
    ]
    return 2 * sum(ends) > len(ends)


def _group_tokens_by_word(words: list[str], glued: list[int]) -> list[list[int]]:
    """Return the token indexes of each space-separated word, dropping attached punctuation."""
    if not glued:
        return [[index] for index in range(len(words))]
    ends = sorted(set(range(len(words))).difference(glued))
    word_groups = (range(start + 1, end + 1) for start, end in pairwise([-1, *ends]))
    return [
        [index for index in group if any(map(str.isalnum, words[index]))] or list(group)
        for group in word_groups
    ]
