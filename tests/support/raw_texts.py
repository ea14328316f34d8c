"""A short parallel text, and ways to save it."""

import csv
import io

from openpyxl import Workbook

from corpus.formats.files import write_zip
from corpus.formats.raw.model import RawReadOptions, RawSource
from corpus.formats.raw.reader import read_texts

ENGLISH = [
    "The old bridge was closed in May.",
    '"It is too weak," the city said.',
    "Cyclists, who loved it, protested; they wrote many letters.",
    "Now it is open again.",
]
GERMAN = [
    "Die alte Brücke wurde im Mai geschlossen.",
    "„Sie ist zu schwach“, erklärte die Stadt.",
    "Radfahrer, die sie liebten, protestierten; sie schrieben viele Briefe.",
    "Jetzt ist sie wieder geöffnet.",
]
PAIRS = list(zip(ENGLISH, GERMAN, strict=True))


def encode_lines(lines):
    return "".join(f"{line}\n" for line in lines).encode()


def encode_csv(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def encode_xlsx(**sheets):
    book, content = Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def encode_zip(files):
    content = io.BytesIO()
    write_zip(content, files.items())
    return content.getvalue()


def read_raw_file(file, content, language="", **options):
    return read_texts([RawSource(file, content, language)], options=RawReadOptions(**options))


def get_pieces(reading):
    """Assert that `reading` has one text and no problems, and return its pieces by language."""
    assert reading.problems == []
    (text,) = reading.texts
    return {version.language: version.pieces for version in text.versions}


def get_error_message(reading):
    assert reading.texts == []
    (problem,) = reading.problems
    return str(problem)
