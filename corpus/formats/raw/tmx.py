"""TMX translation memories."""

import re
from collections.abc import Iterator

from lxml import etree

from corpus.errors import InputError
from corpus.formats.raw.characters import PLACEHOLDER, normalize_text, remove_inline_tags, unescape_entities
from corpus.formats.raw.model import LanguageVersion, RawReadOptions
from corpus.formats.raw.naming import get_language, parse_declared_language, select_tags
from corpus.formats.xml import XML_LANG, Element, check_not_mojibake, parse_xml

# These hold the original file's formatting codes, not words.
_CODES = frozenset({"bpt", "ept", "it", "ph", "ut"})
_BREAK_TYPE = re.compile(r"(?:x-)?(?:[lpc]b|br|tab|(?:line-?)?break)", re.I)
_BREAK_CODE = re.compile(r"</?(?:\w+:)?(?:br|cr|tab|p|li|div|td)\b|\\(?:line|par|tab|n)\b", re.I)
_INVISIBLE_CODE = re.compile(r"(?:soft|optional)-?_?hyphen|\\-|bookmark", re.I)
# A code that stands for one character: an entity, or memoQ's <mq:ch val="…"/>.
_CHARACTER_CODE = re.compile(r'(&#?\w+;)|<mq:ch val="(&#?\w+;|[^"])"\s*/>')


def read_tmx(content: bytes, file: str, options: RawReadOptions) -> list[LanguageVersion]:
    """Return the languages in `options.languages`, or all of them with the source language first."""
    root = parse_xml(content, file)
    check_not_mojibake(content, file)
    if etree.QName(root).localname != "tmx":
        raise InputError(f"this is XML, but not TMX: its root is <{etree.QName(root).localname}>", file=file)
    # By tag: the unit's index, the line and the text.
    segments: dict[str, list[tuple[int, int | None, str]]] = {}
    for row, unit in enumerate(root.iter("{*}tu")):
        for variant in unit.iterchildren("{*}tuv"):
            # Before TMX 1.3, the attribute was called lang.
            declared = variant.get(XML_LANG) or variant.get("lang") or ""
            if tag := parse_declared_language(declared):
                words = " ".join("".join(_iter_text(segment)) for segment in variant.iterchildren("{*}seg"))
                if text := normalize_text(remove_inline_tags(words), tokenized=options.tokenized):
                    segments.setdefault(tag, []).append((row, variant.sourceline, text))
            elif not (declared and options.languages):
                cause = f"xml:lang must name a language, such as en or de-DE, not {declared!r}"
                raise InputError(cause, file=file, line=variant.sourceline)
    if not segments:
        raise InputError("this translation memory is empty", file=file)
    header = root.find("{*}header")
    attributes = dict(header.attrib) if header is not None else {}
    source = get_language(parse_declared_language(attributes.get("srclang", "")) or "")
    is_by_paragraph = attributes.get("segtype") in ("paragraph", "block")
    versions = []
    available = sorted(segments, key=lambda tag: get_language(tag) != source)
    for tags in select_tags(available, options.languages, file):
        texts = _merge_variants({tag: segments[tag] for tag in tags}, file)
        versions.append(
            LanguageVersion(
                language=get_language(tags[0]),
                file=file,
                encoding="",
                layout=f"TMX, {' and '.join(tags)}",
                paragraphs=[[text] for text in texts.values()] if is_by_paragraph else [list(texts.values())],
                rows=list(texts),
            )
        )
    return versions


def _merge_variants(segments: dict[str, list[tuple[int, int | None, str]]], file: str) -> dict[int, str]:
    """Return the text of each unit. Regional variants are one document unless a unit has two of them."""
    texts: dict[int, str] = {}
    for tag, variant_segments in segments.items():
        for row, line, text in variant_segments:
            if texts.setdefault(row, text) != text:
                advice = (
                    f"choose {' or '.join(segments)} with --languages" if len(segments) > 1 else "keep one"
                )
                cause = f"this unit has two texts in the language {get_language(tag)!r}; {advice}"
                raise InputError(cause, file=file, line=line)
    return dict(sorted(texts.items()))


def _iter_text(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        name = etree.QName(child).localname
        if name in _CODES:
            yield _get_code_text(child, name)
        else:
            yield from _iter_text(child)
        yield child.tail or ""


def _get_code_text(code: Element, name: str) -> str:
    """Return what an inline code contributes to the text: a character, a word boundary or nothing."""
    content, code_type = code.text or "", code.get("type", "")
    if character := _CHARACTER_CODE.fullmatch(content):
        return unescape_entities(character[1] or character[2])
    if content.isspace() or _BREAK_TYPE.fullmatch(code_type) or _BREAK_CODE.search(content):
        return " "
    return PLACEHOLDER if name == "ph" and not _INVISIBLE_CODE.search(code_type + content) else ""
