"""Tables of metrics, shown with site/table.html, downloaded, or printed by a command."""

from dataclasses import dataclass

from corpus.formats.tables import CellValue, write_csv, write_latex


@dataclass(frozen=True)
class Cell:
    """`text` is displayed; `value` is written to CSV."""

    value: CellValue = None
    text: str = ""
    url: str = ""
    warning: str = ""
    # Shown in place of the text, each with its own link.
    parts: tuple["Cell", ...] = ()

    @property
    def is_number(self) -> bool:
        return isinstance(self.value, int | float)

    @property
    def plain(self) -> str:
        return f"{self.text} ({self.warning})" if self.warning else self.text


def build_text_cell(text: str, url: str = "", warning: str = "") -> Cell:
    return Cell(text, text, url, warning)


def build_count_cell(number: int, url: str = "") -> Cell:
    return Cell(number, f"{number:,}", url if number else "")


def build_decimal_cell(
    number: float | None, url: str = "", *, decimal_places: int = 3, warning: str = ""
) -> Cell:
    if number is None:
        return Cell(text="–")
    return Cell(number, f"{number:z.{decimal_places}f}".replace("-", "−"), url, warning)


def build_percent_cell(fraction: float | None, url: str = "") -> Cell:
    return Cell(text="–") if fraction is None else Cell(fraction, f"{fraction:.1%}", url)


def build_list_cell(parts: list[Cell]) -> Cell:
    text = "; ".join(part.text for part in parts)
    return Cell(text, text, parts=tuple(parts))


@dataclass(frozen=True)
class Table:
    title: str
    headings: list[str]
    rows: list[list[Cell]]
    note: str = ""

    @property
    def columns(self) -> list[tuple[str, bool]]:
        """Each heading, and whether its column holds numbers."""
        return [
            (heading, any(row[index].is_number for row in self.rows))
            for index, heading in enumerate(self.headings)
        ]

    @property
    def aligned_rows(self) -> list[list[tuple[Cell, bool]]]:
        numeric = [is_numeric for _, is_numeric in self.columns]
        return [list(zip(row, numeric, strict=True)) for row in self.rows]

    def to_csv(self, basis: str = "") -> bytes:
        """`basis` gets a last column, so that every row stays a row of data."""
        heads, extra_cells = (
            ([*self.headings, "Basis"], [f"{self.note} {basis}".strip()]) if basis else (self.headings, [])
        )
        return write_csv([heads, *([*(cell.value for cell in row), *extra_cells] for row in self.rows)])

    def to_latex(self, basis: str = "") -> bytes:
        alignment = "".join("r" if is_numeric else "l" for _, is_numeric in self.columns)
        caption = (
            " ".join(filter(None, [f"{self.title.rstrip('.')}.", self.note, basis])) if basis else self.title
        )
        return write_latex(
            caption, self.headings, ([cell.text for cell in row] for row in self.rows), alignment
        )

    def __str__(self) -> str:
        lines = [self.headings, *([cell.plain for cell in row] for row in self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        justifiers = [str.rjust if is_numeric else str.ljust for _, is_numeric in self.columns]
        padded = (
            "  ".join(
                justify(text, width) for justify, text, width in zip(justifiers, line, widths, strict=True)
            )
            for line in lines
        )
        return "\n".join([self.title, *(line.rstrip() for line in padded)])
