"""Recognizing structured files, whose markup must not become words."""

import re
from collections import Counter

from corpus.errors import InputError
from corpus.formats.encoding import split_lines
from corpus.formats.raw.naming import parse_language_name

_HEAD_LENGTH = 20_000
_AS_TEXT = "save it as plain text"
_AS_CORPUS = "import it as annotated documents (import_conllu)"
_AS_SUBTITLES = "convert it to SRT, WebVTT, SBV or ASS"
_WITHOUT_LANGUAGE = "give it without a language"
_PROLOG = r"(?:<[?!][^<>]*>\s*)*+"
_TAG = r"<[A-Za-z][\w:.-]*(?:\s[^<>]*)?/?>"

# Name, advice, and a pattern for the start of the file. The first match counts.
_SIGNATURES = (
    ("PDF", _AS_TEXT, r"%PDF-"),
    ("RTF", _AS_TEXT, r"\{\\rtf"),
    ("LaTeX", _AS_TEXT, r"(?:%.*\n\s*)*+\\(?:documentclass|begin\{|(?:sub)*section|chapter)"),
    ("TMX", f"name it *.tmx and {_WITHOUT_LANGUAGE}", rf"{_PROLOG}<tmx\b"),
    ("XLIFF", "export it as TMX", rf"{_PROLOG}<xliff\b"),
    ("TTML", _AS_SUBTITLES, rf"{_PROLOG}<(?:tt:)?tt\b"),
    ("SAMI", _AS_SUBTITLES, r"(?i:<sami>)"),
    ("SCC", _AS_SUBTITLES, r"Scenarist_SCC"),
    ("TEI XML", _AS_TEXT, rf"{_PROLOG}<(?i:tei)"),
    ("MMAX2 XML", "import the whole project (import_mmax)", rf"{_PROLOG}<(?:words|markables|mmax_project)\b"),
    ("HTML", _AS_TEXT, rf"(?i:<!doctype html|{_PROLOG}<(?:html|head|body)\b)"),
    (
        "JSON",
        _AS_TEXT,
        r'(?:\[\s*)*+\{\s*"[^"\n]*"\s*:|(?:\[\s*)++"(?:[^"\\\n]|\\.)*+"\s*(?:,\s*"|\]\s*[,\]])',
    ),
    ("WebAnno TSV", _AS_TEXT, r"#FORMAT=WebAnno"),
    ("CoNLL", _AS_TEXT, r"#begin document|-DOCSTART-"),
    ("a Praat TextGrid", _AS_TEXT, r'File type = "ooTextFile'),
    ("a CHAT transcript", _AS_TEXT, r"@(?:UTF8|Begin)\s"),
    ("a gettext catalogue", "export it as TMX", r'(?:#.*\n\s*)*+msg(?:id|ctxt) "'),
    ("a treebank", _AS_TEXT, r"\( ?(?:ROOT|TOP)?\s*\(S\w*\s*\([A-Z]"),
)
_XML = re.compile(
    rf"<\?xml|<!(?i:doctype|element)|{_PROLOG}{_TAG}(?:\s*(?:\n|{_TAG})|.*</[\w:.-]+>\s*(?:\n|$))"
)
# MT output has <unk> for an unknown word.
_TAG_LINE = re.compile(rf"(?!<unk>){_TAG}|</[\w:.-]+>", re.I)
# Name, advice, and a pattern that most lines match.
_LINE_FORMATS = (
    ("CoNLL-U", _AS_CORPUS, r"[\d.-]+(?:\t[^\t]+){9}$"),
    (
        "CoNLL",
        _AS_TEXT,
        r"\d+(?:\t\S+){3,}$|\S+\s+\d+\s+\d+\s.*\s[-(\d|)]+$|\S+(?:\s+\S+){0,3}\s+(?:O|[BI]-\S+)$",
    ),
    ("CoNLL", _AS_TEXT, r"\d+ +\S+ .* _ +_(?: |$)"),
    ("brat standoff", "import the .txt file beside it", r"[TREAN]\d+\t\S+ \S"),
    ("MicroDVD or MPL2", _AS_SUBTITLES, r"[{\[]\d+[}\]][{\[]\d*[}\]]"),
    (
        "a transcript with time codes",
        _AS_SUBTITLES,
        r"\[?\d+:\d\d(?::\d\d)?(?:[.,]\d+)?(?:\]|$)|\d+:\d\d:\d\d\W",
    ),
    ("a bitext with ||| separators", "save it as a TSV table", r".* \|\|\| "),
    ("XML or HTML markup", _AS_TEXT, rf"{_TAG}.*</[\w:.-]+>$"),
)
# Before a tab, these are the layout of running text: list markers and speakers' names.
_LINE_PREFIX = re.compile(r"\(?\w{1,4}[.)]|\d+(?:\.\d+)+|\W|.{1,40}:")


def _get_head_lines(text: str) -> list[str]:
    lines = (line.strip()[:2000] for line in split_lines(text[:_HEAD_LENGTH]))
    return [line for line in lines if line and not line.startswith("#")]


def check_signature(text: str, file: str) -> None:
    """Refuse `text` if it starts like a format that is not read as raw text."""
    head = text[:_HEAD_LENGTH].lstrip()
    for name, advice, pattern in _SIGNATURES:
        if re.match(pattern, head):
            raise InputError(f"this is {name}, not plain text; {advice}", file=file)


def check_not_markup(text: str, file: str) -> None:
    """Refuse `text` if it is neither plain text nor a table."""
    check_signature(text, file)
    if _XML.match(text[:2000].lstrip()):
        cause = f"this is XML or HTML markup without <seg> elements, not plain text; {_AS_TEXT}"
        raise InputError(cause, file=file)
    lines = _get_head_lines(text)
    if sum(_TAG_LINE.fullmatch(line) is not None for line in lines) >= max(2, 0.05 * len(lines)):
        raise InputError(f"this is XML or HTML markup, not plain text; {_AS_TEXT}", file=file)
    for name, advice, pattern in _LINE_FORMATS:
        match_count = sum(re.match(pattern, line) is not None for line in lines)
        if match_count >= max(2, 0.45 * len(lines)):
            raise InputError(f"this is {name}, not plain text; {advice}", file=file)


def check_not_table(text: str, file: str) -> None:
    lines = _get_head_lines(text)
    rows = (line.split("\t") for line in lines)
    widths = Counter(len(cells) for cells in rows if len(cells) > 1 and not _LINE_PREFIX.fullmatch(cells[0]))
    has_tab_columns = max(widths.values(), default=0) >= max(2, 0.8 * len(lines))
    headings = [cell.strip('" ') for line in lines[:1] for cell in re.split("[,;|]", line)]
    has_header = " " not in "".join(lines[:1]) and len(set(map(parse_language_name, headings)) - {None}) > 1
    if has_tab_columns or has_header:
        advice = f"{_WITHOUT_LANGUAGE}, named *.tsv or *.csv, and choose its columns"
        raise InputError(f"this is a table, not plain text; {advice}", file=file)
