"""Mentions as brackets on words, which is how the CoNLL formats write them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from corpus.document import Tokens
from corpus.span import Span


class Bracket(NamedTuple):
    start: int
    end: int
    opening: str
    closing: str


def build_bracket_marks(brackets: Iterable[Bracket]) -> dict[int, list[str]]:
    """Return the bracket strings by token index. Closing brackets precede opening ones."""
    opening, single, closing = (defaultdict[int, list[str]](list) for _ in range(3))
    for start, end, opening_label, closing_label in sorted(
        brackets, key=lambda bracket: (bracket.start, -bracket.end)
    ):
        if end - start == 1:
            single[start].append(f"({opening_label})")
        else:
            opening[start].append(f"({opening_label}")
            closing[end - 1].insert(0, f"{closing_label})")
    return {
        index: closing[index] + opening[index] + single[index]
        if index in opening
        else single[index] + closing[index]
        for index in {*opening, *single, *closing}
    }


def is_crossing(first: tuple[int, int], second: tuple[int, int]) -> bool:
    """Return whether the ranges overlap without nesting, which brackets of one name cannot express."""
    return first[0] < second[0] < first[1] < second[1] or second[0] < first[0] < second[1] < first[1]


def merge_spanned_sentences(tokens: Tokens, spans: Iterable[Span]) -> list[tuple[int, int]]:
    """Return the sentence ranges, merged wherever one of `spans` crosses a sentence boundary."""
    max_end_by_start: dict[int, int] = {}
    for span in spans:
        max_end_by_start[span[0][0]] = max(span[-1][1], max_end_by_start.get(span[0][0], 0))
    merged: list[tuple[int, int]] = []
    starts, max_end = sorted(max_end_by_start, reverse=True), 0
    for start, end in tokens.sentences:
        while starts and starts[-1] < start:
            max_end = max(max_end, max_end_by_start[starts.pop()])
        merged.append((merged.pop()[0] if max_end > start else start, end))
    return merged
