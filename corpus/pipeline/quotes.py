"""Finding the tokens inside quotation marks."""

from corpus.document import Tokens
from corpus.pipeline.parse import normalize_token

DOUBLE_QUOTES = frozenset(('"', "``", "''"))
SINGLE_QUOTES = frozenset("'‚‹›`")
QUOTATION_MARKS = DOUBLE_QUOTES | SINGLE_QUOTES


def find_quoted_indices(tokens: Tokens) -> set[int]:
    """Return the indices of the quoted tokens. A quotation may span sentences, but not paragraphs."""
    words = list(map(normalize_token, tokens.words))
    paragraph_starts, glued = set(tokens.paragraph_starts), set(tokens.no_space_after)
    quoted: set[int] = set()
    in_double_quotes = in_single_quotes = False
    for start, end in tokens.sentences:
        if start in paragraph_starts:
            in_double_quotes = in_single_quotes = False
        for index in range(start, end):
            if words[index] in QUOTATION_MARKS:
                is_opening = _is_opening_mark(words, index, start, end, glued)
                if words[index] in DOUBLE_QUOTES:
                    in_double_quotes = not in_double_quotes if is_opening is None else is_opening
                    in_single_quotes = in_single_quotes and in_double_quotes
                elif is_opening is not None:
                    in_single_quotes = is_opening
                elif words[index - 1] == "," or not words[index - 1].endswith("s"):
                    in_single_quotes = not in_single_quotes and words[index - 1] == ","
            elif in_double_quotes or in_single_quotes:
                quoted.add(index)
    return quoted


def _is_opening_mark(words: list[str], index: int, start: int, end: int, glued: set[int]) -> bool | None:
    """Return whether the mark at `index` opens a quotation, or None if its context is ambiguous.

    Using the context keeps one unpaired mark from inverting the rest of the paragraph.
    """
    if (index - 1 in glued) != (index in glued):
        return index in glued and words[index + 1][0] not in ".,;:?!)" if index + 1 < len(words) else False
    if index == end - 1 or words[index + 1] in (".", ",", ";", "?", "!", ")"):
        return False
    if index == start or words[index - 1] in (":", "("):
        return True
    return False if words[index - 1] in (".", "?", "!") else None
