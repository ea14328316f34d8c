"""Corrections to a document's tokens. Each is a value that maps old token positions to new ones."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from corpus import limits
from corpus.alignment import Link, Range
from corpus.document import Tokens
from corpus.edit import INVALID_XML_CHARACTER
from corpus.errors import InputError
from corpus.level import find_paragraph_level, find_sentence_level
from corpus.markable import Markable
from corpus.span import Span, build_span

# The attribute that numbers the markables of a sentence or paragraph level.
ORDER_ATTRIBUTE = "orderid"
# Thai, Lao, kana and Chinese characters.
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")


class Rewording(Struct, frozen=True, tag="words"):
    """Replaces the tokens from `start` up to `end` with `words`: corrects or splits one, or joins several.

    A span that covered any of the old tokens covers all of the new ones, so no span becomes empty.
    """

    start: int
    end: int
    words: tuple[str, ...]
    # The new words have no space between them.
    no_space_after: bool = field(default=False, name="glued")

    @property
    def length_change(self) -> int:
        return len(self.words) - (self.end - self.start)

    def map_position(self, position: int) -> int:
        """Return the new position of the token at `position`, or of its first part if it is split."""
        return position + self.length_change if position >= self.end else min(position, self.start)

    def map_range(self, start: int, end: int) -> Range:
        if start == end:
            return self.map_position(start), self.map_position(start)
        return self.map_position(start), end if end <= self.start else max(end, self.end) + self.length_change

    def map_span(self, span: Span) -> Span:
        if len(span) == 1:
            return (self.map_range(*span[0]),)
        return build_span(self.map_range(*part) for part in span)

    def map_markable(self, markable: Markable) -> Markable:
        """Return `map_markable` with its new positions. A head that is split becomes its first part."""
        span = self.map_span(markable.span)
        head = None if markable.head is None else self.map_position(markable.head)
        alternatives = tuple(dict.fromkeys(map(self.map_span, markable.alternatives)))
        return replace(markable, span=span, head=head, alternatives=alternatives)

    def map_links(self, links: Iterable[Link], *, side: int) -> list[Link]:
        """Return the remapped word links, whose source (`side` 0) or target (`side` 1) is this document."""
        return sorted(
            {
                (link[0], position) if side else (position, link[1])
                for link in links
                for position in range(*self.map_range(link[side], link[side] + 1))
            }
        )

    def apply_to_tokens(self, tokens: Tokens) -> Tokens:
        self._validate(tokens)
        inner_unspaced = range(self.start, self.start + len(self.words) - 1) if self.no_space_after else ()
        outer_unspaced = (
            self.map_range(position, position + 1)[1] - 1
            for position in tokens.no_space_after
            if not self.start <= position < self.end - 1
        )
        return Tokens(
            words=[*tokens.words[: self.start], *self.words, *tokens.words[self.end :]],
            sentence_starts=[self.map_position(position) for position in tokens.sentence_starts],
            paragraph_starts=[self.map_position(position) for position in tokens.paragraph_starts],
            no_space_after=sorted([*inner_unspaced, *outer_unspaced]),
        )

    def _validate(self, tokens: Tokens) -> None:
        if not 0 <= self.start < self.end <= len(tokens.words):
            raise InputError("there is no such token")
        if not self.words or any(word.split() != [word] for word in self.words):
            raise InputError("a token cannot be empty or hold a space")
        if match := INVALID_XML_CHARACTER.search("".join(self.words)):
            raise InputError(f"a token cannot hold the control character U+{ord(match[0]):04X}")
        if sum(map(len, self.words)) > limits.FREE_TEXT_LENGTH:
            raise InputError(f"a correction may have at most {limits.FREE_TEXT_LENGTH:,} characters")
        if len(self.words) > 1 and self.end - self.start > 1:
            raise InputError("tokens are joined into one word, without a space")
        if len(tokens.words) + self.length_change > limits.DOCUMENT_TOKENS:
            raise InputError(f"a document may have at most {limits.DOCUMENT_TOKENS:,} tokens")
        if any(
            self.start < position < self.end
            for position in (*tokens.sentence_starts, *tokens.paragraph_starts)
        ):
            raise InputError("a sentence or paragraph ends between these tokens; move that boundary first")
        if list(self.words) == tokens.words[self.start : self.end]:
            raise InputError("the token reads like this already")


def is_written_together(token: str, parts: Sequence[str]) -> bool:
    """Return whether the `parts` that `token` is split into should have no spaces between them.

    Punctuation and clitics stay attached ("dog ." or "do n't"), as do the words of a script without
    spaces. Two ordinary words are separated.
    """

    def is_attached(left: str, right: str) -> bool:
        if _UNSPACED_SCRIPT.search(left[-1] + right[0]):
            return True
        attaches_forward = unicodedata.category(left[-1]) in ("Ps", "Pi", "Pd") or left[-1] in "'’\"/"
        attaches_backward = unicodedata.category(right[0])[0] in "PS" or right.lower() in ("n't", "n’t")
        return attaches_forward or attaches_backward

    return len(token.split()) == 1 and all(is_attached(left, right) for left, right in pairwise(parts))


class Boundary(Struct, frozen=True, tag="boundary"):
    """Moves a sentence start from `old` to `new`. Without `old` it adds one; without `new` it removes one."""

    old: int | None = None
    new: int | None = None

    def apply_to_tokens(self, tokens: Tokens) -> Tokens:
        sentence_change, paragraph_change = self.compute_boundary_changes(tokens)
        return Tokens(
            words=tokens.words,
            sentence_starts=sentence_change.map_starts(tokens.sentence_starts),
            paragraph_starts=paragraph_change.map_starts(tokens.paragraph_starts)
            if paragraph_change
            else tokens.paragraph_starts,
            no_space_after=tokens.no_space_after,
        )

    def compute_boundary_changes(self, tokens: Tokens) -> tuple["BoundaryChange", "BoundaryChange | None"]:
        """Return the change to the sentences, and to the paragraphs if one began with that sentence."""
        token_count, starts = len(tokens.words), {start for start, _ in tokens.sentences}
        if self.old is not None and (self.old == 0 or self.old not in starts):
            raise InputError("no sentence ends there")
        if self.new in starts:
            raise InputError("a sentence begins there already")
        anchor = self.new if self.old is None else self.old
        if anchor is None or not 0 < anchor < token_count:
            raise InputError("there is no such token")

        def build_change(starts: Iterable[int]) -> BoundaryChange:
            boundaries = [*starts, 0, token_count]
            low, high = (
                max(position for position in boundaries if position < anchor),
                min(position for position in boundaries if position > anchor),
            )
            if self.new is not None and not low < self.new < high:
                raise InputError("a boundary cannot move past another one")
            return BoundaryChange(low, high, self.old, self.new)

        return build_change(starts), build_change(
            tokens.paragraph_starts
        ) if self.old in tokens.paragraph_starts else None


class BoundaryChange(NamedTuple):
    """A boundary's change, within the one or two sentences or paragraphs from `low` up to `high`."""

    low: int
    high: int
    old: int | None
    new: int | None

    def map_starts(self, starts: list[int]) -> list[int]:
        return sorted({0, *starts, self.new or 0} - {self.old})

    def map_markable(self, markable: Markable) -> Markable:
        """Return the remapped markable of a sentence or paragraph. Where two are joined, each covers both."""
        low, high, old, new = self
        if markable.start >= (old or new or high):
            markable = _renumber(markable, (old is None) - (new is None))
        if not low <= markable.start < high:
            return markable
        if new is None:
            span = build_span([*markable.span, (low, high)])
        elif old is not None and markable.start >= old:
            added_ranges = [(new, old)] if markable.start == old else []
            span = _clip_ranges([*markable.span, *added_ranges], new, markable.end) or ((new, high),)
        else:
            added_ranges = [(markable.end, new)] if markable.end == old else []
            span = _clip_ranges([*markable.span, *added_ranges], low, new) or markable.span
        return replace(markable, span=span)

    def build_added_markable(self, divided: Markable, markable_id: str) -> Markable:
        """Return the markable of a new sentence, derived from that of the sentence which is `divided`."""
        start = self.new or self.low
        span = _clip_ranges(divided.span, start, divided.end) or ((start, self.high),)
        return _renumber(Markable(id=markable_id, level=divided.level, span=span, values=divided.values), 1)


