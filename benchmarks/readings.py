"""The language model's readings, kept on disk so that a benchmark reads each passage once."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from corpus.progress import Progress
from corpus.translation.prediction.masked import FORMS, GapPredictions, GapReader, read_gaps
from corpus.translation.prediction.passages import Passage

BATCH_SIZE = 300


def build_cached_reader(directory: Path) -> GapReader:
    directory.mkdir(parents=True, exist_ok=True)

    def get_path(passage: Passage) -> Path:
        return directory / f"{hashlib.sha256(repr((passage, FORMS)).encode()).hexdigest()}.npy"

    def read(passages: Sequence[Passage], progress: Progress) -> GapPredictions:
        missing = [passage for passage in passages if not get_path(passage).exists()]
        for start in range(0, len(missing), BATCH_SIZE):
            batch = missing[start : start + BATCH_SIZE]
            ends = np.cumsum([len(passage.requested_gaps) for passage in batch])
            for passage, rows in zip(batch, np.split(np.hstack(read_gaps(batch)), ends[:-1]), strict=True):
                np.save(get_path(passage), rows)
        rows = np.vstack([np.load(get_path(passage)) for passage in passages])
        return GapPredictions(rows[:, : len(FORMS)], rows[:, len(FORMS) :])

    return read
