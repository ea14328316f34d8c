"""One document's sentences and word stems, as arrays for the sentence aligner."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from corpus.document import Tokens

Floats = NDArray[np.floating]
Ints = NDArray[np.intp]

# Inflected forms share their counts.
STEM_LENGTH = 5
# In scripts that are written without spaces, each character stands for a word.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_UNIT = re.compile(rf"[{_UNSPACED}]|\d+|(?:[^\W\d{_UNSPACED}]|[\u0900-\u0963\u0980-\u0dff])+|\S")
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_SAME_MARK = str.maketrans("„“”«»‹›‘’‚`–—", '"""""""\'\'\'\'--')


class AlignmentSide:
    def __init__(self, text: Tokens | Sequence[str]) -> None:
        paragraph_starts: set[int] = set()
        if isinstance(text, Tokens):
            paragraph_starts = {text.sentence_of(position) for position in text.paragraph_starts}
            text = [" ".join(text.words[start:end]) for start, end in text.sentences]
        self.sentence_count = len(text)
        self.lengths = np.array([len("".join(sentence.split())) + 1 for sentence in text], dtype=float)

        sentences = [_UNIT.findall(_normalize_sentence(sentence)) for sentence in text]
        words = [word for sentence in sentences for word in sentence]
        stems: dict[str, int] = {}
        # Each distinct word, with the id of its stem.
        self.words = {word: stems.setdefault(_get_stem(word), len(stems)) for word in dict.fromkeys(words)}
        self.stem_count = len(stems)
        # The text as stem ids, and the offsets of the sentences in it, including the end of the last.
        self.stems = np.array([self.words[word] for word in words], dtype=np.intp)
        self.starts = np.cumsum([0, *map(len, sentences)])
        self.sentence_indices = np.repeat(np.arange(self.sentence_count), np.diff(self.starts))
        self.frequency = np.bincount(self.stems, minlength=self.stem_count)
        # For each sentence, an id for the type of its boundary with the next.
        self.boundary_types = _assign_ids(
            (
                _get_final_punctuation(sentence),
                following.lstrip()[:1].islower(),
                index + 1 in paragraph_starts,
            )
            for index, (sentence, following) in enumerate(zip(text, [*text[1:], ""], strict=False))
        )

    def build_stem_matrix(self, weights: Floats) -> csr_array:
        """Return a sentence-by-stem matrix of the sums of `weights`, which has an entry per token."""
        return csr_array(
            (weights, (self.sentence_indices, self.stems)), shape=(self.sentence_count, self.stem_count)
        )


def _normalize_sentence(sentence: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFKD", sentence.casefold())).translate(_SAME_MARK)


def _get_stem(word: str) -> str:
    return word if word.isdigit() else word[:STEM_LENGTH]


def _get_final_punctuation(sentence: str) -> str:
    last = sentence.rstrip()[-1:]
    return "" if last.isalnum() else last


def _assign_ids(values: Iterable[object]) -> Ints:
    ids: dict[object, int] = {}
    return np.array([ids.setdefault(value, len(ids)) for value in values], dtype=np.intp)


def concatenate_ranges(starts: Ints, sizes: Ints) -> Ints:
    """Return the concatenation of the integer ranges with these `starts` and `sizes`."""
    return np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
