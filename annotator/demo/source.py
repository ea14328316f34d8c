"""Reading the bracketed texts of the demo. fixtures/README.md describes the format."""

import re
from collections import Counter
from itertools import accumulate
from pathlib import Path

from msgspec import Struct

from corpus.alignment import Group, Link
from corpus.document import Tokens
from corpus.errors import InputError
from corpus.pipeline.segment import segment

LANGUAGES = ("en", "de")

_MARKUP = re.compile(r"([\[\]{}*]|#\w+)")


class DemoMention(Struct):
    start: int
    is_pronoun: bool
    end: int = 0
    head: int | None = None
    name: str = ""
    # For a pronoun: the pipeline's suggestions, then each set of labels.
    columns: list[str] = []

    @property
    def anchor(self) -> int:
        """The token that word links name."""
        return self.start if self.is_pronoun else self.end - 1 if self.head is None else self.head


class DemoSide(Struct):
    """One language of a text."""

    words: list[str] = []
    sentence_starts: list[int] = []
    paragraph_starts: list[int] = []
    glued: list[int] = []
    mentions: list[DemoMention] = []

    @property
    def tokens(self) -> Tokens:
        return Tokens(
            words=self.words,
            sentence_starts=self.sentence_starts,
            paragraph_starts=self.paragraph_starts,
            no_space_after=self.glued,
        )


class DemoSource(Struct):
    sides: dict[str, DemoSide]
    # Every sentence group, in order, with its word links.
    links: dict[Group, list[Link]] = {}


def read_source(path: Path) -> DemoSource:
    text = DemoSource({language: DemoSide() for language in LANGUAGES})
    for paragraph in path.read_text(encoding="utf-8").split("\n---\n"):
        for side in text.sides.values():
            side.paragraph_starts.append(len(side.words))
        for group in paragraph.strip().split("\n\n"):
            try:
                _add_group(text, group)
            except (ValueError, LookupError) as error:
                raise InputError(f"{error!r} in the group {group[:60]!r}", file=path.name) from error
    return text


def _add_group(text: DemoSource, group: str) -> None:
    sentences: dict[str, list[int]] = {language: [] for language in LANGUAGES}
    mentions: dict[str, list[DemoMention]] = {language: [] for language in LANGUAGES}
    links: list[Link] = []
    for entry in re.split(r"\n(?! )", group):
        first, *rows = entry.split("\n")
        kind, content = first.split(": ", 1)
        if kind == "links":
            words = zip(*(pair.split("=") for pair in content.split()), strict=True)
            ends = (_resolve_anchors(text.sides[code], mentions[code], next(words)) for code in LANGUAGES)
            links += zip(*ends, strict=True)
        else:
            sentences[kind].append(len(text.sides[kind].sentence_starts))
            mentions[kind] += _add_sentence(text.sides[kind], kind, content, rows)
    text.links[Group(tuple(sentences["en"]), tuple(sentences["de"]))] = sorted(links)


def _add_sentence(side: DemoSide, language: str, marked: str, rows: list[str]) -> list[DemoMention]:
    tokens = segment([[_MARKUP.sub("", marked)]], language, segmented=True)
    offset = len(side.words)
    # Maps a character offset, without spaces, to a token index. Brackets must be at token boundaries.
    position_after = {
        offset_in_characters: index
        for index, offset_in_characters in enumerate(accumulate(map(len, tokens.words), initial=0), offset)
    }
    mentions: list[DemoMention] = []
    unclosed: list[DemoMention] = []
    character_count = 0
    for part in _MARKUP.split(marked):
        if part in ("[", "{"):
            mentions.append(DemoMention(position_after[character_count], is_pronoun=part == "{"))
            unclosed.append(mentions[-1])
        elif part in ("]", "}"):
            unclosed.pop().end = position_after[character_count]
        elif part == "*":
            unclosed[-1].head = position_after[character_count]
        elif part.startswith("#"):
            unclosed[-1].name = part[1:]
        else:
            character_count += len(part.replace(" ", ""))
    side.sentence_starts.append(offset)
    side.words += tokens.words
    side.glued += [offset + index for index in tokens.no_space_after]
    side.mentions += mentions
    for pronoun, row in zip((mention for mention in mentions if mention.is_pronoun), rows, strict=True):
        form, *pronoun.columns = (cell.strip() for cell in row.split("|"))
        if form.split() != side.words[pronoun.start : pronoun.end]:
            raise ValueError(f"the row for {form!r} does not match the pronoun at its position")
    return mentions


def _resolve_anchors(side: DemoSide, mentions: list[DemoMention], words: tuple[str, ...]) -> list[int]:
    """The nth use of a word means the nth pronoun or head of that form, unless it has a number: Sie/3."""
    anchors = sorted({mention.anchor for mention in mentions})
    occurrence_counts: Counter[str] = Counter()
    token_indexes = []
    for word in words:
        form, _, number = word.partition("/")
        occurrence_counts[form] += 1
        token_indexes.append(
            [index for index in anchors if side.words[index] == form][
                int(number or occurrence_counts[form]) - 1
            ]
        )
    return token_indexes
