"""A span in its context, for lists of examples."""

from itertools import groupby
from typing import NamedTuple

from corpus.document import Tokens
from corpus.span import Span, get_positions

MAX_CONTEXT_TOKENS = 60


class ExcerptPiece(NamedTuple):
    text: str
    marked: bool


def build_excerpt(tokens: Tokens, span: Span, *, sentences_before: int = 0) -> list[ExcerptPiece]:
    """Return the sentences around `span`, truncated to MAX_CONTEXT_TOKENS on each side."""
    first, last = span[0][0], span[-1][1]
    start = tokens.sentences[max(tokens.sentence_of(first) - sentences_before, 0)][0]
    end = tokens.sentences[tokens.sentence_of(last - 1)][1]
    visible_range = range(max(start, first - MAX_CONTEXT_TOKENS), min(end, last + MAX_CONTEXT_TOKENS))
    span_positions = set(get_positions(span))
    pieces = [ExcerptPiece("… ", False)] if visible_range.start > start else []
    for is_marked, group in groupby(visible_range, span_positions.__contains__):
        run = list(group)
        pieces.append(ExcerptPiece(tokens.text(((run[0], run[-1] + 1),)), is_marked))
        pieces.append(ExcerptPiece(tokens.get_space_after(run[-1]), False))
    return [*pieces, ExcerptPiece("…", False)] if visible_range.stop < end else pieces[:-1]
