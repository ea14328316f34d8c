"""Time and memory from raw English and German text to pre-marked documents with aligned sentences."""

import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path

from benchmarks.pipeline.parcorfull import load_talks
from benchmarks.reporting import get_peak_bytes, print_metric
from corpus.document import Document
from corpus.pipeline.alignment.sentences import align_sentences
from corpus.pipeline.premark import premark
from corpus.pipeline.segment import segment
from corpus.schemes import DEFAULT_SCHEME, built_in_scheme

LANGUAGES = ("en", "de")
TALK_TOKENS, BOOK_TOKENS = 4_000, 320_000


def report(data: Path) -> None:
    results = {}
    for size in (TALK_TOKENS, BOOK_TOKENS):
        # A new process, so that the peak is this job's alone.
        with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as process:
            results[size] = process.submit(_measure_pipeline, data, size).result()
        loading, seconds, cpu_seconds, peak = results[size]
        name = f"{size:,} tokens a side"
        note = f"CPU {cpu_seconds:.1f} s; models loaded in {loading:.1f} s"
        print_metric(f"{name}: seconds", seconds, maximum=3 if size == TALK_TOKENS else None, note=note)
        print_metric(f"{name}: peak memory, MB", peak, maximum=2000)
    print_metric(
        "time per token, large against small",
        (results[BOOK_TOKENS][1] / BOOK_TOKENS) / (results[TALK_TOKENS][1] / TALK_TOKENS),
        note="1 is linear",
    )


def _measure_pipeline(data: Path, size: int) -> tuple[float, float, float, float]:
    texts = _build_texts(data, size)
    start = time.perf_counter()
    _run_pipeline({language: [["Hello."]] for language in LANGUAGES})
    loaded, cpu_start = time.perf_counter(), time.process_time()
    _run_pipeline(texts)
    seconds, cpu_seconds = time.perf_counter() - loaded, time.process_time() - cpu_start
    return loaded - start, seconds, cpu_seconds, get_peak_bytes() / 1e6


def _build_texts(data: Path, size: int) -> dict[str, list[list[str]]]:
    """The talks, repeated until the English has `size` tokens, in paragraphs of five sentences."""
    texts: dict[str, list[list[str]]] = {language: [] for language in LANGUAGES}
    for talk in cycle(zip(*(load_talks(data, language) for language in LANGUAGES), strict=True)):
        length = len(segment([talk[0]], LANGUAGES[0]).words)
        for language, sentences in zip(LANGUAGES, talk, strict=True):
            kept = sentences[: round(len(sentences) * size / length)]
            texts[language] += [[" ".join(kept[index : index + 5])] for index in range(0, len(kept), 5)]
        size -= length
        if size <= 0:
            break
    return texts


def _run_pipeline(texts: dict[str, list[list[str]]]) -> None:
    documents = []
    for language, paragraphs in texts.items():
        scheme = built_in_scheme(DEFAULT_SCHEME, language)
        documents.append(
            premark(
                Document(name="talk", language=language, tokens=segment(paragraphs, language), scheme=scheme)
            )
        )
    align_sentences(*(document.tokens for document in documents))
