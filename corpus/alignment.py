"""Alignments: which sentences, and which words, of two documents translate each other."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec import Struct

from corpus.document import Tokens
from corpus.errors import InputError

# A token position in the source and one in the target.
Link = tuple[int, int]
# A half-open range.
Range = tuple[int, int]


class Group(Struct, frozen=True):
    """Consecutive sentences, numbered from 0, that translate each other. One side may be empty."""

    source: tuple[int, ...]
    target: tuple[int, ...]
    # The aligner's probability that exactly this group is right.
    confidence: float = 1.0
    # A person gave or confirmed it, so aligning again keeps it.
    fixed: bool = False

    def __str__(self) -> str:
        return f"{list(self.source)}:{list(self.target)}"

    @property
    def is_matched(self) -> bool:
        return bool(self.source and self.target)

    def swap_sides(self) -> "Group":
        return Group(self.target, self.source, self.confidence, self.fixed)


class ManualLinks(Struct, frozen=True):
    """Manual links for two ranges of tokens. They replace every other link of those tokens.

    An imported line covers a sentence pair; a correction of one word covers only that word.
    They refer to tokens, not groups, so they survive any change to the sentence alignment.
    """

    source: Range
    target: Range
    links: list[Link]


class Alignment(Struct, frozen=True, kw_only=True, dict=True):
    # In text order, with every sentence of both documents in exactly one.
    groups: list[Group]
    # Ascending, by position in the whole documents.
    links: list[Link] = []
    # False while some groups have no word links yet.
    has_all_links: bool = False

    def swap_sides(self) -> "Alignment":
        return Alignment(
            groups=[group.swap_sides() for group in self.groups],
            links=sorted((target, source) for source, target in self.links),
            has_all_links=self.has_all_links,
        )

    @cached_property
    def groups_by_sentence(self) -> dict[int, Group]:
        """By source sentence."""
        return {sentence: group for group in self.groups for sentence in group.source}

    @cached_property
    def targets_by_position(self) -> dict[int, list[int]]:
        """By source position. A word without links is absent."""
        targets: dict[int, list[int]] = {}
        for source, target in self.links:
            targets.setdefault(source, []).append(target)
        return targets


def get_token_range(tokens: Tokens, sentences: Sequence[int]) -> Range:
    """Return the token range of `sentences`, which are one side of a group."""
    return (tokens.sentences[sentences[0]][0], tokens.sentences[sentences[-1]][1]) if sentences else (0, 0)


def complete_groups(groups: Iterable[Group], source_count: int, target_count: int) -> list[Group]:
    """Return `groups`, which must be in order, plus an unmatched group for each sentence that they omit."""
    all_groups: list[Group] = []
    source = target = 0

    def add_unmatched_groups(source_end: int, target_end: int) -> None:
        all_groups.extend(Group((sentence_index,), (), 0.0) for sentence_index in range(source, source_end))
        all_groups.extend(Group((), (sentence_index,), 0.0) for sentence_index in range(target, target_end))

    for group in groups:
        if group.source or group.target:
            source_start, source_end = _validate_range(group, group.source, source, source_count)
            target_start, target_end = _validate_range(group, group.target, target, target_count)
            add_unmatched_groups(source_start, target_start)
            all_groups.append(group)
            source, target = source_end, target_end
    add_unmatched_groups(source_count, target_count)
    return all_groups


def _validate_range(group: Group, sentences: Sequence[int], min_start: int, sentence_count: int) -> Range:
    start = sentences[0] if sentences else min_start
    end = start + len(sentences)
    if start < min_start or end > sentence_count or list(sentences) != list(range(start, end)):
        raise InputError(f"the group {group} is out of order, has a gap or names a sentence that is missing")
    return start, end


def merge_manual_links(automatic_links: Iterable[Link], manual_links: Sequence[ManualLinks]) -> list[Link]:
    """Return the manual links, of which later ones win, and the automatic links of all other words."""
    sources: set[int] = set()
    targets: set[int] = set()
    links: list[Link] = []
    for entry in [*reversed(manual_links), ManualLinks((0, 0), (0, 0), list(automatic_links))]:
        links += [link for link in entry.links if link[0] not in sources and link[1] not in targets]
        sources.update(range(*entry.source))
        targets.update(range(*entry.target))
    return sorted(links)
