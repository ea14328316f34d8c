"""SVG charts, shown with site/chart.html. They take the page's text colour, and stand alone when saved."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import cycle
from math import floor
from textwrap import wrap
from typing import NamedTuple

from django.utils.safestring import SafeString, mark_safe
from lxml import etree

from corpus.formats.xml import Element

WIDTH = 560
BLUE = "#3f88c5"
ORANGE = "#d9772b"
SERIES_COLOURS = (BLUE, ORANGE, "#4c9f70", "#a06cc0", "#8b9099", "#c9a227")
TEXT_COLOUR = "currentColor"
MAX_LABEL_LENGTH = 24
CAPTION_CHARACTER_WIDTH = 5.6
CAPTION_LINE_HEIGHT = 14


class ChartMark(NamedTuple):
    """One value. Without a value, only its text is shown."""

    label: str
    value: float | None
    text: str
    url: str = ""
    interval: tuple[float, float] | None = None
    # Drawn hollow: too few cases, or unfinished work.
    tentative: bool = False


@dataclass(frozen=True)
class Chart:
    title: str
    root: Element
    note: str = ""

    @property
    def inline(self) -> SafeString:
        return mark_safe(etree.tostring(self.root, encoding="unicode"))

    def to_svg(self, basis: str = "") -> bytes:
        """Return a standalone SVG file, with the note and `basis` under the chart."""
        root = deepcopy(self.root)
        width, height = map(float, root.get("viewBox", "").split()[2:])
        for line in wrap(f"{self.note} {basis}".strip(), int(width / CAPTION_CHARACTER_WIDTH)):
            height += CAPTION_LINE_HEIGHT
            _add_element(root, "text", line, x=4, y=height - 3, font_size=10)
        root.set("viewBox", f"0 0 {width:g} {height:g}")
        etree.strip_attributes(root, "href")
        return etree.tostring(root, encoding="UTF-8", xml_declaration=True)


def build_dot_chart(
    title: str, marks: Sequence[ChartMark], *, threshold: float | None = None, note: str = ""
) -> Chart:
    """One row for each mark, on a scale that ends at 1."""
    left, right, bottom = 165, WIDTH - 125, 26 * len(marks) + 8
    root = _create_canvas(title, bottom + 24)
    to_x, ticks = _build_scale(marks, left, right)
    for tick in ticks:
        _add_element(
            root,
            "line",
            x1=to_x(tick),
            x2=to_x(tick),
            y1=0,
            y2=bottom,
            stroke=TEXT_COLOUR,
            stroke_opacity=0.15,
        )
        _add_element(root, "text", f"{tick:g}", x=to_x(tick), y=bottom + 16, text_anchor="middle")
    if threshold is not None:
        _add_threshold_line(root, x1=to_x(threshold), x2=to_x(threshold), y1=0, y2=bottom)
    for row_index, mark in enumerate(marks):
        y, group = 26 * row_index + 17, _add_mark_group(root, mark)
        # So that a click anywhere in the row follows its link.
        _add_element(group, "rect", x=0, y=y - 13, width=WIDTH, height=26, fill_opacity=0)
        _add_element(group, "text", _truncate_label(mark.label), x=left - 12, y=y + 4, text_anchor="end")
        _add_element(group, "text", mark.text, x=right + 14, y=y + 4)
        if mark.interval:
            _add_element(
                group,
                "line",
                x1=to_x(mark.interval[0]),
                x2=to_x(mark.interval[1]),
                y1=y,
                y2=y,
                stroke=BLUE,
                stroke_width=2,
            )
        if mark.value is not None:
            _add_dot(group, mark, to_x(mark.value), y, 5)
    return Chart(title, root, note)


def build_series_chart(title: str, marks: Sequence[ChartMark], *, threshold: float, note: str = "") -> Chart:
    """Marks from left to right, on a scale that ends at 1."""
    left, bottom = 40, 190
    root = _create_canvas(title, bottom + 30)
    to_y, ticks = _build_scale(marks, bottom, 12)
    for tick in ticks:
        _add_element(
            root,
            "line",
            x1=left,
            x2=WIDTH,
            y1=to_y(tick),
            y2=to_y(tick),
            stroke=TEXT_COLOUR,
            stroke_opacity=0.15,
        )
        _add_element(root, "text", f"{tick:g}", x=left - 8, y=to_y(tick) + 4, text_anchor="end")
    _add_threshold_line(root, x1=left, x2=WIDTH, y1=to_y(threshold), y2=to_y(threshold))
    step = (WIDTH - left) / max(len(marks), 1)
    for index, mark in enumerate(marks):
        x = left + step * (index + 0.5)
        if mark.value is not None:
            _add_dot(_add_mark_group(root, mark), mark, x, to_y(mark.value), 5 if step > 12 else 2.5)
        if len(marks) <= 3:
            _add_element(root, "text", _truncate_label(mark.label), x=x, y=bottom + 22, text_anchor="middle")
    if len(marks) > 3:
        _add_element(root, "text", _truncate_label(marks[0].label), x=left, y=bottom + 22)
        _add_element(
            root, "text", _truncate_label(marks[-1].label), x=WIDTH, y=bottom + 22, text_anchor="end"
        )
    return Chart(title, root, note)


def build_bar_chart(title: str, rows: Mapping[str, Sequence[ChartMark]], *, note: str = "") -> Chart:
    """A group of bars for each row. Marks with the same label share a colour, and each is named."""
    marks = [mark for row_marks in rows.values() for mark in row_marks]
    colours = dict(zip(dict.fromkeys(mark.label for mark in marks), cycle(SERIES_COLOURS), strict=False))
    values = [0.0, *(mark.value or 0 for mark in marks)]
    left = 165
    right = (
        WIDTH
        - 12
        - 6.6 * max((len(f"{_truncate_label(mark.label)} {mark.text}") for mark in marks), default=0)
    )
    unit = (right - left) / (max(values) - min(values) or 1)
    zero, height = left - unit * min(values), 16 * len(marks) + 10 * len(rows)
    root = _create_canvas(title, height)
    _add_element(root, "line", x1=zero, x2=zero, y1=0, y2=height, stroke=TEXT_COLOUR, stroke_opacity=0.3)
    y = 5
    for name, group in rows.items():
        _add_element(
            root, "text", _truncate_label(name), x=left - 10, y=y + 8 * len(group) + 3, text_anchor="end"
        )
        for mark in group:
            bar = _add_mark_group(root, mark._replace(label=f"{name} {mark.label}".strip()))
            length, colour = unit * (mark.value or 0), colours[mark.label]
            style: dict[str, str | float] = {
                "fill": colour,
                "stroke": colour,
                "fill_opacity": 1 - mark.tentative,
            }
            _add_element(
                bar, "rect", "", x=zero + min(length, 0), y=y + 1, width=abs(length), height=12, **style
            )
            _add_element(
                bar,
                "text",
                f"{_truncate_label(mark.label)} {mark.text}".strip(),
                x=zero + max(length, 0) + 6,
                y=y + 11,
            )
            y += 16
        y += 10
    return Chart(title, root, note)


def build_heat_map(
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    marks: Mapping[tuple[str, str], ChartMark],
    *,
    note: str = "",
) -> Chart:
    """A grid whose cells darken with their value, from 0 to 1."""
    left = 165
    top = 16 + 4.6 * max((len(_truncate_label(column)) for column in columns), default=0)
    cell_width = max(34.0, min(54.0, (WIDTH - left - 80) / max(len(columns), 1)))
    root = _create_canvas(title, top + 28 * len(rows) + 4, max(WIDTH, left + cell_width * len(columns) + 80))
    for column_index, column in enumerate(columns):
        transform = f"translate({left + cell_width * (column_index + 0.4):.1f} {top - 6:.1f}) rotate(-40)"
        _add_element(root, "text", _truncate_label(column), transform=transform)
    for row_index, row in enumerate(rows):
        y = top + 28 * row_index
        _add_element(root, "text", _truncate_label(row), x=left - 10, y=y + 18, text_anchor="end")
        for column_index, column in enumerate(columns):
            mark, x = marks.get((row, column)), left + cell_width * column_index
            group = _add_mark_group(root, mark) if mark else root
            opacity = 0.1 + 0.6 * max(mark.value or 0, 0) if mark else 0.04
            _add_element(
                group,
                "rect",
                x=x,
                y=y,
                width=cell_width - 2,
                height=26,
                rx=3,
                fill=BLUE,
                fill_opacity=opacity,
            )
            if mark:
                _add_element(
                    group, "text", mark.text, x=x + cell_width / 2 - 1, y=y + 18, text_anchor="middle"
                )
    return Chart(title, root, note)


def _create_canvas(title: str, height: float, width: float = WIDTH) -> Element:
    root = etree.Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width:g} {height:g}")
    root.attrib.update({"fill": TEXT_COLOUR, "font-family": "sans-serif", "font-size": "12", "role": "group"})
    root.set("aria-label", title)
    return root


def _add_element(parent: Element, tag: str, text: str = "", **values: str | float) -> Element:
    attributes = {
        name.replace("_", "-"): value if isinstance(value, str) else f"{value:.5g}"
        for name, value in values.items()
    }
    element = etree.SubElement(parent, tag, attributes)
    element.text = text
    return element


def _add_mark_group(root: Element, mark: ChartMark) -> Element:
    group = _add_element(root, "a", href=mark.url) if mark.url else _add_element(root, "g")
    _add_element(group, "title", f"{mark.label}: {mark.text}")
    return group


def _add_dot(parent: Element, mark: ChartMark, x: float, y: float, radius: float) -> None:
    opacity = 0 if mark.tentative else 1
    _add_element(
        parent, "circle", cx=x, cy=y, r=radius, fill=BLUE, fill_opacity=opacity, stroke=BLUE, stroke_width=1.5
    )


def _add_threshold_line(root: Element, **coordinates: float) -> None:
    _add_element(root, "line", "", stroke=ORANGE, stroke_width=1.5, stroke_dasharray="5 4", **coordinates)


def _build_scale(
    marks: Sequence[ChartMark], start: float, end: float
) -> tuple[Callable[[float], float], list[float]]:
    """Return a function from value to coordinate, and the ticks. The scale covers 0 to 1 and `marks`."""
    values = [value for mark in marks for value in (mark.value, *(mark.interval or ())) if value is not None]
    fifths = floor(5 * min([0.0, *values]) + 1e-9)
    ticks = [fifth / 5 for fifth in range(5, fifths - 1, -2 if fifths < -2 else -1)]
    return lambda value: start + (end - start) * (5 * value - fifths) / (5 - fifths), ticks


def _truncate_label(label: str) -> str:
    return label if len(label) <= MAX_LABEL_LENGTH else f"{label[: MAX_LABEL_LENGTH - 1]}…"
