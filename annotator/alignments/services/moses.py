"""Word alignments to and from Moses files, which have a line for each group with two sides."""

from collections.abc import Sequence
from html import unescape
from typing import NamedTuple
from unicodedata import normalize

from django.db import transaction

from annotator.alignments.services import store
from annotator.alignments.services.aligning import store_sentence_groups
from annotator.texts.models import Document
from annotator.texts.selectors import load_tokens
from corpus.alignment import Alignment, Group, ManualLinks, Range, get_token_range
from corpus.errors import InputError
from corpus.formats import moses
from corpus.names import sanitize_file_name

NamedContent = tuple[str, bytes]


class MosesExport(NamedTuple):
    files: list[NamedContent]
    # A description of the links that the files omit, or "".
    note: str


def export_files(source: Document, target: Document, alignment: Alignment) -> MosesExport:
    """Return the files of tokenized sentence pairs, and the links file if every group has its links."""
    range_pairs = _get_token_ranges(source, target, alignment.groups)
    name = sanitize_file_name(source.text.name)
    files = {
        f"{name}.{document.language}": [
            moses.format_words(load_tokens(document).words[slice(*range_pair[side])])
            for range_pair in range_pairs
        ]
        for side, document in enumerate((source, target))
    }
    note = ""
    if alignment.has_all_links:
        lines = [
            [
                (source_index - source_range[0], target_index - target_range[0])
                for source_index in range(*source_range)
                for target_index in alignment.targets_by_position.get(source_index, ())
                if target_range[0] <= target_index < target_range[1]
            ]
            for source_range, target_range in range_pairs
        ]
        files[f"{name}.{source.language}-{target.language}.align"] = list(map(moses.format_links, lines))
        if omitted_count := len(alignment.links) - sum(map(len, lines)):
            note = (
                f"Left out: {omitted_count:,} of your own links, "
                "whose words are now in different sentence groups."
            )
    return MosesExport(
        [(name, "".join(f"{line}\n" for line in file_lines).encode()) for name, file_lines in files.items()],
        note,
    )


@transaction.atomic
def import_links(
    source: Document,
    target: Document,
    links: NamedContent,
    sentences: Sequence[NamedContent | None] = (),
    *,
    revision: str = "",
) -> str:
    """Store the Moses file `links` for two sentence-aligned documents, and return a summary message.

    `sentences` are the tokenized source and target files that the links were computed from. Each that is
    passed must match its document line by line. `revision` is as for `store.lock_for_import`.
    """
    pair = store.get_or_create_pair(source, target)
    store.lock_for_import(pair, revision)
    is_forward = source == pair.source
    stored_alignment = store.read_alignment(pair, with_links=False)
    current_groups = (stored_alignment if is_forward else stored_alignment.swap_sides()).groups
    lines = moses.read_lines(links[1], links[0])
    groups = _choose_groups(source, target, current_groups, lines)
    ranges = _get_token_ranges(source, target, groups)
    for side, (document, file) in enumerate(zip((source, target), sentences, strict=False)):
        if file:
            _check_sentences(document, file, [range_pair[side] for range_pair in ranges])
    lengths = [
        (source_range[1] - source_range[0], target_range[1] - target_range[0])
        for source_range, target_range in ranges
    ]
    links_by_line = moses.parse_links(lines, links[0], lengths)

    imported_links = []
    for (source_range, target_range), line_links in zip(ranges, links_by_line, strict=True):
        document_links = [
            (source_range[0] + source_index, target_range[0] + target_index)
            for source_index, target_index in line_links
        ]
        reversed_links = sorted((target_index, source_index) for source_index, target_index in document_links)
        imported_links.append(
            ManualLinks(source_range, target_range, document_links)
            if is_forward
            else ManualLinks(target_range, source_range, reversed_links)
        )
    if groups is not current_groups:
        store_sentence_groups(source, target, groups)
    store.store_imported_links(pair, imported_links)
    summary = f"Imported {sum(map(len, links_by_line)):,} links for {len(links_by_line):,} sentence pairs."
    return (
        summary
        if groups is current_groups
        else f"{summary} The sentences are now paired one to one, as in the file."
    )


def _choose_groups(source: Document, target: Document, groups: list[Group], lines: list[str]) -> list[Group]:
    """Return 1:1 groups if the file has a line per sentence and no fixed group conflicts, else `groups`."""
    sentence_count, matched_count = source.sentence_count, sum(group.is_matched for group in groups)
    if (
        matched_count
        < sentence_count
        == target.sentence_count
        == len(moses.strip_trailing_empty_lines(lines, sentence_count))
        and len(moses.strip_trailing_empty_lines(lines, matched_count)) != matched_count
        and all(group.source == group.target and len(group.source) == 1 for group in groups if group.fixed)
    ):
        return [Group((index,), (index,)) for index in range(sentence_count)]
    return groups


def _get_token_ranges(
    source: Document, target: Document, groups: Sequence[Group]
) -> list[tuple[Range, Range]]:
    source_tokens, target_tokens = load_tokens(source), load_tokens(target)
    return [
        (get_token_range(source_tokens, group.source), get_token_range(target_tokens, group.target))
        for group in groups
        if group.is_matched
    ]


def _check_sentences(document: Document, file: NamedContent, ranges: Sequence[Range]) -> None:
    name, content = file
    lines = moses.strip_trailing_empty_lines(moses.read_lines(content, name, document.language), len(ranges))
    words = load_tokens(document).words
    for line_number, (line, (start, end)) in enumerate(zip(lines, ranges, strict=False), 1):
        expected = moses.format_words(words[start:end])
        if _normalize_line(moses.format_words(moses.split_tokens(line))) != _normalize_line(expected):
            cause = (
                f"these are not the tokens of sentence pair {line_number} in {document}: {expected[:200]!r}"
            )
            raise InputError(cause, file=name, line=line_number)
    if len(lines) != len(ranges):
        raise InputError(f"it has {len(lines):,} lines for {len(ranges):,} sentence pairs", file=name)


def _normalize_line(line: str) -> str:
    """Return `line` unescaped and case-folded, since Moses's scripts change both but keep the tokens."""
    return normalize("NFC", unescape(line)).casefold()
