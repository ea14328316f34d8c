"""Raw text past each limit."""

import io
import zipfile

from openpyxl import Workbook

from corpus import limits
from tests.support.limit_cases import LimitCase

_SENTENCE = "The old bridge, which she loved, was closed in May.\n"
_TOKEN_COUNT, _WORD_COUNT = 13, 10


def build_case(
    file: str, unit: str, count: int, refusal: str, *options: str, wrapper: str = "{}"
) -> LimitCase:
    """Return a case whose file repeats `unit` inside `wrapper`."""
    return LimitCase(lambda: {file: wrapper.format(unit * count)}, refusal, ("import_text", *options))


def build_workbook() -> dict[str, bytes]:
    template, content = io.BytesIO(), io.BytesIO()
    Workbook().save(template)
    rows = (b"<row>" + b"<c><v>1</v></c>" * 10 + b"</row>") * (limits.TABLE_CELLS // 10 + 1)
    with zipfile.ZipFile(template) as source, zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            is_sheet = name.endswith("sheet1.xml")
            target.writestr(
                name,
                b"<worksheet><sheetData>%s</sheetData></worksheet>" % rows if is_sheet else source.read(name),
            )
    return {"a.xlsx": content.getvalue()}


_TOO_MANY_TOKENS = "1,000,000 tokens"
_WORDS_PAST_LIMIT = limits.DOCUMENT_TOKENS // _WORD_COUNT + 1
_TMX_UNIT = f'<tu><tuv xml:lang="en"><seg>{_SENTENCE}</seg></tuv></tu>'
_CUE = f"1\n00:00:01,000 --> 00:00:02,000\n{_SENTENCE}\n"

RAW_CASES = {
    "raw lines": build_case("a.en.txt", "a\n", limits.FILE_LINES + 1, "5,000,000 lines"),
    "raw line without spaces": build_case("a.en.txt", "a", 20 * 2**20, "5,000 characters"),
    "raw punctuation without spaces": build_case("a.en.txt", "a,", 10 * 2**20, "without a space"),
    "raw runs of punctuation": build_case(
        "a.en.txt", "a," * 50_000 + "\n", 200, _TOO_MANY_TOKENS, "--trust-languages"
    ),
    "raw words": build_case("a.en.txt", _SENTENCE, 1_000_000, _TOO_MANY_TOKENS),
    "raw tokens": build_case(
        "a.en.txt", _SENTENCE, limits.DOCUMENT_TOKENS // _TOKEN_COUNT + 1, _TOO_MANY_TOKENS
    ),
    "raw sentence length": build_case("a.en.txt", "it ", 5001, "sentence 1 has 5,001", "--segmented"),
    "words in subtitles": build_case("a.en.srt", _CUE, _WORDS_PAST_LIMIT, _TOO_MANY_TOKENS),
    "words in segments": build_case(
        "a.en.sgm", f"<seg>{_SENTENCE}</seg>", _WORDS_PAST_LIMIT, _TOO_MANY_TOKENS
    ),
    "words in TMX": build_case(
        "a.tmx", _TMX_UNIT, _WORDS_PAST_LIMIT, _TOO_MANY_TOKENS, wrapper="<tmx>{}</tmx>"
    ),
    "words in a table": build_case(
        "a.tsv", f"Sie ist zu.\t{_SENTENCE}", _WORDS_PAST_LIMIT, _TOO_MANY_TOKENS, wrapper="de\ten\n{}"
    ),
    "empty cells": build_case("a.csv", "," * 29 + "\n", 2**20, "5,000,000 cells"),
    "columns": build_case("a.csv", "it is,", 4_000_000, "1,000 columns"),
    "workbook cells": LimitCase(build_workbook, "5,000,000 cells", ("import_text",)),
}
