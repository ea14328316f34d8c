"""Segment markup: the SGML and XML test sets of WMT, IWSLT and NIST.

The SGML files have bare "&" and "<", and excerpts of them have unbalanced tags. An XML parser rejects both
and an HTML parser drops text, so tags are matched one at a time.
"""

import re

from msgspec import Struct

from corpus.errors import InputError
from corpus.formats.notes import NoteCallback
from corpus.formats.raw.characters import normalize_text, remove_inline_tags, unescape_entities
from corpus.formats.raw.naming import parse_declared_language

_SEGMENT_START = re.compile(r"<seg[\s>/]", re.I)
_SEGMENT_BOUNDARY = re.compile(r"</seg\s*>|<seg[\s>/]", re.I)
_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<[?!][^<>]*>|<(?P<end>/?)(?P<name>[A-Za-z][\w:.-]*+)(?P<rest>[^<>]*+)>", re.S
)
_ATTRIBUTE = re.compile(r"""(?<![\w:-])([\w:-]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_CDATA = re.compile(r"<!\[CDATA\[(.*)\]\]>", re.S)
# For each element that encloses one language's text: the attribute that names the language.
_LANGUAGE_ATTRIBUTES = {
    "srcset": "srclang",
    "refset": "trglang",
    "tstset": "trglang",
    "src": "lang",
    "ref": "lang",
    "hyp": "lang",
}
_PARAGRAPHS = frozenset({"p", "hl", "h1", "headline", "poster"})
_CONTAINERS = frozenset({"", "mteval", "dataset", "collection", "doc", "p", *_LANGUAGE_ATTRIBUTES})
_METADATA = frozenset(
    {"url", "description", "keywords", "talkid", "title", "translator", "reviewer", "speaker"}
)


class Track(Struct):
    """One document in one language, by one translator or system."""

    # Empty for segments outside any <doc>.
    document_id: str
    # Empty where the file does not declare it.
    language: str
    author: str
    is_system_output: bool
    line: int
    segment_ids: list[str] = []
    segments: list[str] = []
    paragraph_starts: list[int] = []


def is_segment_markup(text: str) -> bool:
    return text[:1000].lstrip().startswith("<") and _SEGMENT_START.search(text) is not None


def read_tracks(text: str, file: str, *, tokenized: bool, add_note: NoteCallback) -> list[Track]:
    """Return one track for each document and language: its source or first reference, if it has one."""
    parser = _Parser(text, file, tokenized)
    parser.parse()
    if parser.skipped_elements:
        names = ", ".join(f"<{name}>" for name in sorted(parser.skipped_elements))
        add_note(f"{file}: the text in {names} is left out, since it is in no <seg>")
    tracks: dict[tuple[str, str], Track] = {}
    skipped_authors: dict[str, None] = {}
    for track in sorted(parser.tracks, key=lambda track: track.is_system_output):
        first = tracks.setdefault((track.document_id, track.language), track)
        if first is not track:
            if first.author == track.author:
                cause = f"the document id {track.document_id!r} was used on line {first.line} already"
                raise InputError(cause, file=file, line=track.line)
            skipped_authors[track.author] = None
    if skipped_authors:
        add_note(f"{file}: one translation for each language is read; left out: {', '.join(skipped_authors)}")
    return list(tracks.values())


class _Parser:
    def __init__(self, text: str, file: str, tokenized: bool) -> None:
        self.text, self.file, self.tokenized = text, file, tokenized
        self.tracks: list[Track] = []
        self.skipped_elements: set[str] = set()
        self._line, self._line_offset = 1, 0
        self._track: Track | None = None
        self._document_count = 0
        self._document_id = self._system_id = self._language = self._author = ""
        self._is_system_output = False
        self._starts_paragraph = True

    def parse(self) -> None:
        offset, element = 0, ""
        while tag := _TAG.search(self.text, offset):
            self._skip_text(offset, tag.start(), element)
            offset = tag.end()
            if not tag["name"]:
                continue
            name = tag["name"].lower()
            attributes = {
                key.lower(): unescape_entities("".join(values))
                for key, *values in _ATTRIBUTE.findall(tag["rest"])
            }
            is_empty = tag["rest"].endswith("/")
            element = "" if tag["end"] or is_empty or name == "seg" else name
            if name == "seg" and not tag["end"]:
                offset = self._read_segment(tag, attributes.get("id", ""), is_empty=is_empty)
            else:
                self._handle_tag(name, attributes, is_start=not tag["end"])
        self._skip_text(offset, len(self.text), element)

    def _get_line(self, offset: int) -> int:
        """`offset` must not decrease between calls."""
        self._line += self.text.count("\n", self._line_offset, offset)
        self._line_offset = offset
        return self._line

    def _skip_text(self, start: int, end: int, element: str) -> None:
        gap = self.text[start:end]
        if element in _METADATA or not (words := normalize_text(gap)):
            return
        if element in _CONTAINERS:
            cause = f"the text {words[:40]!r} is outside any <seg>; put it in one, or delete it"
            raise InputError(cause, file=self.file, line=self._get_line(end - len(gap.lstrip())))
        self.skipped_elements.add(element)

    def _handle_tag(self, name: str, attributes: dict[str, str], *, is_start: bool) -> None:
        if name == "doc":
            self._track = None
            self._document_count += is_start
            document_id = normalize_text(attributes.get("docid") or attributes.get("id") or "")
            self._document_id = document_id or (str(self._document_count) if is_start else "")
            self._system_id = attributes.get("sysid", "")
        elif name in _LANGUAGE_ATTRIBUTES:
            self._track = None
            declared = attributes.get(_LANGUAGE_ATTRIBUTES[name]) or attributes.get("language", "")
            self._language = (parse_declared_language(declared) or "").partition("-")[0]
            authors = (attributes.get(key) for key in ("translator", "system", "refid", "sysid"))
            self._author = next(filter(None, authors), name)
            self._is_system_output = name in ("hyp", "tstset")
        elif name in _PARAGRAPHS:
            self._starts_paragraph = True

    def _read_segment(self, tag: re.Match[str], segment_id: str, *, is_empty: bool) -> int:
        """Add the segment that starts with `tag`, and return the offset after it."""
        content, end = "", tag.end()
        if not is_empty:
            boundary = _SEGMENT_BOUNDARY.search(self.text, tag.end())
            if boundary is None or not boundary[0].startswith("</"):
                raise InputError("this <seg> has no </seg>", file=self.file, line=self._get_line(tag.start()))
            content, end = self.text[tag.end() : boundary.start()].strip(), boundary.end()
        cdata = _CDATA.fullmatch(content)
        content = cdata[1] if cdata else unescape_entities(remove_inline_tags(content))
        if self._track is None:
            author, line = self._system_id or self._author, self._get_line(tag.start())
            self._track = Track(self._document_id, self._language, author, self._is_system_output, line)
            self.tracks.append(self._track)
        if self._starts_paragraph or not self._track.segments:
            self._track.paragraph_starts.append(len(self._track.segments))
        self._starts_paragraph = False
        self._track.segment_ids.append(segment_id)
        self._track.segments.append(normalize_text(content, tokenized=self.tokenized))
        return end
