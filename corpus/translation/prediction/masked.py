"""A masked language model's predictions for each gap."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from corpus.pipeline.hub import HubModelLoader
from corpus.pipeline.transformer import Transformer, Vectors
from corpus.progress import Progress, ignore_progress
from corpus.translation.prediction.passages import FILLER, Passage

# The words whose probability is read. "c" is the first piece of "c'".
FORMS = (
    "ce", "c", "cela", "elle", "elles", "il", "ils", "on", "ça", "ca",
    "ceci", "le", "la", "l", "les", "lui", "y", "en", "qui", "nous", "vous", "je", "tout", "ne", "se",
)  # fmt: skip
# Pieces of a passage, at most, and of the passages that are run together.
MAX_PASSAGE_PIECES = 500
BATCH_PIECES = 768


class GapPredictions(NamedTuple):
    """A row for each gap."""

    # The log probability of each of `FORMS`, in either letter case.
    forms: Vectors
    # The model's last layer.
    states: Vectors


GapReader = Callable[[Sequence[Passage], Progress], GapPredictions]


class MaskedModel(Transformer):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        mask = self.tokenizer.token_to_id("<mask>")
        # A piece without the word-start mark follows an apostrophe or a hyphen.
        spellings = [
            [mark + word for mark in ("▁", "") for word in (form, form.capitalize())] for form in FORMS
        ]
        piece_ids = [[self.tokenizer.token_to_id(piece) for piece in pieces] for pieces in spellings]
        self._pieces = [[piece for piece in pieces if piece is not None] for pieces in piece_ids]
        if mask is None or not all(self._pieces) or "lm_head.bias" not in self._weights:
            raise ValueError("it is not a masked language model of the RoBERTa kind that knows French")
        self._mask: int = mask

    def read(self, passages: Sequence[Passage], progress: Progress = ignore_progress) -> GapPredictions:
        rows: list[Vectors] = []
        gap_count = sum(len(passage.requested_gaps) for passage in passages)
        # A batch for each core is faster than all cores on one batch, where only the products are shared.
        blas = ThreadpoolController().select(user_api="blas")
        pool = ThreadPoolExecutor(min((library["num_threads"] for library in blas.info()), default=1))
        with blas.limit(limits=1):
            try:
                for batch in pool.map(lambda batch: self.forward(*batch), self._build_batches(passages)):
                    rows.extend(batch)
                    progress(len(rows) / gap_count, "Reading the French")
            finally:
                pool.shutdown(cancel_futures=True)
        states = np.array(rows, dtype=np.float32).reshape(gap_count, self.hidden_size)
        scores = self.score_pieces(states, [piece for pieces in self._pieces for piece in pieces])
        starts = np.cumsum([0, *map(len, self._pieces[:-1])])
        return GapPredictions(np.logaddexp.reduceat(scores, starts, axis=1), states)

    def _build_batches(self, passages: Sequence[Passage]) -> Iterator[tuple[list[list[int]], list[int]]]:
        """Yield batches of token ids, with the indexes of the requested masks in their concatenation."""
        texts: list[list[int]] = []
        rows: list[int] = []
        size = 0
        for passage in passages:
            for pieces, mask_indexes in self._encode_with_masks(passage):
                texts.append([self.start_token_id, *pieces, self.end_token_id])
                rows += [size + 1 + index for index in mask_indexes]
                size += len(pieces) + 2
                if size >= BATCH_PIECES:
                    yield texts, rows
                    texts, rows, size = [], [], 0
        if texts:
            yield texts, rows

    def _encode_with_masks(self, passage: Passage) -> Iterator[tuple[list[int], list[int]]]:
        """Yield the passage's token ids and mask indexes. A long passage yields one window for each gap."""
        encoding = self.tokenizer.encode(passage.text, add_special_tokens=False)
        pieces: list[int] = []
        masks: dict[int, int] = {}
        for piece, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
            covered = [gap for gap in passage.gaps if start < gap + len(FILLER) and gap < end]
            if not covered:
                pieces.append(piece)
            for gap in covered:
                if gap not in masks:
                    masks[gap] = len(pieces)
                    pieces.append(self._mask)
        mask_indexes = [masks[gap] for gap in passage.requested_gaps]
        if len(pieces) <= MAX_PASSAGE_PIECES:
            yield pieces, mask_indexes
            return
        for index in mask_indexes:
            start = max(index - MAX_PASSAGE_PIECES // 4, 0)
            yield pieces[start : index + MAX_PASSAGE_PIECES // 8], [index - start]


MODEL = HubModelLoader(
    title="French language model",
    repository="FacebookAI/xlm-roberta-base",
    revision="e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    size="1.1 GB",
    setting="PARCOR_PRONOUN_MODEL",
    cache_subdirectory="pronouns",
    build=MaskedModel,
)


def read_gaps(passages: Sequence[Passage], progress: Progress = ignore_progress) -> GapPredictions:
    """The default `GapReader`. It downloads the model on first use."""
    return MODEL.load(progress).read(passages, progress)
