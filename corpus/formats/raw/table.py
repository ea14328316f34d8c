"""Tables of sentence pairs: their title, header and rows."""

from collections import Counter
from itertools import takewhile

from corpus import limits
from corpus.errors import InputError
from corpus.formats.notes import NoteCallback
from corpus.formats.raw.cells import RawTableRow, check_column_count
from corpus.formats.raw.characters import normalize_text
from corpus.formats.raw.columns import RawTableColumn, choose_columns
from corpus.formats.raw.headings import parse_heading
from corpus.formats.raw.model import LanguageVersion, RawReadOptions, RawReadResult, TableLayout
from corpus.formats.raw.naming import get_language
from corpus.formats.raw.plain import ends_sentence

# The header must be among this many rows, which allows for title rows above it.
MAX_HEADER_ROW = 10
_SAMPLE_ROW_COUNT = 200
_PREVIEW_ROW_COUNT = 3
_MAX_CELL_NOTES = 20
# What database dumps and the multilingual TED tables write for a missing translation.
_NULL_MARKERS = frozenset({"__NULL__", "_ _ NULL _ _", "\\N", "#N/A"})


def read_table(
    rows: list[RawTableRow], *, file: str, encoding: str, options: RawReadOptions, reading: RawReadResult
) -> list[LanguageVersion]:
    """Return a version for each chosen column, and add the table's layout and notes to `reading`."""
    rows = [_clean_row(row, options) for row in rows]
    rows = [row for row in rows if row.issues or (row.cells and not row.cells[0].startswith("```"))]
    if not rows:
        raise InputError("the file is empty", file=file)
    title, header, body = _split_rows(rows, options)
    widths = Counter(row.width for row in body)
    width = header.width if header else max(widths, key=lambda width: (widths[width], width), default=0)
    if not header:  # Spreadsheets export formatted columns that are empty.
        width = min(width, max(map(_count_filled_columns, body), default=0))
    check_column_count(width, file)
    sample = body[:: len(body) // _SAMPLE_ROW_COUNT + 1]
    columns = [
        RawTableColumn(
            index,
            header.get_cell(index) if header else "",
            _get_cells(sample, index) or _get_cells(body, index),
        )
        for index in range(width)
    ]
    layout = TableLayout(
        file=file,
        header=[column.title for column in columns] if header else [],
        rows=[[row.get_cell(index) for index in range(width)] for row in body[:_PREVIEW_ROW_COUNT]],
        column_count=width,
    )
    reading.tables.append(layout)
    selection = choose_columns(columns, file, options, reading.notes.append)
    layout.languages = {column.index: tag for column, tag in selection.items()}
    _check_width(body, width, file)
    _report_cell_issues(body, list(layout.languages), file, reading.notes.append)
    reading.notes += [f"{file}, line {row.line}: left out as the table's title" for row in title]
    has_named_columns = all(column.heading.tag or column.heading.is_text for column in selection)
    if header and options.header is None and not (has_named_columns or options.columns):
        advice = "if it is a pair, say so in the preview or with --no-header"
        reading.notes.append(f"{file}, line {header.line}: read as the header; {advice}")
    if not header and options.header is None and _resembles_header(body, list(layout.languages)):
        advice = "if it is a header, say so in the preview or with --header"
        reading.notes.append(f"{file}, line {body[0].line}: read as the first pair; {advice}")
    return [
        LanguageVersion(
            language=get_language(tag),
            file=file,
            encoding=encoding,
            layout=f"column {column.index + 1} of a table",
            paragraphs=[_get_cells(body, column.index)],
            rows=[row.line for row in body if row.get_cell(column.index)],
            is_language_inferred=not (options.languages and (options.columns or not column.heading.tag)),
        )
        for column, tag in selection.items()
    ]


def _clean_row(row: RawTableRow, options: RawReadOptions) -> RawTableRow:
    """Return `row` with clean cells, or with none if all are empty."""
    cells = [cell and normalize_text(cell, tokenized=options.tokenized) for cell in row.cells]
    cells = ["" if cell in _NULL_MARKERS else cell for cell in cells]
    return RawTableRow(row.line, cells if any(cells) else [], row.issues)


def _count_filled_columns(row: RawTableRow) -> int:
    return next((index + 1 for index in reversed(range(row.width)) if row.cells[index]), 0)


def _get_cells(rows: list[RawTableRow], index: int) -> list[str]:
    return [cell for row in rows if (cell := row.get_cell(index))]


def _split_rows(
    rows: list[RawTableRow], options: RawReadOptions
) -> tuple[list[RawTableRow], RawTableRow | None, list[RawTableRow]]:
    """Return the title rows, the header and the body."""
    if options.header is False:
        return [], None, rows
    title = list(takewhile(_is_title, rows[:MAX_HEADER_ROW]))
    if len(title) == min(len(rows), MAX_HEADER_ROW):  # The table has one column.
        title = []
    header_index = len(title) if options.header else None
    for index, row in enumerate(rows[:MAX_HEADER_ROW]):
        if sum(cell.endswith((".", "!", "?")) and " " in cell for cell in row.cells) > 1:
            break  # The pairs have begun, and a later "It" beside "Es" is one of them.
        if _is_header(row, options, is_first=index <= len(title)) or (
            index == len(title) and _is_above_number_column(row, rows[index + 1 : index + 20])
        ):
            header_index = index
            break
    if header_index is None:
        return title, None, rows[len(title) :]
    header = rows[header_index]
    # Concatenated files repeat the header.
    body = [row for row in rows[header_index + 1 :] if row.cells != header.cells]
    return rows[:header_index], _trim_header(header, body), body


def _trim_header(header: RawTableRow, body: list[RawTableRow]) -> RawTableRow:
    """Drop trailing empty headings, unless most rows fill their columns: a stray separator ends up there."""
    width = _count_filled_columns(header)
    is_filled = sum(any(row.cells[width:]) for row in body) * 2 > len(body)
    return header if is_filled else header._replace(cells=header.cells[:width])


def _is_title(row: RawTableRow) -> bool:
    filled = [cell for cell in row.cells if cell]
    return len(filled) == 1 and (filled[0].startswith("#") or not ends_sentence(filled[0]))


def _is_header(row: RawTableRow, options: RawReadOptions, *, is_first: bool) -> bool:
    """`is_first` says that only title rows are above `row`. A header elsewhere needs more evidence."""
    cells = {cell.casefold(): cell for cell in row.cells[: limits.TABLE_COLUMNS] if cell}.values()
    chosen_titles = {name.casefold() for name in options.columns if len(name) > 1 and not name.isdecimal()}
    if chosen_titles and chosen_titles <= {cell.casefold() for cell in cells}:
        return True
    headings = [heading for heading in map(parse_heading, cells) if heading.is_known]
    if not is_first:
        headings = [heading for heading in headings if heading.tag or heading.is_text]
    # "German" beside "Deutsch" is a pair.
    is_one_name = len(headings) == 2 and headings[0] == headings[1] and headings[0].is_language_only
    return len(headings) > 1 and not is_one_name


def _is_above_number_column(row: RawTableRow, following_rows: list[RawTableRow]) -> bool:
    """Return whether `row` has a word above a column of numbers, and no sentence."""
    return not any(map(ends_sentence, row.cells)) and any(
        cell.isalpha()
        and len(following_rows) > 1
        and all(next_row.get_cell(index).isdecimal() for next_row in following_rows)
        for index, cell in enumerate(row.cells)
    )


def _resembles_header(body: list[RawTableRow], indexes: list[int]) -> bool:
    def is_label(row: RawTableRow) -> bool:
        return all(cell.count(" ") < 3 and not ends_sentence(cell) for cell in map(row.get_cell, indexes))

    return len(body) > 1 and is_label(body[0]) and not is_label(body[1])


def _check_width(rows: list[RawTableRow], width: int, file: str) -> None:
    for row in rows:
        # A workbook has no separators, so a cell beside its table shifts nothing.
        if row.issues is None and any(row.cells[width:]):
            cause = f"this row has {len(row.cells)} cells, but the table has {width} columns"
            advice = "put a cell that holds the separator in quotes"
            raise InputError(f"{cause}; {advice}", file=file, line=row.line)


def _report_cell_issues(
    rows: list[RawTableRow], indexes: list[int], file: str, add_note: NoteCallback
) -> None:
    messages = []
    for row in rows:
        for index in indexes:
            if row.issues and (issue := row.issues.get(index)):
                messages.append(f"{file}, row {row.line}: column {index + 1} {issue.message}")
                if issue.is_error:
                    raise InputError(messages[-1])
    for message in messages[:_MAX_CELL_NOTES]:
        add_note(message)
    if len(messages) > _MAX_CELL_NOTES:
        add_note(
            f"{file}: {len(messages) - _MAX_CELL_NOTES:,} more cells hold dates, errors or formatted numbers"
        )
