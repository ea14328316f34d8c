"""Names, numbers and cognates: words that are spelled alike in both languages."""

import numpy as np
from scipy.sparse import csr_array

from corpus.pipeline.alignment.side import AlignmentSide

NGRAM_SIZE = 4
# The minimum Dice coefficient of two words' character n-grams.
MIN_SIMILARITY = 0.4
# An n-gram in more words than this is an affix. Omitting it keeps the comparison linear.
MAX_NGRAM_FREQUENCY = 60


def compute_stem_similarity(source: AlignmentSide, target: AlignmentSide) -> csr_array:
    """Return the spelling similarity of source by target stems, which is 1 for the same name or number."""
    ngram_ids: dict[str, int] = {}
    entries_by_side = [
        np.array(
            [
                (word_index, ngram_ids.setdefault(ngram, len(ngram_ids)))
                for word_index, word in enumerate(words)
                for ngram in _extract_ngrams(word)
            ],
            dtype=np.intp,
        ).reshape(-1, 2)
        for words in (source.words, target.words)
    ]
    ngram_frequencies = np.maximum(
        *(np.bincount(entries[:, 1], minlength=len(ngram_ids)) for entries in entries_by_side)
    )
    source_matrix, target_matrix = (
        csr_array(
            (ngram_frequencies[entries[:, 1]] <= MAX_NGRAM_FREQUENCY, entries.T),
            shape=(len(side.words), len(ngram_ids)),
            dtype=float,
        )
        for entries, side in zip(entries_by_side, (source, target), strict=True)
    )
    shared = (source_matrix @ target_matrix.T).tocoo()
    dice = 2 * shared.data / (source_matrix.sum(axis=1)[shared.row] + target_matrix.sum(axis=1)[shared.col])
    kept = np.flatnonzero(dice >= MIN_SIMILARITY)
    kept = kept[np.argsort(-dice[kept], kind="stable")]
    rows = np.fromiter(source.words.values(), np.intp)[shared.row[kept]]
    columns = np.fromiter(target.words.values(), np.intp)[shared.col[kept]]
    _, best_indices = np.unique(rows * target.stem_count + columns, return_index=True)
    shape = (source.stem_count, target.stem_count)
    return csr_array((dice[kept[best_indices]], (rows[best_indices], columns[best_indices])), shape=shape)


def _extract_ngrams(word: str) -> list[str]:
    padded = f" {word[:30]} "
    if word.isdigit() or len(word) < NGRAM_SIZE:
        return [padded]
    return list(
        dict.fromkeys(padded[start : start + NGRAM_SIZE] for start in range(len(padded) - NGRAM_SIZE + 1))
    )
