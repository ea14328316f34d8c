"""Sentences and paragraphs, which MMAX2 corpora store as levels by convention."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from corpus.document import Tokens
from corpus.formats.mmax2.side_files import DocumentFile
from corpus.level import Level, find_paragraph_level, find_sentence_level
from corpus.markable import Markable
from corpus.roles import index_roles
from corpus.scheme import Scheme
from corpus.validation import cut_long_sentences

# Attributes of words. COREA's `alpsent` is the sentence number of the Alpino parser.
_NUMBER_SUFFIX = "[_.-]?(id|idx|index|n|no|nr|num|number)?"
_SENTENCE_ATTRIBUTE = re.compile(f"(s|sent|sentence|alpsent|satz){_NUMBER_SUFFIX}", re.IGNORECASE)
_PARAGRAPH_ATTRIBUTE = re.compile(f"(par|para|paragraph){_NUMBER_SUFFIX}", re.IGNORECASE)


def choose_annotated_level(levels: Sequence[Level]) -> str:
    """Return the name of the level most likely to hold pronouns and their links."""

    def rank_level(level: Level) -> tuple[bool, ...]:
        roles = index_roles(level)
        is_structural = find_sentence_level([level.name]) or find_paragraph_level([level.name])
        return (
            bool(roles.mention),
            "coref" in level.name.lower(),
            bool(roles.chain or roles.pointer),
            not is_structural,
        )

    return max(levels, key=rank_level).name


def get_structure_levels(scheme: Scheme) -> set[str]:
    """Return the names of the levels that hold sentences and paragraphs."""
    names = [level.name for level in scheme.levels if level.name != scheme.level]
    return {name for name in (find_sentence_level(names), find_paragraph_level(names)) if name}


def build_tokens(
    words: list[str],
    markables: dict[str, list[Markable]],
    word_attributes: dict[int, dict[str, str]],
    side_file: DocumentFile | None,
) -> Tokens:
    """Take boundaries from a level, `side_file`, the words' attributes or punctuation, in this order."""
    non_empty_levels = [level for level in markables if markables[level]]

    def get_level_starts(level: str | None) -> list[int]:
        return sorted({0, *(markable.start for markable in markables[level])}) if level else []

    def get_valid_indexes(indexes: list[int]) -> list[int]:
        return sorted({index for index in indexes if 0 <= index < len(words)})

    paragraph_starts = (
        get_level_starts(find_paragraph_level(non_empty_levels))
        or get_valid_indexes(side_file.paragraph_starts if side_file else [])
        or _find_attribute_boundaries(word_attributes, _PARAGRAPH_ATTRIBUTE, len(words))
    )
    sentence_starts = get_level_starts(find_sentence_level(non_empty_levels)) or get_valid_indexes(
        side_file.sentence_starts if side_file else []
    )
    if not sentence_starts:
        numbered = _find_attribute_boundaries(word_attributes, _SENTENCE_ATTRIBUTE, len(words))
        # Sentence numbers may begin again in each paragraph.
        sentence_starts = (numbered and numbered + paragraph_starts) or [
            index for index in range(1, len(words)) if words[index - 1] in (".", "!", "?")
        ]
    return Tokens(
        words=words,
        sentence_starts=cut_long_sentences(sorted({0, *sentence_starts}), len(words)),
        paragraph_starts=paragraph_starts,
        no_space_after=get_valid_indexes(side_file.glued if side_file else []),
    )


def _find_attribute_boundaries(
    word_attributes: dict[int, dict[str, str]], name_pattern: re.Pattern[str], word_count: int
) -> list[int]:
    """Return the indexes at which a numbering attribute changes. A word without it changes nothing."""
    counts = Counter(name for attributes in word_attributes.values() for name in attributes)
    for name in filter(name_pattern.fullmatch, counts):
        values = [
            (index, attributes[name]) for index, attributes in word_attributes.items() if name in attributes
        ]
        starts = [index for (_, previous), (index, value) in pairwise(values) if value != previous]
        # An attribute that few words have, or that changes with every word, does not number sentences.
        if 2 * counts[name] > word_count and len(starts) + 1 < len(values):
            return [0, *starts]
    return []


def build_structure_markables(level: str, tokens: Tokens) -> list[Markable]:
    """Return the markables of a built-in scheme's sentence or paragraph level."""
    starts = {"sentence": tokens.sentence_starts or [0], "paragraph": tokens.paragraph_starts}.get(level)
    bounds = pairwise(sorted({0, *starts, len(tokens.words)})) if starts else ()
    return [
        Markable(id=f"markable_{order}", level=level, span=(span,), values={"orderid": str(order)})
        for order, span in enumerate(bounds)
    ]
