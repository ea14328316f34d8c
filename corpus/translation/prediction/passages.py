"""The French around each gap, as running text for a language model."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from corpus.pipeline.parse import normalize_token
from corpus.translation.prediction.task import PredictionTask, PronounGap

HISTORY_SENTENCES = 2
# These limits bound the time that one gap can take.
MAX_WORDS_BEFORE = 80
MAX_WORDS_AFTER = 25
MAX_WORD_LENGTH = 40
# Written in each gap, so that the words around it are split into their usual pieces.
FILLER = "il"
# "s'il" and "si elle" would reveal the gender of a masked pronoun.
_SI_FORMS = ("s'", "si")
_ELIDED = re.compile(r"\w+'")


class Passage(NamedTuple):
    text: str
    # The offset of each filler, and which of them are asked for.
    gaps: tuple[int, ...]
    requested_gaps: tuple[int, ...]


def build_passages(
    task: PredictionTask, requested_gaps: Sequence[PronounGap], *, mask_elision: bool = False
) -> Iterator[Passage]:
    """Passages that ask for these gaps, in order. Every gap of the task is hidden in them.

    With `mask_elision`, the gaps held pronouns that may be wrong, and so is the elision before them.
    """
    masked_positions = {(gap.sentence, gap.target) for gap in task.gaps}
    for (sentence, _), group in groupby(
        requested_gaps, lambda gap: (gap.sentence, gap.target // MAX_WORDS_BEFORE)
    ):
        targets = [gap.target for gap in group]
        first, last = min(targets), max(targets)
        earliest = max(task.text.get_document_range(sentence).start, sentence - HISTORY_SENTENCES)
        ends = {line: len(task.text.target[line]) for line in range(earliest, sentence)} | {sentence: first}
        positions = [
            (line, index)
            for line, end in ends.items()
            for index in range(max(end - MAX_WORDS_BEFORE, 0), end)
        ]
        end = min(last + 1 + MAX_WORDS_AFTER, len(task.text.target[sentence]))
        positions = positions[-MAX_WORDS_BEFORE:] + [(sentence, index) for index in range(first, end)]
        text, previous = "", ""
        offsets: dict[tuple[int, int], int] = {}
        for line, index in positions:
            word = normalize_token(task.text.target[line][index])[:MAX_WORD_LENGTH]
            if (line, index) in masked_positions:
                word = word[: word.rfind("-") + 1] + FILLER
            elif mask_elision and (line, index + 1) in masked_positions and word.lower() in _SI_FORMS:
                word = "lorsqu'" if word.islower() else "Lorsqu'"
            if text and not _is_glued(previous, word):
                text += " "
            if (line, index) in masked_positions:
                offsets[line, index] = len(text) + len(word) - len(FILLER)
            text, previous = text + word, word
        yield Passage(text, tuple(offsets.values()), tuple(offsets[sentence, index] for index in targets))


def _is_glued(previous: str, word: str) -> bool:
    is_clitic = word.startswith("-") and word.strip("-") != ""
    is_open = previous.endswith("-") and previous.strip("-") != ""
    return (
        is_clitic
        or is_open
        or word in (".", ",", ")", "...")
        or previous == "("
        or bool(_ELIDED.fullmatch(previous))
    )
