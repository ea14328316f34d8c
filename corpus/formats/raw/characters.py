"""Normalizing the characters of a text."""

import html
import re
import unicodedata

SOFT_HYPHEN = "\u00ad"

# Control characters that separate words, and the others, which XML forbids or nobody can see.
_BLANK = re.compile("[\x0b\x0c\x1c-\x1f\x85]")
_COLOUR_CODE = re.compile("\x1b\\[[0-9;]*m")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_LAYOUT_HINT = re.compile(f"[{SOFT_HYPHEN}\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069]")
_ENTITY = re.compile(r"&#?\w+;")
# Stands for an inline code of unknown content, which separates words but not a word from its punctuation.
PLACEHOLDER = "\ufffc"
_SEPARATING_PLACEHOLDER = re.compile(f"(?<=[\\w.,;:!?]){PLACEHOLDER}+(?=\\w)")
# HTML, and OmegaT's numbered tags such as <f0> and <x1/>.
_BLOCK_TAG = re.compile(r"</?(?:br\d*|p|div|li|ul|ol|h\d)(?:\s[^<>]*)?/?>", re.I)
_EMPTY_TAG = re.compile(r"<(?:[a-z]{1,3}\d+/|img\s[^<>]*)>", re.I)
_INLINE_TAG = re.compile(
    r"</?(?:[a-z]{1,2}\d+|[abiu]|em|strong|span|font|su[bp])(?:\s[^<>=]*=[^<>]*)?>", re.I
)


def normalize_text(text: str, *, tokenized: bool = False) -> str:
    """Return `text` as one XML-safe NFC line with single spaces. `tokenized` keeps invisible layout hints."""
    if not text.isprintable():
        text = _CONTROL.sub("", _BLANK.sub(" ", _COLOUR_CODE.sub("", text)))
        if not tokenized:
            text = _LAYOUT_HINT.sub("", text)
    return " ".join(unicodedata.normalize("NFC", text).split())


def unescape_entities(text: str) -> str:
    """Unlike `html.unescape`, leave a bare ampersand alone, as in "cut&copy"."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def remove_inline_tags(text: str) -> str:
    """Return `text` without formatting tags and placeholders, and with a space where one separated words."""
    if "<" in text:
        text = _INLINE_TAG.sub("", _EMPTY_TAG.sub(PLACEHOLDER, _BLOCK_TAG.sub(" ", text)))
    return _SEPARATING_PLACEHOLDER.sub(" ", text).replace(PLACEHOLDER, "") if PLACEHOLDER in text else text
