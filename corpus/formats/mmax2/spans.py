"""Span strings, which name words by id."""

from bisect import bisect_left
from functools import cache

from corpus import limits
from corpus.errors import InputError
from corpus.span import Span, build_span


def get_default_word_ids(count: int) -> list[str]:
    cached_ids = _get_cached_ids()
    return cached_ids[:count] + [f"word_{number}" for number in range(len(cached_ids) + 1, count + 1)]


@cache
def _get_cached_ids() -> list[str]:
    """Return the first 10,000 default ids, which cover most documents."""
    return [f"word_{number}" for number in range(1, 10_001)]


class WordIds:
    """Ids are opaque: a range covers the words positioned between its ends, whatever their numbers."""

    def __init__(self, ids: list[str]) -> None:
        self.ids = ids
        self._first_positions = dict(zip(reversed(ids), range(len(ids) - 1, -1, -1), strict=True))
        self.repeated: dict[str, list[int]] = {}
        if len(self._first_positions) < len(ids):
            for position, word_id in enumerate(ids):
                if self._first_positions[word_id] != position:
                    self.repeated.setdefault(word_id, [self._first_positions[word_id]]).append(position)

    def parse(self, text: str) -> Span:
        if "," not in text:
            return (self._parse_range(text),)
        if text.count(",") >= limits.DOCUMENT_TOKENS:
            raise InputError(f"names more than {limits.DOCUMENT_TOKENS:,} words")
        return build_span([self._parse_range(fragment) for fragment in text.split(",")])

    def format(self, span: Span) -> str:
        if len(span) > 1:
            return ",".join([self.format((part,)) for part in span])
        ((start, end),) = span
        return self.ids[start] if end - start == 1 else f"{self.ids[start]}..{self.ids[end - 1]}"

    def _parse_range(self, fragment: str) -> tuple[int, int]:
        first, separator, last = fragment.partition("..")
        start = self._get_position(first)
        if not separator:
            return start, start + 1
        end = self._get_position(last)
        if positions := self.repeated.get(last.strip()):
            end = positions[min(bisect_left(positions, start), len(positions) - 1)]
        # MMAX2 reads a reversed range as its first word.
        return start, max(start, end) + 1

    def _get_position(self, word_id: str) -> int:
        try:
            return self._first_positions[word_id.strip()]
        except KeyError:
            raise InputError(
                f"names the word {word_id.strip()[:60]!r}, which is not in the words file"
            ) from None
