"""Saving a page's tables and charts. Their templates link to `?download=NAME.csv`, `.tex` or `.svg`."""

from collections.abc import Callable, Mapping
from io import BytesIO

from django.http import FileResponse, Http404

from annotator.site.charts import Chart
from annotator.site.tables import Table

Exhibit = Table | Chart


def download_exhibit(
    filename: str, exhibits: Mapping[str, Callable[[], Exhibit | None]], basis: str = ""
) -> FileResponse:
    """`basis` says what was counted and what was left out. The file has it after the exhibit's note."""
    name, _, extension = filename.rpartition(".")
    match (exhibits[name]() if name in exhibits else None), extension:
        case Table() as table, "csv" | "tex":
            content = table.to_csv(basis) if extension == "csv" else table.to_latex(basis)
        case Chart() as chart, "svg":
            content = chart.to_svg(basis)
        case _:
            raise Http404
    return build_attachment(filename, content)


def build_attachment(filename: str, content: bytes | memoryview) -> FileResponse:
    return FileResponse(BytesIO(content), as_attachment=True, filename=filename)
