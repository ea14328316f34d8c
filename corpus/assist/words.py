"""A document's words as integer ids, so that a function is evaluated once per distinct word."""

from collections.abc import Callable
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from corpus.document import Tokens
from corpus.pipeline.quotes import find_quoted_indices

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


@lru_cache(maxsize=2**16)
def hash_text(text: str) -> int:
    """Return a hash of `text` that is the same in every process."""
    return crc32(text.encode(errors="replace"))


class WordIndex:
    """Each method takes an array of token indices. Words are in lower case, and "" outside the text."""

    def __init__(self, tokens: Tokens) -> None:
        self.original_words = tokens.words
        id_by_lower_word = {"": 0}
        id_by_word = {
            word: id_by_lower_word.setdefault(word.lower(), len(id_by_lower_word))
            for word in dict.fromkeys(tokens.words)
        }
        self._distinct_words = list(id_by_lower_word)
        self._spellings = id_by_word.keys()
        self._word_ids = np.array([*map(id_by_word.__getitem__, tokens.words), 0])
        self.sentence_starts = np.array([start for start, _ in tokens.sentences])
        self.quoted = np.zeros(len(tokens.words), bool)
        self.quoted[list(find_quoted_indices(tokens))] = True

    def get_ids(self, indices: Integers) -> Integers:
        """Return the words' ids, which are small and valid only within this document."""
        return self._word_ids.take(indices.clip(-1, len(self.original_words)))

    def get_lower_words(self, indices: Integers) -> list[str]:
        return [self._distinct_words[word_id] for word_id in self.get_ids(indices).tolist()]

    def map_words(self, function: Callable[[str], int], indices: Integers) -> Integers:
        """Return `function` of each word, calling it once per distinct word."""
        word_ids, inverse = np.unique(self.get_ids(indices), return_inverse=True)
        return np.array([function(self._distinct_words[word_id]) for word_id in word_ids.tolist()], np.int64)[
            inverse
        ]

    def is_in(self, word_list: frozenset[str], indices: Integers) -> Flags:
        return self.map_words(word_list.__contains__, indices) > 0

    def get_sentence_indices(self, indices: Integers) -> Integers:
        return np.searchsorted(self.sentence_starts, indices, side="right") - 1

    def is_sentence_start(self, indices: Integers) -> Flags:
        return np.asarray(self.sentence_starts[self.get_sentence_indices(indices)] == indices)

    def is_name(self, indices: Integers) -> Flags:
        """Return whether each word is capitalized.

        At the start of a sentence, a word counts only if it never occurs in lower case.
        """
        written = [self.original_words[index] for index in indices.tolist()]
        has_capital = np.array([word[:1].isupper() for word in written])
        is_also_lower = self.map_words(self._spellings.__contains__, indices) > 0
        return np.asarray(has_capital & ~(self.is_sentence_start(indices) & is_also_lower))
