"""A test suite and its file format. It embeds its texts, so it is independent of any project."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from corpus import limits
from corpus.errors import InputError
from corpus.formats.encoding import decode_text
from corpus.formats.json import parse_json
from corpus.languages import parse_language_code
from corpus.translation.categories import CATEGORIES
from corpus.translation.parallel import NoSpaceIndexes, Sentences, TokenPosition, Translation

BoundedCount = Annotated[int, Meta(ge=0, le=limits.SEED)]


class SuiteItem(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    category: str
    pronoun: TokenPosition
    # Of an anaphoric pronoun's antecedents: all their words, and the heads.
    antecedent: list[TokenPosition] = []
    heads: list[TokenPosition] = []
    # Translations other than the reference's that judges have accepted, as `matching.wording` gives them.
    accepted: list[str] = []

    @property
    def compared_heads(self) -> list[TokenPosition]:
        return self.heads if CATEGORIES[self.category].is_anaphoric else []


class SuiteFileText(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str
    items: list[SuiteItem] = []
    source: Sentences
    glued: NoSpaceIndexes = []
    reference: Translation

    def get_word(self, position: TokenPosition) -> str:
        return self.source[position[0]][position[1]]


class SuiteFile(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: Literal["parcor-suite-1"] = "parcor-suite-1"
    name: str
    # Of the translations. The source is English.
    language: str
    seed: BoundedCount
    quotas: dict[str, BoundedCount]
    texts: list[SuiteFileText]

    @property
    def source(self) -> Sentences:
        """What a system is to translate: the texts one after another."""
        return [sentence for text in self.texts for sentence in text.source]


def write_suite(suite: SuiteFile) -> bytes:
    """Return `suite` as JSON, with one line for each item."""
    return msgspec.json.encode(suite).replace(b'{"category":', b'\n{"category":') + b"\n"


def read_suite(content: bytes, file: str) -> SuiteFile:
    if len(content) > limits.FILE_BYTES:
        raise InputError(f"a file may have at most {limits.FILE_BYTES >> 20} MB", file=file)
    try:
        suite = parse_json(decode_text(content, file, language="en")[0].encode(), SuiteFile)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"this is not a suite file, or it is damaged: {error}", file=file) from error
    try:
        _validate_suite(suite)
    except InputError as error:
        raise InputError(error.cause, file=file) from error
    return suite


def _validate_suite(suite: SuiteFile) -> None:
    if parse_language_code(suite.language) != suite.language:
        raise InputError(f"the language must be a code such as fr, not {suite.language!r}")
    category_names = [*suite.quotas, *(item.category for text in suite.texts for item in text.items)]
    if unknown := [name for name in category_names if name not in CATEGORIES]:
        raise InputError(f"{unknown[0]!r} is not a category; they are {', '.join(CATEGORIES)}")
    if not 0 < sum(len(text.items) for text in suite.texts) <= limits.SUITE_PRONOUNS:
        raise InputError(f"a suite needs from 1 to {limits.SUITE_PRONOUNS:,} pronouns")
    for text in suite.texts:
        if problem := _find_problem(text):
            raise InputError(f"in the text {text.name!r}, {problem}")


def _find_problem(text: SuiteFileText) -> str:
    """Return a description of the first inconsistency in `text`, or "" if it is valid."""
    source, reference = text.source, text.reference
    lists = (reference.sentences, reference.links, reference.glued or source, text.glued or source)
    if any(len(lines) != len(source) for lines in lists):
        return "the source, the reference and the links differ in their number of sentences"
    for line, links in enumerate(reference.links):
        if not all(
            0 <= source_index < len(source[line]) and 0 <= target_index < len(reference.sentences[line])
            for source_index, target_index in links
        ):
            return f"a link lies outside sentence {line + 1}"
    if len({item.pronoun for item in text.items}) < len(text.items):
        return "a pronoun is listed twice"
    for number, item in enumerate(text.items, 1):
        category = CATEGORIES[item.category]
        positions = (item.pronoun, *item.heads, *item.antecedent)
        if not all(0 <= line < len(source) and 0 <= index < len(source[line]) for line, index in positions):
            return f"item {number} names a word that is not there"
        if text.get_word(item.pronoun).lower() not in category.forms:
            return f"item {number} is {text.get_word(item.pronoun)!r}, which does not fit {category.name}"
        if category.is_anaphoric and not item.heads:
            return f"item {number} is anaphoric and has no heads"
    return ""