def _clip_ranges(ranges: Iterable[Range], low: int, high: int) -> Span:
    return build_span(
        part for start, end in ranges if (part := (max(start, low), min(end, high)))[0] < part[1]
    )


def _renumber(markable: Markable, offset: int) -> Markable:
    order = markable.values.get(ORDER_ATTRIBUTE, "")
    if not offset or not order.isdecimal() or len(order) > 9:
        return markable
    return replace(markable, values=markable.values | {ORDER_ATTRIBUTE: str(int(order) + offset)})


Correction = Rewording | Boundary


class PositionMapping(Struct, frozen=True, omit_defaults=True):
    """How one correction maps positions. It needs no tokens, so it can be stored and applied later."""

    rewording: Rewording | None = None
    sentences: BoundaryChange | None = None
    paragraphs: BoundaryChange | None = None

    @classmethod
    def from_correction(cls, correction: Correction, tokens: Tokens) -> "PositionMapping":
        return (
            cls(correction)
            if isinstance(correction, Rewording)
            else cls(None, *correction.compute_boundary_changes(tokens))
        )

    def get_boundary_changes(self, levels: Iterable[str]) -> dict[str, BoundaryChange]:
        """Return the boundary changes by the name of the sentence or paragraph level among `levels`."""
        names = list(levels)
        changes_by_level = {find_paragraph_level(names): self.paragraphs} | {
            find_sentence_level(names): self.sentences
        }
        return {level: change for level, change in changes_by_level.items() if level and change}

    def map_markable(self, markable: Markable, boundary_changes: dict[str, BoundaryChange]) -> Markable:
        if self.rewording:
            return self.rewording.map_markable(markable)
        return (
            boundary_changes[markable.level].map_markable(markable)
            if markable.level in boundary_changes
            else markable
        )
