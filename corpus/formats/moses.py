"""Word alignments as Moses writes them: a line of `0-0 1-2` for each sentence pair, counted from 0."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from corpus import limits
from corpus.alignment import Link
from corpus.errors import InputError
from corpus.formats.encoding import decode_text, split_lines
from corpus.formats.raw.characters import normalize_text

# Word processors turn the hyphen into a dash.
_LINK = re.compile(r"([0-9]{1,9})[-\u2010-\u2014\u2212]([0-9]{1,9})")
_SPACE = re.compile(r"[\s\ufeff\u200b\x1a]+")


def read_file(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(limits.FILE_BYTES + 1)


def read_lines(content: bytes, file: str, language: str = "") -> list[str]:
    """Return all lines, including empty ones, since the files are paired by line number.

    `language`, if known, narrows the candidate encodings.
    """
    if len(content) > limits.FILE_BYTES:
        raise InputError(f"a file may have at most {limits.FILE_BYTES >> 20} MB", file=file)
    lines = split_lines(decode_text(content, file, language=language)[0]) if content else []
    if not any(map(split_tokens, lines)):
        raise InputError("the file is empty", file=file)
    return lines


def split_tokens(line: str) -> list[str]:
    """Return the tokens of `line`, split as in an import of tokenized text."""
    return normalize_text(line, tokenized=True).split()


def strip_trailing_empty_lines(lines: list[str], expected_count: int) -> list[str]:
    """Return `lines` without the empty lines that follow the first `expected_count`."""
    return lines if any(map(split_tokens, lines[expected_count:])) else lines[:expected_count]


def read_links(content: bytes, file: str, lengths: Sequence[tuple[int, int]]) -> list[list[Link]]:
    """Return the links of each sentence pair. `lengths` has the source and target token count of each."""
    return parse_links(read_lines(content, file), file, lengths)


def parse_links(lines: list[str], file: str, lengths: Sequence[tuple[int, int]]) -> list[list[Link]]:
    lines = strip_trailing_empty_lines(lines, len(lengths))
    links = [_parse_line(line, file, line_number) for line_number, line in enumerate(lines, 1)]
    if len(links) != len(lengths):
        raise InputError(
            f"it has {len(links):,} lines for {len(lengths):,} sentence pairs; "
            "each pair needs one line, which is empty only if the pair has no links",
            file=file,
        )
    if problem := _find_out_of_range_link(links, lengths):
        line_number, (source, target) = problem
        source_length, target_length = lengths[line_number - 1]
        raise InputError(
            f"the link {source}-{target} lies outside its sentence pair, which has "
            f"{source_length} and {target_length} "
            f"tokens; {_describe_likely_cause(links, lengths)}",
            file=file,
            line=line_number,
        )
    return links


def format_links(links: Iterable[Link]) -> str:
    return " ".join(f"{source}-{target}" for source, target in links)


def format_words(words: Iterable[str]) -> str:
    """Join `words` with spaces. A space inside a token, which MMAX2 allows, becomes an underscore."""
    return " ".join("_".join(word.split()) or "_" for word in words)


def _parse_line(line: str, file: str, line_number: int) -> list[Link]:
    links = set()
    for item in filter(None, _SPACE.split(line)):
        match = _LINK.fullmatch(item)
        if match is None:
            raise InputError(f"{item[:40]!r} is not a link such as 0-1", file=file, line=line_number)
        links.add((int(match[1]), int(match[2])))
    return sorted(links)


def _find_out_of_range_link(
    links: list[list[Link]], lengths: Sequence[tuple[int, int]]
) -> tuple[int, Link] | None:
    for line_number, (line, (source_length, target_length)) in enumerate(zip(links, lengths, strict=True), 1):
        for source, target in line:
            if not (0 <= source < source_length and 0 <= target < target_length):
                return line_number, (source, target)
    return None


def _describe_likely_cause(links: list[list[Link]], lengths: Sequence[tuple[int, int]]) -> str:
    if not _find_out_of_range_link(
        [[(source - 1, target - 1) for source, target in line] for line in links], lengths
    ):
        return "the file seems to count from 1, and must count from 0"
    if not _find_out_of_range_link(
        links, [(target_length, source_length) for source_length, target_length in lengths]
    ):
        return "the file seems to have the two languages the other way round"
    return "the file may be for other tokens or other sentence pairs"
