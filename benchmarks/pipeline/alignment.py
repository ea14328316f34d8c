"""Accuracy and speed of sentence and word alignment."""

import time
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate, chain
from multiprocessing import get_context
from pathlib import Path

from benchmarks.reporting import get_peak_bytes, print_metric
from corpus.document import Tokens
from corpus.pipeline.alignment.model import load_encoder
from corpus.pipeline.alignment.sentences import align_sentences
from corpus.pipeline.alignment.words import align_groups
from tests.support.alignment_metrics import compute_error_rate, compute_textberg_f1, load_hansards, read_lines

TALK_TOKENS = 4_000
BOOK_TOKENS = 320_000


def report(data: Path) -> None:
    print_metric("Sentence alignment, strict F1, Text+Berg", compute_textberg_f1(data), minimum=0.87)
    print_metric("  cut into 8 short texts", compute_textberg_f1(data, parts=8))
    print_metric("  cut into 40 short texts", compute_textberg_f1(data, parts=40))
    print_metric("Word alignment error in %, Hansards", compute_error_rate(load_hansards(data)), maximum=6)
    english_german_lines = [
        line for line in read_lines(Path(__file__).with_name("en-de-words.txt")) if not line.startswith("#")
    ]
    note = f"{len(english_german_lines)} model-labelled sentences"
    print_metric(
        "Word alignment error in %, English-German", compute_error_rate(english_german_lines), note=note
    )
    for size in (TALK_TOKENS, BOOK_TOKENS // 8, BOOK_TOKENS):
        # A process for each size, so that the peak memory is its own.
        with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
            sentences, words, cpu_seconds, gigabytes = pool.submit(_measure_alignment, data, size).result()
        print_metric(f"Seconds to align sentences, {size:,} tokens a side", sentences)
        print_metric(
            "  and words",
            words,
            maximum=6 if size == TALK_TOKENS else None,
            note=f"{cpu_seconds:.1f} s of CPU",
        )
        print_metric("  peak memory in GB", gigabytes, maximum=2)


def load_news(data: Path, size: int) -> tuple[Tokens, Tokens]:
    """English-French news with `size` English tokens. Past its 120,000, the text starts again."""
    directory = data / "translation" / "autoprf"
    english, french = (
        [line.split() for line in read_lines(directory / f"pronoun-test.tok.{language}")] * 3
        for language in ("en", "fr")
    )
    count = next(index for index, total in enumerate(accumulate(map(len, english)), 1) if total >= size)
    source, target = (
        Tokens(words=list(chain(*lines)), sentence_starts=[0, *accumulate(map(len, lines[:-1]))])
        for lines in (english[:count], french[:count])
    )
    return source, target


def _measure_alignment(data: Path, size: int) -> tuple[float, float, float, float]:
    source, target = load_news(data, size)
    load_encoder()
    start = time.perf_counter()
    groups = align_sentences(source, target)
    middle, cpu_start = time.perf_counter(), time.process_time()
    align_groups(source, target, groups)
    return (
        middle - start,
        time.perf_counter() - middle,
        time.process_time() - cpu_start,
        get_peak_bytes() / 1e9,
    )
