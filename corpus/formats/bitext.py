"""Sentence pairs, as two files of lines or as a TMX translation memory."""

from collections.abc import Iterable, Sequence

from lxml import etree

from corpus.alignment import Group, get_token_range
from corpus.document import Tokens
from corpus.formats.xml import XML_LANG, serialize_xml


def build_sentence_pairs(source: Tokens, target: Tokens, groups: Iterable[Group]) -> list[tuple[str, str]]:
    """Return the two sides of each matched group, each as one line with its original spacing."""

    def format_line(tokens: Tokens, sentences: Sequence[int]) -> str:
        return " ".join(tokens.text((get_token_range(tokens, sentences),)).split())

    return [
        (format_line(source, group.source), format_line(target, group.target))
        for group in groups
        if group.is_matched
    ]


def write_lines(pairs: Sequence[tuple[str, str]]) -> list[bytes]:
    """Return the content of one file for each side. Line i of one translates line i of the other."""
    return ["".join(f"{pair[side]}\n" for pair in pairs).encode() for side in (0, 1)]


def write_tmx(pairs: Iterable[tuple[str, str]], languages: tuple[str, str]) -> bytes:
    root = etree.Element("tmx", version="1.4")
    header = {
        "creationtool": "ParCor Annotator",
        "creationtoolversion": "1",
        "segtype": "sentence",
        "o-tmf": "ParCor Annotator",
        "adminlang": "en",
        "srclang": languages[0],
        "datatype": "plaintext",
    }
    etree.SubElement(root, "header", header)
    body = etree.SubElement(root, "body")
    for pair in pairs:
        unit = etree.SubElement(body, "tu")
        for language, text in zip(languages, pair, strict=True):
            etree.SubElement(etree.SubElement(unit, "tuv", {XML_LANG: language}), "seg").text = text
    return serialize_xml(root)
