"""Word alignment by the mutual similarity of vectors from a multilingual model."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from corpus.alignment import Group, Link, get_token_range
from corpus.document import Tokens
from corpus.pipeline.alignment.encoder import WordEncoder
from corpus.pipeline.alignment.model import load_encoder
from corpus.pipeline.transformer import Vectors
from corpus.progress import Progress, ignore_progress

SentencePair = tuple[Sequence[str], Sequence[str]]

# A pair with more words on a side is aligned in parts, each with a margin, so time stays linear.
MAX_PART_WORDS = 400
MARGIN_WORDS = 150
WORD_BATCH_SIZE = 10_000
# On the scale of cosine similarity.
TEMPERATURE = 0.06
DISTANCE_COST = 0.05
NEIGHBOUR_GAIN = 0.05
# Under a half, so that a word can have two translations.
MIN_AGREEMENT = 0.45


class _Part(NamedTuple):
    pair: int
    source: range
    target: range
    # The source words whose links this part decides.
    core: range


def align_groups(
    source: Tokens, target: Tokens, groups: Sequence[Group], *, progress: Progress = ignore_progress
) -> list[list[Link]]:
    """Return the links of each group, as token indices of the two documents."""
    bounds = [
        (get_token_range(source, group.source), get_token_range(target, group.target)) for group in groups
    ]
    pairs = [
        (source.words[slice(*source_range)], target.words[slice(*target_range)])
        for source_range, target_range in bounds
    ]
    return [
        [
            (source_range[0] + source_index, target_range[0] + target_index)
            for source_index, target_index in links
        ]
        for (source_range, target_range), links in zip(
            bounds, align_words(pairs, progress=progress), strict=True
        )
    ]


def align_words(pairs: Sequence[SentencePair], *, progress: Progress = ignore_progress) -> list[list[Link]]:
    """Return the links of each pair of word lists, ascending, as indices into those lists."""
    links: list[list[Link]] = [[] for _ in pairs]
    parts = [
        part for pair_index, pair in enumerate(pairs) for part in _split_pair(pair_index, *map(len, pair))
    ]
    if not parts:
        return links
    encoder = load_encoder(progress)
    done_count = 0
    for batch in _iter_batches(parts):
        progress(done_count / len(parts), "Aligning words")
        for part, part_links in zip(batch, _align_batch(encoder, pairs, batch), strict=True):
            shifted = (
                (part.source[source_index], part.target[target_index])
                for source_index, target_index in part_links
            )
            links[part.pair] += [link for link in shifted if link[0] in part.core]
        done_count += len(batch)
    return links


def _split_pair(pair_index: int, source_length: int, target_length: int) -> Iterator[_Part]:
    part_count = (
        -(-max(source_length, target_length) // MAX_PART_WORDS) if source_length and target_length else 0
    )

    def get_range(length: int, part_index: int, margin: int) -> range:
        return range(
            max(length * part_index // part_count - margin, 0),
            min(length * (part_index + 1) // part_count + margin, length),
        )

    for part_index in range(part_count):
        yield _Part(
            pair_index,
            get_range(source_length, part_index, MARGIN_WORDS),
            get_range(target_length, part_index, MARGIN_WORDS),
            get_range(source_length, part_index, 0),
        )


def _iter_batches(parts: Sequence[_Part]) -> Iterator[list[_Part]]:
    batch: list[_Part] = []
    size = 0
    for part in parts:
        batch.append(part)
        size += len(part.source) + len(part.target)
        if size >= WORD_BATCH_SIZE or part is parts[-1]:
            yield batch
            batch, size = [], 0


def _align_batch(
    encoder: WordEncoder, pairs: Sequence[SentencePair], batch: Sequence[_Part]
) -> Iterator[list[Link]]:
    texts = [
        words[word_range.start : word_range.stop]
        for part in batch
        for words, word_range in zip(pairs[part.pair], (part.source, part.target), strict=True)
    ]
    distinct_words = list({word for text in texts for word in text})
    pieces = dict(zip(distinct_words, encoder.split_into_pieces(distinct_words), strict=True))
    vectors = encoder.embed([[piece for word in text for piece in pieces[word]] for text in texts])
    word_indices = [[index for index, word in enumerate(text) for _ in pieces[word]] for text in texts]
    for text_index in range(0, len(texts), 2):
        yield _link_words(
            vectors[text_index],
            vectors[text_index + 1],
            word_indices[text_index],
            word_indices[text_index + 1],
        )


def _link_words(
    source: Vectors, target: Vectors, source_words: list[int], target_words: list[int]
) -> list[Link]:
    """Return the word links for two sentences' piece vectors. The lists give each piece's word index."""
    if not source_words or not target_words:
        return []
    source, target = (
        vectors / np.linalg.norm(vectors, axis=1, keepdims=True) for vectors in (source, target)
    )
    similarity = source @ target.T
    source_positions, target_positions = (
        (np.arange(len(vectors)) + 0.5) / len(vectors) for vectors in (source, target)
    )
    similarity -= DISTANCE_COST * np.abs(source_positions[:, None] - target_positions)
    # Words move in phrases, so the neighbours' links distinguish one "the" from another.
    padded = np.pad(_compute_agreement(similarity), 1)
    adjacent = padded[1:-1, :-2] + padded[1:-1, 2:] + padded[:-2, 1:-1] + padded[2:, 1:-1]
    similarity += NEIGHBOUR_GAIN * (padded[:-2, :-2] + padded[2:, 2:] + adjacent)
    linked = np.argwhere(_compute_agreement(similarity) > MIN_AGREEMENT).tolist()
    return sorted(
        {(source_words[source_index], target_words[target_index]) for source_index, target_index in linked}
    )


def _compute_agreement(similarity: Vectors) -> Vectors:
    """Return the geometric mean of the row-wise and the column-wise softmax of `similarity`."""
    odds = np.exp(similarity / TEMPERATURE)
    return np.asarray(odds / np.sqrt(odds.sum(axis=0)) / np.sqrt(odds.sum(axis=1, keepdims=True)))
