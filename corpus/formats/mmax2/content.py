"""Words files and markable files."""

from collections.abc import Iterable
from xml.sax.saxutils import escape

from lxml import etree

from corpus import limits
from corpus.errors import InputError
from corpus.formats.mmax2.source import LevelSource, Mmax2Source
from corpus.formats.mmax2.spans import WordIds, get_default_word_ids
from corpus.formats.xml import count_start_tags, parse_xml, serialize_xml
from corpus.markable import Markable
from corpus.validation import check_fragments, check_markable_count, check_token_count

WORDS_DTD = b"<!ELEMENT words (word*)>\n<!ELEMENT word (#PCDATA)>\n<!ATTLIST word id ID #REQUIRED>\n"
MARKABLES_DTD = (
    b"<!ELEMENT markables (markable*)>\n<!ELEMENT markable EMPTY>\n<!ATTLIST markable id ID #REQUIRED>\n"
)


def read_words(content: bytes, file: str, source: Mmax2Source) -> tuple[list[str], WordIds]:
    """Return the words and their ids. Non-default ids and word attributes are stored in `source`."""
    check_token_count(count_start_tags(content, "word"), file)
    root = parse_xml(content, file)
    elements = list(root.iter("{*}word"))
    if not 0 < len(elements) <= limits.DOCUMENT_TOKENS:
        raise InputError(
            f"it must hold from 1 to {limits.DOCUMENT_TOKENS:,} words, not {len(elements):,}", file=file
        )
    words = ["".join(element.itertext()) if len(element) else element.text or "" for element in elements]
    ids = [element.get("id", "") for element in elements]
    if ids != get_default_word_ids(len(ids)):
        source.word_ids = ids
        for word_id, element in zip(ids, elements, strict=True):
            if not word_id or "," in word_id or ".." in word_id or word_id != word_id.strip():
                raise InputError("a <word> needs an id without , or ..", file=file, line=element.sourceline)
    # Most files have nothing but ids, and libxml2 finds that out many times faster than a loop.
    if root.xpath("count(//@*)") != len(ids):
        for position, element in enumerate(elements):
            if attributes := {name: value for name, value in element.items() if name != "id"}:
                source.word_attributes[position] = attributes
    return words, WordIds(ids)


def write_words(words: list[str], ids: WordIds, source: Mmax2Source) -> bytes:
    """Return the words file. Parsing one string is faster than creating an element for each word."""
    lines = [
        f'<word id="{word_id}">{word}</word>' if word else f'<word id="{word_id}"/>'
        for word_id, word in zip(_escape_all(ids.ids), _escape_all(words), strict=True)
    ]
    root = parse_xml(f"<words>{''.join(lines)}</words>".encode(), "the words")
    for position, element in enumerate(root) if source.word_attributes else ():
        element.attrib.update(source.word_attributes.get(position, {}))
    return serialize_xml(root, '<!DOCTYPE words SYSTEM "words.dtd">')


def _escape_all(texts: list[str]) -> list[str]:
    """Escape `texts` in one call, joined by NUL, which XML cannot contain."""
    return escape("\0".join(texts), {'"': "&quot;", "\r": "&#13;", "\n": "&#10;", "\t": "&#9;"}).split("\0")


def read_markables(
    content: bytes, file: str, level: str, ids: WordIds, source: LevelSource
) -> list[Markable]:
    """Return the markables of `level`. Non-canonical spans and attribute names are stored in `source`."""
    root = parse_xml(content, file)
    container = next(root.iter("{*}markables"), None)
    if container is None:
        raise InputError("there is no <markables> element", file=file, line=root.sourceline)
    source.namespace = etree.QName(container).namespace or ""
    markables: dict[str, Markable] = {}
    elements = list(container.iter("{*}markable"))
    check_markable_count(len(elements), file)
    for element in elements:
        try:
            markable = _build_markable(dict(element.items()), level, ids, source)
            if markables.setdefault(markable.id, markable) is not markable:
                raise InputError(f"the id {markable.id} is used twice on this level")
        except InputError as error:
            raise InputError(error.cause, file=file, line=element.sourceline) from None
    return list(markables.values())


def _build_markable(attributes: dict[str, str], level: str, ids: WordIds, source: LevelSource) -> Markable:
    markable_id, span_text = attributes.pop("id", ""), attributes.pop("span", "")
    if not markable_id or not span_text or len(markable_id) > limits.NAME_LENGTH:
        raise InputError(f"a <markable> needs a span, and an id of at most {limits.NAME_LENGTH} characters")
    attributes.pop("mmax_level", None)
    try:
        span = ids.parse(span_text)
    except InputError as error:
        raise InputError(f"the span of {markable_id} {error.cause}") from None
    check_fragments(span)
    if span_text != ids.format(span):
        source.spans[markable_id] = span_text
    values = attributes
    if (names := "".join(attributes)) != names.lower():
        values = {name.lower(): value for name, value in attributes.items()}
        source.attribute_names[markable_id] = {
            name.lower(): name for name in attributes if name != name.lower()
        }
        if len(values) < len(attributes):
            raise InputError(f"{markable_id} has two attributes whose names differ only in letter case")
    return Markable(id=markable_id, level=level, span=span, values=values)


def write_markables(markables: Iterable[Markable], level: str, ids: WordIds, source: LevelSource) -> bytes:
    root = etree.Element(
        "markables", xmlns=source.namespace or f"www.eml.org/NameSpaces/{'_'.join(level.split())}"
    )
    for markable in markables:
        values, span = markable.values, format_markable_span(markable, ids, source)
        if names := source.attribute_names.get(markable.id):
            values = {names.get(name, name): value for name, value in values.items()}
        etree.SubElement(root, "markable", {"id": markable.id, "span": span, "mmax_level": level, **values})
    return serialize_xml(root, '<!DOCTYPE markables SYSTEM "markables.dtd">')


def format_markable_span(markable: Markable, ids: WordIds, source: LevelSource) -> str:
    """Return the imported span string if it still covers the same words, or else the canonical one."""
    span_text = source.spans.get(markable.id)
    return span_text if span_text and ids.parse(span_text) == markable.span else ids.format(markable.span)
