"""The cells of xlsx workbooks, as a spreadsheet shows them."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import date, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any

from babel.numbers import format_decimal

from corpus.errors import InputError
from corpus.formats.files import ZipArchive
from corpus.formats.raw.cells import CellIssue, RawTableRow, check_cell_count

# The number formats that mean the same in Excel and in CLDR, such as 0%, 0.00 and #,##0.
_SIMPLE_NUMBER_FORMAT = re.compile(r"[#,]*0+(?:\.0+)?%?")
_NO_RESULT = CellIssue(
    "holds a formula without a stored result; open the workbook in a spreadsheet program and save it, "
    "and put ' before a text that starts with =",
    is_error=True,
)


def read_sheets(content: bytes, file: str) -> dict[str, list[RawTableRow]]:
    """Return the non-empty rows of each visible sheet that has any, by its title."""
    has_formulas = zipfile.is_zipfile(io.BytesIO(content)) and _scan_parts(content, file)
    sheets: dict[str, list[RawTableRow]] = {}
    try:
        with warnings.catch_warnings(action="ignore"):
            formulas = {
                (title, line, column)
                for title, line, cells in (_iter_rows(content, file, data_only=False) if has_formulas else ())
                for column, cell in enumerate(cells)
                if cell.data_type == "f"
            }
            for title, line, cells in _iter_rows(content, file, data_only=True):
                row = RawTableRow(line, [""] * len(cells), issues := {})
                for column, cell in enumerate(cells):
                    if cell.value is not None:
                        row.cells[column], issue = _format_cell(cell)
                        if issue:
                            issues[column] = issue
                    # The type "str" marks a formula whose stored result is the empty string.
                    elif formulas and (title, line, column) in formulas and cell.data_type != "str":
                        issues[column] = _NO_RESULT
                if any(row.cells) or issues:
                    sheets.setdefault(title, []).append(row)
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        raise InputError("this is not an xlsx workbook, or it is damaged", file=file) from error
    return sheets


def _scan_parts(content: bytes, file: str) -> bool:
    """Check the limits, which openpyxl is too slow to reach in time. Return whether there are formulas."""
    archive = ZipArchive(io.BytesIO(content), file)
    cell_count, has_formulas = 0, False
    for path in archive.walk():
        if path.endswith(".xml"):
            try:
                part = archive.read(path)
            except InputError as error:
                raise InputError(f"{path}: {error.cause}", file=file) from error
            if "worksheets/" in path:
                cell_count += sum(map(part.count, (b"<c ", b"<c>", b"<c/", b":c ")))
                check_cell_count(cell_count, file)
                has_formulas = has_formulas or any(tag in part for tag in (b"<f>", b"<f ", b":f>"))
    return has_formulas


def _iter_rows(content: bytes, file: str, *, data_only: bool) -> Iterator[tuple[str, int, tuple[Any, ...]]]:
    from openpyxl import load_workbook  # Slow to import.

    cell_count = 0
    with closing(load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)) as workbook:
        for sheet in workbook.worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()
                for line, cells in enumerate(sheet.iter_rows(), 1):
                    # This includes the gaps between cells, which openpyxl fills.
                    cell_count += len(cells) + 1
                    check_cell_count(cell_count, file)
                    yield sheet.title, line, cells


def _format_cell(cell: Any) -> tuple[str, CellIssue | None]:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if cell.data_type == "e":
        return "", CellIssue(f"holds the error {value}, and counts as empty")
    if isinstance(value, str):
        return unescape(value), None
    if isinstance(value, bool):
        return str(value).upper(), None
    if isinstance(value, date | time | timedelta):
        text = str(value).removesuffix(" 00:00:00")
        return text, CellIssue(f"holds a date or time, which is read as {text}")
    if _SIMPLE_NUMBER_FORMAT.fullmatch(cell.number_format):
        with localcontext(rounding=ROUND_HALF_UP, prec=400):
            return format_decimal(Decimal(str(value)), cell.number_format, locale="en"), None
    text = f"{value:.15g}"
    is_plain = cell.number_format in ("General", "@")
    return text, None if is_plain else CellIssue(f"holds a formatted number, which is read as {text}")
