"""Parts of speech and agreement features, from the pipeline's parsers."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from corpus.document import Tokens
from corpus.pipeline.parse import parse_sentences
from corpus.pipeline.syntax import NOUNS, get_morph_feature
from corpus.progress import Progress, ignore_progress
from corpus.translation.prediction.task import PredictionTask

FEMININE, MASCULINE = "Fem", "Masc"
SINGULAR, PLURAL = "Sing", "Plur"


class WordTag(NamedTuple):
    """A feature that the word lacks is ""."""

    word: str
    pos: str = ""
    gender: str = ""
    number: str = ""
    person: str = ""

    @property
    def is_noun(self) -> bool:
        return self.pos in NOUNS


# By sentence number.
Tags = dict[int, list[WordTag]]


def build_tokens(sentences: Sequence[Sequence[str]]) -> Tokens:
    starts = accumulate((len(words) for words in sentences), initial=0)
    return Tokens(
        words=[word for words in sentences for word in words],
        sentence_starts=[start for start, words in zip(starts, sentences, strict=False) if words],
    )


def tag_sentences(
    sentences: dict[int, list[str]], language: str, progress: Progress = ignore_progress
) -> Tags:
    tokens = build_tokens(list(sentences.values()))
    tags = (
        WordTag(
            token.lower_,
            token.pos_,
            *(get_morph_feature(token, name) for name in ("Gender", "Number", "Person")),
        )
        for parsed in parse_sentences(tokens, language, progress)
        for token in parsed.doc
    )
    return {sentence_index: [next(tags) for _ in words] for sentence_index, words in sentences.items()}


def tag_french_sentences(
    task: PredictionTask, sentences: Iterable[int], progress: Progress = ignore_progress
) -> Tags:
    """Tag the French `sentences` with the genderless "on" in each gap. Gaps get an empty tag."""
    words = {
        sentence_index: list(task.text.target[sentence_index]) for sentence_index in sorted(set(sentences))
    }
    gaps = [gap for gap in task.gaps if gap.sentence in words]
    for gap in gaps:
        words[gap.sentence][gap.target] = "on"
    tags = tag_sentences(words, "fr", progress)
    for gap in gaps:
        tags[gap.sentence][gap.target] = WordTag("")
    return tags
