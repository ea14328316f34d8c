"""Alignment accuracy against the gold of Text+Berg and the Hansards."""

import json
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from corpus.pipeline.alignment.sentences import align_sentences
from corpus.pipeline.alignment.words import align_words

Sides = tuple[tuple[int, ...], ...]


def compute_textberg_f1(data: Path, parts: int = 1) -> float:
    """A group counts only if it is exactly the gold one. Unmatched sentences count as groups."""
    directory = data / "alignment" / "textberg"
    german, french = read_lines(directory / "dev.de"), read_lines(directory / "dev.fr")
    gold = [
        tuple(tuple(json.loads(side)) for side in line.split(":"))
        for line in read_lines(directory / "dev.defr")
    ]
    starts = [(source[0], target[0]) for source, target in gold if source and target]
    cuts = [
        (0, 0),
        *(starts[len(starts) * index // parts] for index in range(1, parts)),
        (len(german), len(french)),
    ]
    predicted: set[Sides] = {
        (tuple(top + index for index in group.source), tuple(left + index for index in group.target))
        for (top, left), (bottom, right) in pairwise(cuts)
        for group in align_sentences(german[top:bottom], french[left:right])
    }
    return 2 * len(predicted.intersection(gold)) / (len(predicted) + len(gold))


def load_hansards(data: Path) -> list[str]:
    directory = data / "alignment" / "hansards"
    lines = zip(read_lines(directory / "enfr.src-tgt"), read_lines(directory / "enfr.gold"), strict=True)
    return [f"{pair} ||| {links}" for pair, links in lines]


def compute_error_rate(lines: Sequence[str]) -> float:
    """Och and Ney's alignment error rate, on lines of `source ||| target ||| gold links`."""
    rows = [line.split("|||") for line in lines]
    links = align_words([(source.split(), target.split()) for source, target, _ in rows])
    predicted = {(row, *link) for row, line in enumerate(links) for link in line}
    possible = {
        (row, int(source) - 1, int(target) - 1): kind
        for row, (*_, gold) in enumerate(rows)
        for source, kind, target in re.findall(r"(\d+)([-p])(\d+)", gold)
    }
    sure = {link for link, kind in possible.items() if kind == "-"}
    return 100 * (
        1 - (len(predicted & sure) + len(predicted & possible.keys())) / (len(predicted) + len(sure))
    )


def read_lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")
