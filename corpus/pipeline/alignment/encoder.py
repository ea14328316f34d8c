"""Word vectors from the first layers of a BERT model."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from corpus.pipeline.transformer import Transformer, Vectors

# The middle layers' vectors are the most similar across languages.
LAYER_COUNT = 6
# Longer input is read in overlapping windows.
WINDOW_SIZE = 200
OVERLAP_SIZE = 25
# No real word has more pieces.
MAX_WORD_PIECES = 16
PIECE_BATCH_SIZE = 768
MAX_THREADS = 8


class WordEncoder(Transformer):
    def __init__(self, directory: Path) -> None:
        super().__init__(directory, layers=LAYER_COUNT)

    def split_into_pieces(self, words: Sequence[str]) -> list[list[int]]:
        """Return the subword piece ids of each word."""
        encodings = self.tokenizer.encode_batch_fast([word[:200] for word in words], add_special_tokens=False)
        return [encoding.ids[:MAX_WORD_PIECES] for encoding in encodings]

    def embed(self, texts: Sequence[Sequence[int]]) -> list[Vectors]:
        """Return a vector for each piece of each text. `texts` are lists of piece ids of any length."""
        vectors = [np.empty((len(text), self.hidden_size), dtype=np.float32) for text in texts]
        windows = [
            (text_index, *window)
            for text_index, text in enumerate(texts)
            for window in _iter_windows(len(text))
        ]
        windows.sort(key=lambda window: window[2] - window[1])
        batches = []
        while windows:
            window_count = max(1, PIECE_BATCH_SIZE // (windows[-1][2] - windows[-1][1] + 2))
            batches.append(windows[-window_count:])
            del windows[-window_count:]

        def embed_batch(batch: list[tuple[int, int, int, int]]) -> None:
            inputs = [
                [self.start_token_id, *texts[text_index][start:end], self.end_token_id]
                for text_index, start, end, _ in batch
            ]
            states = self.forward(inputs)
            offset = 1
            # A window's overlap with the next one is taken from the next, which has more context for it.
            for text_index, start, end, output_start in batch:
                output_end = end if end == len(texts[text_index]) else end - OVERLAP_SIZE
                vectors[text_index][output_start:output_end] = states[
                    offset + output_start - start : offset + output_end - start
                ]
                offset += end - start + 2

        # A thread for each batch: BLAS's own threads spin while they wait for each other, which
        # multiplies the work on a machine that is also serving pages.
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS)) as pool:
            list(pool.map(embed_batch, batches))
        return vectors


def _iter_windows(length: int) -> Iterator[tuple[int, int, int]]:
    """Yield each window's start, its end, and the first piece whose vector is taken from it."""
    for start in range(0, max(length - 2 * OVERLAP_SIZE, 1), WINDOW_SIZE - 2 * OVERLAP_SIZE):
        yield start, min(start + WINDOW_SIZE, length), start + OVERLAP_SIZE if start else 0
