"""The cells of TSV and CSV files."""

import csv
import re
from collections import Counter
from contextlib import suppress
from itertools import islice, takewhile
from typing import NamedTuple

from corpus import limits
from corpus.errors import InputError
from corpus.formats.encoding import split_lines
from corpus.formats.raw.characters import remove_inline_tags, unescape_entities
from corpus.formats.raw.naming import parse_language_name

SEPARATORS = ("\t", ";", ",", "|")
# Excel's separator hint, and the file headers of an Anki export.
_DIRECTIVE = re.compile(r'"?sep=|#(?:separator|html|tags|columns|deck|notetype|\w+ column):', re.I)
_ANKI_SOUND = re.compile(r"\[sound:[^\[\]]*\]")

csv.field_size_limit(limits.FILE_BYTES)


class CellIssue(NamedTuple):
    """Why a workbook's cell is not read as it is shown."""

    message: str
    is_error: bool = False


class RawTableRow(NamedTuple):
    line: int
    cells: list[str]
    # By column index. None unless the row is from a workbook.
    issues: dict[int, CellIssue] | None = None

    @property
    def width(self) -> int:
        return len(self.cells)

    def get_cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


def check_cell_count(cell_count: int, file: str) -> None:
    if cell_count > limits.TABLE_CELLS:
        raise InputError(f"a table may have at most {limits.TABLE_CELLS:,} cells", file=file)


def check_column_count(column_count: int, file: str) -> None:
    if column_count > limits.TABLE_COLUMNS:
        raise InputError(f"a table may have at most {limits.TABLE_COLUMNS:,} columns", file=file)


def read_delimited_rows(text: str, file: str) -> list[RawTableRow]:
    """Return the rows that are not empty."""
    check_cell_count(max(map(text.count, SEPARATORS)) + text.count("\n"), file)
    if not re.search(r'[^\s;,|"]', text):
        return []
    lines = split_lines(text)
    directives = [line.lower() for line in takewhile(_DIRECTIVE.match, lines)]
    lines[: len(directives)] = [""] * len(directives)
    rows = [
        row for row in _split_rows(lines, file, is_quoted="#separator:tab" in directives) if any(row.cells)
    ]
    if "#html:true" in directives:
        for row in rows:
            row.cells[:] = (
                unescape_entities(remove_inline_tags(_ANKI_SOUND.sub("", cell))) for cell in row.cells
            )
    return rows


def _split_rows(lines: list[str], file: str, *, is_quoted: bool) -> list[RawTableRow]:
    sample = [line[:10_000] for line in islice(filter(None, lines), 500)]
    separator = _detect_separator(sample)
    has_quotes = any('"' in line for line in lines)
    if not has_quotes:
        check_column_count(max(line.rstrip(separator).count(separator) for line in lines) + 1, file)
    if separator != "\t" or is_quoted:
        return _parse_quoted_rows(lines, separator, file)
    if has_quotes:
        with suppress(InputError):
            rows = _parse_quoted_rows(lines, separator, file)
            if _is_quoted(lines, rows):
                return rows
    return [RawTableRow(line_number, line.split("\t")) for line_number, line in enumerate(lines, 1) if line]


def _is_quoted(lines: list[str], rows: list[RawTableRow]) -> bool:
    """Spreadsheets quote cells, but in a corpus's TSV a quotation mark is part of the sentence."""
    if any("\t" in cell and ("\n" in cell or row.width == 1) for row in rows for cell in row.cells):
        return False  # One sentence opened a quotation, and another closed it.
    raw_cells = [cell for line in lines for cell in line.strip().split("\t") if cell]
    return (
        len(rows) < len(lines)
        or any('""' in cell for cell in raw_cells)
        or any("\t" in cell for row in rows for cell in row.cells)
        or all(cell.startswith('"') for cell in raw_cells if not cell.isdecimal())
        # Excel quotes exactly the cells that hold a comma.
        or all(cell.startswith('"') == ("," in cell) for cell in raw_cells)
    )


def _detect_separator(lines: list[str]) -> str:
    """Return the separator of a header such as "en,de", or else the one that splits `lines` most evenly."""
    for separator in SEPARATORS if lines else ():
        cells = lines[0].split(separator)
        # With a space after the separator, "English, German" may be the title of a table.
        if len(cells) > 1 and all(cell == cell.lstrip() and _is_language_heading(cell) for cell in cells):
            return separator
    return max(SEPARATORS, key=lambda separator: _score_separator(lines, separator))


def _is_language_heading(cell: str) -> bool:
    return parse_language_name(cell.strip('" ')) is not None


def _score_separator(lines: list[str], separator: str) -> float:
    """Return the fraction of rows that have the most common cell count, if that is at least 2."""
    rows = csv.reader(lines, delimiter=separator, quoting=csv.QUOTE_NONE if separator == "\t" else 0)
    widths = Counter(len(row) for row in rows if row)
    row_counts = [count for width, count in widths.items() if width > 1]
    # Sentences hold commas by chance, and the other separators hardly ever.
    score = max(row_counts, default=0) / (widths.total() or 1) * (0.7 if separator == "," else 1)
    # In a sentence a space follows the comma or semicolon, and between cells it seldom does.
    text = "\n".join(lines)
    is_punctuation = separator != "\t" and text.count(f"{separator} ") == text.count(separator)
    return score / 2 if is_punctuation else score


def _parse_quoted_rows(lines: list[str], separator: str, file: str) -> list[RawTableRow]:
    padded = (line.rstrip(" ") + "\n" for line in lines)
    reader = csv.reader(padded, delimiter=separator, strict=True, skipinitialspace=True)
    rows: list[RawTableRow] = []
    line_number = 1
    try:
        for cells in reader:
            if reader.line_num > line_number:
                _check_multiline_row(RawTableRow(line_number, cells), separator, file)
            rows.append(RawTableRow(line_number, cells))
            line_number = reader.line_num + 1
    except csv.Error as error:
        cause = 'a quoted cell does not end where it should; inside one, write "" for a quotation mark'
        raise InputError(cause, file=file, line=line_number) from error
    return rows


def _check_multiline_row(row: RawTableRow, separator: str, file: str) -> None:
    """Refuse a cell that holds whole rows, because one sentence opened a quotation and another closed it."""
    # In a sentence, a space follows a comma or semicolon, or it stands between digits.
    bare_separator = re.compile(rf"(?<!\d){re.escape(separator)}(?!\s)|{re.escape(separator)}(?![\s\d])")
    for cell in row.cells:
        if 0 < cell.count("\n") * (row.width - 1) <= len(bare_separator.findall(cell)):
            cause = "a quotation mark opens a cell here that takes in the following row"
            advice = 'put the cell in quotes, and write "" for the quotation mark inside it'
            raise InputError(f"{cause}; {advice}", file=file, line=row.line)
