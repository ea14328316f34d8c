"""Which pronouns and tokens of partial work its annotator has visited."""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence

from corpus.alignment import Range
from corpus.document import Document
from corpus.markable import Markable


def is_premarked(document: Document, mention: Markable) -> bool:
    return mention.get_origin(document.scheme.rules.roles.mention or "") != "manual"


def is_visited(document: Document, pronoun: Markable, labels: Mapping[str, str]) -> bool:
    """Return whether a person labelled or linked `pronoun`. `labels` are its confirmed values."""
    roles = document.scheme.rules.roles
    if pronoun.certain:
        return False
    links = (name for name in (roles.pointer, roles.chain) if name and pronoun.get_relation(name))
    return (
        any(name != roles.mention for name in labels)
        or any(pronoun.get_origin(name) != "automatic" for name in links)
        # Without functions to choose from, marking a pronoun is all that a person can do to some.
        or not (roles.function or is_premarked(document, pronoun))
    )


def find_visited_ranges(
    document: Document, pronouns: Sequence[Markable], visited_ids: Collection[str], *, is_exhaustive: bool
) -> list[Range]:
    """Return the ascending token ranges that lead up to each visited pronoun from the one before it.

    Certain pronouns need no visit, so they do not end a range. If `is_exhaustive`, `pronouns` were marked
    before the annotator began, so a visit to the last one covers the rest of the document. Otherwise it
    covers the rest of its sentence, as later pronouns may not be marked yet.
    """
    tokens = document.tokens
    uncertain_pronouns = [pronoun for pronoun in pronouns if not pronoun.certain]
    ranges: list[Range] = []
    start = 0
    for pronoun in uncertain_pronouns:
        end = pronoun.start + 1
        if pronoun is uncertain_pronouns[-1]:
            end = len(tokens.words) if is_exhaustive else tokens.sentences[tokens.sentence_of(end - 1)][1]
        if pronoun.id in visited_ids:
            ranges.append((ranges.pop()[0] if ranges and ranges[-1][1] == start else start, end))
        start = end
    return ranges


def contains_position(ranges: Sequence[Range], position: int) -> bool:
    """`ranges` must be ascending and disjoint."""
    index = bisect_right(ranges, position, key=lambda token_range: token_range[0]) - 1
    return index >= 0 and position < ranges[index][1]
