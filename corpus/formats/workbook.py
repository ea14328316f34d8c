"""A table as an Excel workbook."""

from collections.abc import Sequence
from io import BytesIO

from corpus.errors import InputError
from corpus.formats.tables import CellValue

MAX_ROWS = 1_048_576
MAX_CELL_LENGTH = 32_767


def write_workbook(title: str, rows: Sequence[Sequence[CellValue]]) -> bytes:
    """Return an xlsx file whose header is `rows[0]`. Strings are never converted to numbers or formulas."""
    from xlsxwriter import Workbook

    if len(rows) > MAX_ROWS:
        raise InputError(f"a workbook holds at most {MAX_ROWS:,} rows; export fewer texts, or CSV")
    buffer = BytesIO()
    with Workbook(buffer, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet(title)
        bold = workbook.add_format({"bold": True})
        for row_index, row in enumerate(rows):
            for column_index, value in enumerate(row):
                if isinstance(value, int | float):
                    sheet.write_number(row_index, column_index, value)
                elif value:
                    # XlsxWriter would take text in <r> tags for its own rich-text markup.
                    text = f"{value} " if value.startswith("<r>") else value
                    sheet.write_string(
                        row_index, column_index, text[:MAX_CELL_LENGTH], None if row_index else bold
                    )
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(rows) - 1, len(rows[0]) - 1)
        sheet.set_column(0, len(rows[0]) - 1, 16)
    return buffer.getvalue()
