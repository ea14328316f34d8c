"""Spans: the token positions that a markable covers."""

from collections.abc import Iterable

# Half-open ranges of token positions, ascending, with a gap between any two.
# This form is canonical, so two spans are equal exactly when they cover the same words.
Span = tuple[tuple[int, int], ...]


def build_span(ranges: Iterable[tuple[int, int]]) -> Span:
    """Return the span that covers the half-open `ranges`, which may touch, overlap and be in any order."""
    parts: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if parts and start <= parts[-1][1]:
            parts[-1] = (parts[-1][0], max(end, parts[-1][1]))
        elif start < end:
            parts.append((start, end))
    return tuple(parts)


def get_positions(span: Span) -> list[int]:
    return [position for start, end in span for position in range(start, end)]


def contains(outer: Span, inner: Span) -> bool:
    return all(
        any(start <= inner_start and inner_end <= end for start, end in outer)
        for inner_start, inner_end in inner
    )


def overlaps(first_span: Span, second_span: Span) -> bool:
    return any(
        start < second_end and second_start < end
        for start, end in first_span
        for second_start, second_end in second_span
    )
