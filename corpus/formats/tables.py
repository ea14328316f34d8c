"""Tables for spreadsheets and papers."""

import csv
import io
from collections.abc import Iterable, Sequence

CellValue = str | int | float | None

_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\n": " "}
    | {
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "*": "{*}",
        "–": "--",
        "−": "$-$",
    }
)


def write_csv(rows: Iterable[Sequence[CellValue]]) -> bytes:
    """Return CSV with a byte-order mark, so that Excel detects UTF-8. Formulas get a leading apostrophe."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(
        [
            f"'{value}"
            if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
            else value
            for value in row
        ]
        for row in rows
    )
    return buffer.getvalue().encode("utf-8-sig")


def write_latex(caption: str, header: Sequence[str], rows: Iterable[Sequence[str]], alignment: str) -> bytes:
    """Return a LaTeX table in booktabs style. `alignment` has an l or r for each column."""

    def format_row(row: Sequence[str]) -> str:
        return " & ".join(text.translate(_LATEX_ESCAPES) for text in row) + r" \\"

    lines = [
        r"% Needs \usepackage{booktabs}",
        r"\begin{table}",
        r"\centering",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        format_row(header),
        r"\midrule",
        *map(format_row, rows),
        r"\bottomrule",
        r"\end{tabular}",
        rf"\caption{{{caption.translate(_LATEX_ESCAPES)}}}",
        r"\end{table}",
    ]
    return "".join(f"{line}\n" for line in lines).encode()
