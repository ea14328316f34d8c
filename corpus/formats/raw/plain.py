"""Plain text: running, hard-wrapped, or one sentence a line."""

import re
from collections import Counter
from itertools import groupby, pairwise

from corpus.formats.raw.characters import SOFT_HYPHEN, normalize_text

_CLOSERS = "\"'“”‘’»«›‹)\\]"
_SENTENCE_END = re.compile(rf"[.!?…:。！？؟।][{_CLOSERS} ]{{0,6}}$")
_INNER_BOUNDARY = re.compile(rf"[^\W\d]{{3}}[.!?][{_CLOSERS}]* [\"“„«»]?[^\W\da-z]|[。！？].")
_LIST_ITEM = re.compile(r"[•*▪‣] |\(?\d{1,2}\) ")
_WORD = re.compile(r"\w+(?:-\w+)*")
# After these, a hyphen stands for a left-out part: "Ein- und Ausgang".
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder", "bzw", "sowie", "et", "ou"})
# No editor or mail program wraps at more characters than this.
MAX_WRAP_WIDTH = 200
_MAX_SAMPLED_LINES = 10_000


def ends_sentence(line: str) -> bool:
    return _SENTENCE_END.search(line[-8:]) is not None


def split_line_blocks(lines: list[str]) -> list[list[str]]:
    """Return the runs of non-empty lines."""
    return [list(run) for has_text, run in groupby(lines, key=bool) if has_text]


def read_plain_paragraphs(
    raw_lines: list[str], language: str, *, tokenized: bool
) -> tuple[list[list[str]], str]:
    """Return the paragraphs, and the name of the detected layout."""
    lines = [normalize_text(line, tokenized=tokenized) for line in raw_lines]
    blocks = split_line_blocks(lines)
    lengths = sorted(len(line) for line in lines if line)
    width = lengths[len(lengths) * 9 // 10] if lengths else 0
    if width <= MAX_WRAP_WIDTH and _is_wrapped(blocks, width):
        return _unwrap_lines(raw_lines, lines, width, language, tokenized), "hard-wrapped text"
    sample = [line for line in lines if line][:: len(lengths) // _MAX_SAMPLED_LINES + 1]
    if sum(_INNER_BOUNDARY.search(line) is not None for line in sample) * 3 >= len(sample):
        return [[line] for line in lines if line], "running text"
    return blocks, "one sentence a line"


def _is_full_line(line: str, next_line: str, width: int) -> bool:
    """Return whether the next word would not fit in 85% of `width`, which allows for proportional fonts."""
    return len(line) + 1 + len(next_line.partition(" ")[0]) > 0.85 * width


def _is_wrapped(blocks: list[list[str]], width: int) -> bool:
    breaks = [pair for block in blocks for pair in pairwise(block)]
    breaks = breaks[:: len(breaks) // _MAX_SAMPLED_LINES + 1]
    mid_sentence_count = sum(
        not ends_sentence(line) and (next_line[0].islower() or _is_full_line(line, next_line, width))
        for line, next_line in breaks
    )
    # In a short text, most breaks may fall after a sentence by chance.
    is_flush = len(breaks) < 10 and all(_is_full_line(line, next_line, width) for line, next_line in breaks)
    has_continuation = any(not ends_sentence(line) and next_line[0].islower() for line, next_line in breaks)
    return mid_sentence_count * 5 > len(breaks) * 2 or (is_flush and has_continuation)


def _unwrap_lines(
    raw_lines: list[str], lines: list[str], width: int, language: str, tokenized: bool
) -> list[list[str]]:
    vocabulary = Counter(_WORD.findall(" ".join(lines).lower()))
    paragraphs: list[list[str]] = []
    parts: list[str] = []
    for (raw_line, line), (next_raw_line, next_line) in pairwise(
        [*zip(raw_lines, lines, strict=True), ("", "")]
    ):
        if not line:
            continue
        is_indented = _get_indent(next_raw_line) > _get_indent(raw_line) and ends_sentence(line)
        if not next_line or is_indented or not _is_continued(line, next_line, width):
            paragraphs.append([normalize_text("".join([*parts, line]), tokenized=tokenized)])
            parts = []
        elif tokenized:
            parts.append(line + " ")
        elif raw_line.rstrip().endswith(SOFT_HYPHEN):
            parts.append(line)
        else:
            parts.append(_resolve_line_end(line, next_line, language, vocabulary))
    return paragraphs


def _get_indent(raw_line: str) -> int:
    return len(raw_line) - len(raw_line.lstrip())


def _is_continued(line: str, next_line: str, width: int) -> bool:
    if _LIST_ITEM.match(next_line):
        return False
    if next_line[0].islower() or _is_full_line(line, next_line, width):
        return True
    # A short line is a heading or the end of a paragraph.
    return not ends_sentence(line) and (line.endswith((",", "-")) or len(line) > 0.6 * width)


def _resolve_line_end(line: str, next_line: str, language: str, vocabulary: Counter[str]) -> str:
    """Return `line` ready to be joined to `next_line`: with a space, its hyphen, or neither."""
    next_word = _WORD.match(next_line)
    if not (next_word and line.endswith("-") and line[-2:-1].isalnum()) or next_word[0] in _CONJUNCTIONS:
        return line + " "
    last_word = _WORD.findall(line)[-1]
    joined_count, hyphenated_count = (
        vocabulary[f"{last_word}{separator}{next_word[0]}".lower()] for separator in ("", "-")
    )
    # The more frequent spelling in the text wins. Otherwise, a German compound continues in upper case.
    is_german_word = language == "de" and next_word[0].islower() and last_word[-1].islower()
    return line[:-1] if joined_count > hyphenated_count or (is_german_word and not hyphenated_count) else line
