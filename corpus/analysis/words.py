"""Finding words and phrases. A document is one string, so a search runs at the speed of `re`."""

import re
from collections.abc import Sequence
from functools import lru_cache

from corpus import limits
from corpus.alignment import Range
from corpus.errors import InputError
from corpus.pipeline.parse import normalize_token

# The delimiter before and after each token.
TOKEN_DELIMITER = "\n"
MAX_WILDCARDS_PER_WORD = 2


def build_searchable_text(words: Sequence[str]) -> str:
    """Return `words` as one delimited string, in lower case and without typographic variants."""
    spelling = {word: normalize_token(word).lower().replace(TOKEN_DELIMITER, " ") for word in set(words)}
    return TOKEN_DELIMITER.join(["", *map(spelling.__getitem__, words), ""])


@lru_cache(maxsize=64)
def compile_pattern(query: str) -> re.Pattern[str]:
    """Compile `query` to match whole words in any case. `*` is a wildcard, and `|` separates alternatives."""
    if len(query) > limits.SEARCH_LENGTH:
        raise InputError(f"a search may have at most {limits.SEARCH_LENGTH} characters, not {len(query)}")
    phrases = [phrase.split() for phrase in query.split("|") if phrase.strip()]
    if not phrases or any(not "".join(phrase).strip("*") for phrase in phrases):
        raise InputError("give a word to search for, or part of one")
    alternatives = "|".join(TOKEN_DELIMITER.join(map(_build_word_pattern, phrase)) for phrase in phrases)
    return re.compile(f"{TOKEN_DELIMITER}(?:{alternatives})(?={TOKEN_DELIMITER})")


def _build_word_pattern(word: str) -> str:
    if word.count("*") > MAX_WILDCARDS_PER_WORD:
        raise InputError(f"a word may have at most {MAX_WILDCARDS_PER_WORD} stars, but {word!r} has more")
    # People type "it's" and "don't", which most corpora hold as two tokens.
    pieces = re.findall(r"n't\b|(?:(?!n't\b)[\w*])+|.", normalize_token(word).lower())
    return f"{TOKEN_DELIMITER}?".join(
        re.escape(piece).replace(r"\*", f"[^{TOKEN_DELIMITER}]*") for piece in pieces
    )


def find_token_ranges(query: str, searchable_text: str) -> list[Range]:
    """Return the token ranges that match `query` in the result of `build_searchable_text`."""
    token_ranges = []
    offset = position = 0
    for match in compile_pattern(query).finditer(searchable_text):
        start, end = match.span()
        position += searchable_text.count(TOKEN_DELIMITER, offset, start)
        offset = start
        token_ranges.append((position, position + searchable_text.count(TOKEN_DELIMITER, start, end)))
    return token_ranges
