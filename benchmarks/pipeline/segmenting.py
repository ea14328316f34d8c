"""Sentence boundaries in news articles whose sentences are run together."""

import re
from itertools import accumulate
from pathlib import Path

from benchmarks.pipeline.parcorfull import load_news_sentences
from benchmarks.reporting import print_metric
from corpus.document import Tokens
from corpus.pipeline.segment import segment

TARGETS = {"en": 0.99, "de": 0.99, "pt": None}
PUNCTUATED = re.compile(r"[.!?…][\"'”“’»«)\] ]*$")


def report(data: Path) -> None:
    for language, target in TARGETS.items():
        correct_count = predicted_count = gold_count = 0
        for article in load_news_sentences(data, language):
            for sentences in _split_paragraphs(article):
                predicted = _get_boundary_offsets(segment([[" ".join(sentences)]], language))
                gold = set(accumulate(len("".join(sentence.split())) for sentence in sentences[:-1]))
                correct_count += len(predicted & gold)
                predicted_count += len(predicted)
                gold_count += len(gold)
        missed_count, added_count = gold_count - correct_count, predicted_count - correct_count
        note = f"{gold_count} boundaries, {missed_count} missed, {added_count} added"
        print_metric(
            f"{language}: sentence boundary F1",
            2 * correct_count / (predicted_count + gold_count),
            minimum=target,
            note=note,
        )


def _split_paragraphs(article: list[str]) -> list[list[str]]:
    """A headline has no full stop, so it ends a paragraph. That boundary is given, and is not scored."""
    paragraphs: list[list[str]] = [[]]
    for sentence in article:
        paragraphs[-1].append(sentence)
        if not PUNCTUATED.search(sentence):
            paragraphs.append([])
    return [paragraph for paragraph in paragraphs if paragraph]


def _get_boundary_offsets(tokens: Tokens) -> set[int]:
    """In characters, without spaces."""
    offsets = [0, *accumulate(map(len, tokens.words))]
    return {offsets[start] for start in tokens.sentence_starts[1:]}
