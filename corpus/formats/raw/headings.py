"""What a table's column headings say."""

import re
from typing import NamedTuple

from corpus.formats.raw.naming import parse_language_name


def _split_words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_MAX_HEADING_LENGTH = 60
# The column holds the source or its translation.
_TEXT_WORDS = _split_words(
    "source target src tgt trg original translation translated reference ref text texts sentence sentences "
    "segment segments content transcript subtitle subtitles version language lang input output front back "
    "quelle quelltext ziel zieltext ausgangstext originaltext übersetzung satz sätze texte phrase cible "
    "traduction texto frase origem destino tradução traducción"
)
# The column holds something about the pair.
_METADATA_WORDS = _split_words(
    "id no nr number index key line speaker author translator name comment comments note notes remark "
    "context status score date time start end url file doc document talk title topic domain genre licence "
    "license attribution tag tags label type pronoun antecedent sprecher kommentar anmerkung bemerkung "
    "locuteur commentaire"
)
_GENERIC_WORDS = frozenset({"column", "col", "spalte", "colonne", "unnamed", "mt", "hypothesis", "system"})
_KNOWN_WORDS = _TEXT_WORDS | _METADATA_WORDS | _GENERIC_WORDS
_WORD = re.compile(r"\b[a-z]{2}-[A-Z]{2}\b|[A-Z][a-z]+(?=[A-Z])|[a-z]+(?=[A-Z])|[^\W\d_]+")


class Heading(NamedTuple):
    tag: str | None = None
    # The heading is the language and nothing else, unlike "de_mt".
    is_language_only: bool = False
    is_text: bool = False
    is_metadata: bool = False
    # It consists of words that headers use, and is unlikely to be a sentence.
    is_known: bool = False


def parse_heading(cell: str) -> Heading:
    """Interpret "en", "English (UK)", "text_en", "Source (en-GB)" or "speaker", but not "English lessons"."""
    cell = cell.strip("#*:_ ")
    if len(cell) > _MAX_HEADING_LENGTH or cell.endswith((".", "!", "?")):
        return Heading()
    tag = parse_language_name(cell) or parse_language_name(re.sub(r" ?\(.*\)$| [-–] .*", "", cell))
    # "de_mt" is machine translation, not German as spoken in Malta.
    if tag and tag.partition("-")[2].lower() not in _KNOWN_WORDS:
        is_metadata = cell.lower() in _METADATA_WORDS
        return Heading(tag, is_language_only=True, is_metadata=is_metadata, is_known=True)
    tags, other_words = set(), []
    for word in _WORD.findall(cell):
        # A sentence's "it" or "so" is no code.
        is_set_off = len(word) > 2 or word.isupper() or " " not in cell or f"({word})" in cell
        if is_set_off and word.lower() not in _KNOWN_WORDS and (tag := parse_language_name(word)):
            tags.add(tag)
        else:
            other_words.append(word.lower())
    is_identifier = " " not in cell and "_" in cell
    is_known = bool(tags or other_words) and (is_identifier or _KNOWN_WORDS.issuperset(other_words))
    if not is_known:
        return Heading()
    is_metadata = not _METADATA_WORDS.isdisjoint(other_words)
    is_text = not is_metadata and bool(other_words) and _TEXT_WORDS.issuperset(other_words)
    return Heading(tags.pop() if len(tags) == 1 else None, False, is_text, is_metadata, is_known=True)
