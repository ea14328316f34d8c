"""Finding an annotated document in a source, and following its chains."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence, Sized
from itertools import accumulate

from corpus.antecedents import Antecedent, antecedents
from corpus.document import Document
from corpus.markable import Markable
from corpus.pipeline.parse import normalize_token
from corpus.translation.parallel import Sentences

# A prefix of this many words rules out most documents cheaply.
_PREFIX_WORD_COUNT = 20


class SourceTextIndex:
    """Searches a source by its letters and digits only, since a document may be tokenized differently."""

    def __init__(self, source: Sentences) -> None:
        words = [_normalize_word(word) for sentence in source for word in sentence]
        self._text, self._starts = "".join(words), _compute_offsets(words)
        self._line_starts = {self._starts[index] for index in _compute_offsets(source) if index < len(words)}

    def find_occurrences(self, words: list[str]) -> Iterator[list[int]]:
        """For each occurrence of `words` at a line start, yield the source token index of each word."""
        prefix = "".join(map(_normalize_word, words[:_PREFIX_WORD_COUNT]))
        if prefix not in self._text:
            return
        normalized_words = list(map(_normalize_word, words))
        document_text = "".join(normalized_words)
        for line_start in sorted(self._line_starts):
            if document_text and self._text.startswith(document_text, line_start):
                yield [
                    bisect_right(self._starts, line_start + start) - 1
                    for start in _compute_offsets(normalized_words)
                ]


def _compute_offsets(parts: Sequence[Sized]) -> list[int]:
    return [0, *accumulate(map(len, parts))][:-1]


def _normalize_word(word: str) -> str:
    return "".join(filter(str.isalnum, normalize_token(word).lower()))


def follow_chain(document: Document, pronoun: Markable) -> Iterator[list[Antecedent]]:
    """Yield the non-pronoun antecedents of `pronoun`, nearest first. A split reference ends the chain."""
    rules = document.scheme.rules
    visited_keys, current = {pronoun.key}, pronoun
    while unvisited := [
        antecedent
        for antecedent in antecedents(document, current)
        if antecedent.markable.key not in visited_keys
    ]:
        if len(unvisited) > 1:
            yield unvisited
            return
        current = unvisited[0].markable
        visited_keys.add(current.key)
        if not (rules.roles.distinguishes_pronouns and document.is_pronoun(current)):
            yield unvisited
