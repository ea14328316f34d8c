"""Plain files of one sentence a line, with their Moses alignments."""

from collections.abc import Callable
from pathlib import Path

from corpus.alignment import Link
from corpus.errors import InputError
from corpus.formats import moses
from corpus.translation.parallel import Sentences, Translation

# A decoder that splits "'s" in two numbers the rest of that source sentence a little too high.
# Published outputs have such lines, and their published scores count them.
MAX_OVERFLOW_TOKENS = 3
MAX_OVERFLOW_LINE_FRACTION = 0.02

WarningCallback = Callable[[str], None]


def read_sentences(path: Path, language: str = "") -> Sentences:
    return split_sentences(moses.read_lines(moses.read_file(path), str(path), language))


def split_sentences(lines: list[str]) -> Sentences:
    """Split non-empty tokenized `lines` into sentences, dropping trailing empty lines."""
    sentences = [moses.split_tokens(line) for line in lines]
    while not sentences[-1]:
        sentences.pop()
    return sentences


def read_word_list(path: Path) -> list[str]:
    """Return the words of a file, separated by line breaks, spaces, commas or semicolons."""
    words = (word for line in read_sentences(path) for word in line)
    return [part for word in words for part in word.replace(";", ",").split(",") if part]


def validate_line_count(lines: list[str], sentence_count: int, file: str) -> list[str]:
    """Return exactly `sentence_count` lines, dropping trailing empty ones, or raise `InputError`."""
    lines = moses.strip_trailing_empty_lines(lines, sentence_count)
    if len(lines) != sentence_count:
        raise InputError(
            f"it has {len(lines):,} lines for {sentence_count:,} source sentences; "
            "each sentence needs one line, which is empty only if it has no translation",
            file=file,
            line=min(len(lines), sentence_count) + 1,
        )
    return lines


def read_translation(
    source: Sentences, text: Path, alignment: Path, warn: WarningCallback | None = None, *, language: str = ""
) -> Translation:
    """Read a tokenized translation and its alignment. See `parse_alignment` for `warn`."""
    lines = validate_line_count(
        moses.read_lines(moses.read_file(text), str(text), language), len(source), str(text)
    )
    sentences = [moses.split_tokens(line) for line in lines]
    link_lines = moses.read_lines(moses.read_file(alignment), str(alignment))
    return Translation(sentences, parse_alignment(source, sentences, link_lines, str(alignment), warn))


def parse_alignment(
    source: Sentences, target: Sentences, lines: list[str], file: str, warn: WarningCallback | None = None
) -> list[list[Link]]:
    """Parse Moses alignment `lines` and check that each link is within its sentence pair.

    With `warn`, links that slightly overflow a few source sentences are reported and dropped.
    """
    lines = validate_line_count(lines, len(source), file)
    lengths = [
        (len(source_length), len(target_length))
        for source_length, target_length in zip(source, target, strict=True)
    ]
    if warn is None:
        return moses.parse_links(lines, file, lengths)
    try:
        links = moses.parse_links(
            lines,
            file,
            [
                (source_length + MAX_OVERFLOW_TOKENS, target_length)
                for source_length, target_length in lengths
            ],
        )
    except InputError as error:
        # Report the failing line with its real length, and skip earlier lines that only overflow.
        skipped_count = (error.line or 1) - 1
        return moses.parse_links([""] * skipped_count + lines[skipped_count:], file, lengths)
    overflowing_lines = [
        line_index for line_index, line in enumerate(links) if line and line[-1][0] >= lengths[line_index][0]
    ]
    if len(overflowing_lines) > MAX_OVERFLOW_LINE_FRACTION * len(source):
        return moses.parse_links(lines, file, lengths)
    for line_index in overflowing_lines:
        links[line_index] = [link for link in links[line_index] if link[0] < lengths[line_index][0]]
    if overflowing_lines:
        warn(
            f"{file}, line {overflowing_lines[0] + 1}: a link lies past the end of its source sentence "
            f"({len(overflowing_lines):,} of {len(source):,} lines). The system tokenized those "
            "sentences another way; the links outside them are left out."
        )
    return links
