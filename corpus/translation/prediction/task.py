"""What a predictor is given: parallel sentences with gaps where the French pronouns belong."""

from bisect import bisect_right
from typing import NamedTuple

from msgspec import Struct

from corpus.alignment import Link

OTHER = "OTHER"
CLASSES = ("ce", "cela", "elle", "elles", "il", "ils", "on", "ça", OTHER)


class PronounGap(NamedTuple):
    sentence: int
    # Positions in that sentence: the English pronoun's, and that of the word to predict.
    source: int
    target: int


class Bitext(Struct, frozen=True, kw_only=True):
    """Tokenized English and French, sentence by sentence."""

    source: list[list[str]]
    target: list[list[str]]
    links: list[list[Link]]
    # Sentence numbers from 0, ascending.
    document_starts: list[int] = []

    def get_document_range(self, sentence: int) -> range:
        index = bisect_right(self.document_starts, sentence)
        end = self.document_starts[index] if index < len(self.document_starts) else len(self.source)
        return range(self.document_starts[index - 1] if index else 0, end)

    def get_document_ranges(self) -> list[range]:
        starts = sorted({0, *self.document_starts})
        return [self.get_document_range(start) for start in starts if start < len(self.source)]

    def get_linked_indexes(self, sentence: int, source: int) -> list[int]:
        return sorted(
            target_index for source_index, target_index in self.links[sentence] if source_index == source
        )


class PredictionTask(NamedTuple):
    """It holds no answers, so a predictor cannot look at them."""

    text: Bitext
    # In text order.
    gaps: list[PronounGap]


class TrainingExamples(NamedTuple):
    task: PredictionTask
    # The class of each gap.
    answers: list[str]
