"""Which columns of a table hold text, and in which language."""

import os.path
import re
from collections.abc import Callable
from functools import cached_property
from string import ascii_uppercase

from corpus.errors import InputError
from corpus.formats.notes import NoteCallback
from corpus.formats.raw.headings import parse_heading
from corpus.formats.raw.model import RawReadOptions, build_sample
from corpus.formats.raw.naming import get_language, select_tags
from corpus.formats.raw.plain import ends_sentence
from corpus.languages import (
    COMMON_LANGUAGES,
    find_contradicting_language,
    get_language_name,
    identify_language,
)

# Words with a space between them, a script that needs none, or a sentence of one word.
_PROSE = re.compile(r"[^\W\d]\W* \W*[^\W\d]|[\u0e00-\u0eff\u3040-\u9fff]|[^\W\d] ?[.!?]$")
_MIN_TEMPLATE_LENGTH = 10
_ADVICE = "choose the columns in the preview, or with --columns and --languages"


class NotATableError(InputError):
    """There are no two columns of sentences."""


class RawTableColumn:
    def __init__(self, index: int, title: str, cells: list[str]) -> None:
        """`cells` is a sample of the non-empty cells, and `title` is empty without a header."""
        self.index, self.title, self.cells = index, title, cells
        self.heading = parse_heading(title)

    def __str__(self) -> str:
        return f"column {self.index + 1} ({self.title})" if self.title else f"column {self.index + 1}"

    @cached_property
    def is_prose(self) -> bool:
        return sum(_PROSE.search(cell[:200]) is not None for cell in self.cells) * 3 > len(self.cells)

    @cached_property
    def confirmed_tag(self) -> str | None:
        """The heading's language, unless the text contradicts it."""
        tag = self.heading.tag
        return (
            tag
            if tag and not find_contradicting_language(get_language(tag), build_sample(self.cells))
            else None
        )

    @cached_property
    def tag(self) -> str:
        return self.confirmed_tag or identify_language(build_sample(self.cells))

    @property
    def has_proper_names(self) -> bool:
        name_count = sum(cell.istitle() and not ends_sentence(cell) for cell in self.cells)
        return name_count >= 0.8 * len(self.cells)

    @property
    def is_repetitive(self) -> bool:
        """Categories and licence notices repeat, and sentences do not."""
        has_template = len(os.path.commonprefix(self.cells)) >= _MIN_TEMPLATE_LENGTH  # noqa: RUF071
        return len(self.cells) > 1 and (has_template or len(set(self.cells)) * 2 <= len(self.cells))


def parse_column_names(text: str) -> tuple[str, ...]:
    """Return `Options.columns` for a list such as "2,3" or "Source text, Target text"."""
    return tuple(filter(None, map(str.strip, text.split(","))))


def choose_columns(
    columns: list[RawTableColumn], file: str, options: RawReadOptions, add_note: NoteCallback
) -> dict[RawTableColumn, str]:
    """Return the language tag of each column to import."""
    if options.columns:
        selected = [_find_column(columns, name, file) for name in options.columns]
        if len(set(selected)) < len(selected):
            raise InputError(f"a column is chosen twice in {', '.join(options.columns)}", file=file)
        if len(options.languages) not in (0, len(selected)):
            cause = f"{len(selected)} columns were chosen, but {len(options.languages)} languages were named"
            raise InputError(cause, file=file)
        return dict(zip(selected, options.languages or [column.tag for column in selected], strict=True))
    tags = _get_tags_from_headings(columns, options)
    if not tags:
        text_columns = _find_text_columns(columns, file)
        if len(options.languages) == len(text_columns) and not any(
            column.confirmed_tag for column in text_columns
        ):
            return dict(zip(text_columns, options.languages, strict=True))
        tags = {column: column.tag for column in text_columns}
    selection = {}
    for matches in select_tags(tags.values(), options.languages, file):
        candidates = [column for column, tag in tags.items() if tag in matches]
        candidates = _filter_if_enough(
            candidates, lambda column: column.heading.is_language_only, min_count=1
        )
        candidates = _filter_if_enough(candidates, lambda column: column.heading.is_text, min_count=1)
        if len(candidates) > 1:
            name = get_language_name(get_language(matches[0]))
            cause = f"two columns are in {name}: {candidates[0]} and {candidates[1]}; {_ADVICE}"
            raise InputError(cause, file=file)
        selection[candidates[0]] = tags[candidates[0]]
    if not options.languages:
        skipped = [str(column) for column in columns if column.is_prose and column not in selection]
        if skipped:
            add_note(f"{file}: left out {', '.join(skipped)}")
    return selection


def _filter_if_enough(
    columns: list[RawTableColumn], predicate: Callable[[RawTableColumn], bool], *, min_count: int
) -> list[RawTableColumn]:
    """Return the columns that satisfy `predicate` if there are `min_count` of them, and otherwise all."""
    matches = list(filter(predicate, columns))
    return matches if len(matches) >= min_count else columns


def _find_column(columns: list[RawTableColumn], name: str, file: str) -> RawTableColumn:
    """`name` is a number from 1, a heading, or a spreadsheet's column letter."""
    by_name = dict(zip(ascii_uppercase.lower(), columns, strict=False))
    by_name |= {column.title.casefold(): column for column in reversed(columns) if column.title}
    by_name |= {str(column.index + 1): column for column in columns}
    if name.casefold() not in by_name:
        raise InputError(f"there is no column {name!r}; the table has {len(columns)} columns", file=file)
    return by_name[name.casefold()]


def _get_tags_from_headings(
    columns: list[RawTableColumn], options: RawReadOptions
) -> dict[RawTableColumn, str]:
    """Return the columns whose headings name their languages, or nothing if there are fewer than two."""
    tags = {column: column.heading.tag for column in columns if column.heading.tag}
    requested = set(map(get_language, options.languages))
    candidates = [
        column
        for column, tag in tags.items()
        if get_language(tag) in requested
        or (column.heading.is_language_only and get_language(tag) in COMMON_LANGUAGES)
        # "id", "MT" and "pronoun_it" look like languages too.
        or (
            column.is_prose
            and (column.heading.is_language_only or not column.heading.is_metadata)
            and (options.trust_languages or column.confirmed_tag)
        )
    ]
    if not requested:
        candidates = _filter_if_enough(candidates, lambda column: bool(column.cells), min_count=2)
        candidates = _filter_if_enough(candidates, lambda column: column.is_prose, min_count=2)
        if len(candidates) > 2 and not options.trust_languages:
            candidates = _filter_if_enough(candidates, lambda column: bool(column.confirmed_tag), min_count=2)
    return {column: tags[column] for column in candidates} if len(candidates) > 1 else {}


def _find_text_columns(columns: list[RawTableColumn], file: str) -> list[RawTableColumn]:
    candidates = [
        column
        for column in columns
        if column.is_prose
        and not column.heading.is_metadata
        and (column.heading.is_known or not column.has_proper_names)
    ]
    if len(candidates) < 2:
        cause = "a table needs a column of sentences for each of two or more languages"
        raise NotATableError(f"{cause}, separated by tabs, semicolons or commas; or {_ADVICE}", file=file)
    candidates = _filter_if_enough(
        candidates, lambda column: column.heading.is_text or bool(column.confirmed_tag), min_count=2
    )
    return _filter_if_enough(candidates, lambda column: not column.is_repetitive, min_count=2)
