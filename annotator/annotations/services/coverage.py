"""The number of mentions on each token, updated incrementally so that a save can enforce its limit.

Without it, many edits could build a document whose export is refused on import.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from annotator.annotations.models import Annotation, Coverage
from corpus.markable import Markable
from corpus.span import Span
from corpus.validation import check_mention_overlap, count_mentions_per_token

BLOCK_SIZE = 2048
# By block index. A block without mentions is omitted.
CoverageBlocks = dict[int, bytes]


def compute_coverage(mentions: Iterable[Markable]) -> CoverageBlocks:
    """Return the coverage of `mentions`. Raises InputError if they exceed a limit."""
    counts = bytes(count_mentions_per_token(mentions))
    blocks = (
        counts[position : position + BLOCK_SIZE].rstrip(b"\0")
        for position in range(0, len(counts), BLOCK_SIZE)
    )
    return {block_index: block for block_index, block in enumerate(blocks) if block}


def load_coverage(annotation: Annotation) -> CoverageBlocks:
    return {row.block: bytes(row.counts) for row in annotation.coverage.all() if row.counts}


def save_coverage(annotation: Annotation, blocks: CoverageBlocks) -> None:
    annotation.coverage.all().delete()
    _upsert_blocks(annotation, blocks)


def update_coverage(
    annotation: Annotation, removed_spans: Iterable[Span], added_spans: Iterable[Span]
) -> None:
    """Update the affected blocks. Call inside the transaction in which `lock` took the row lock."""
    deltas = list(_compute_deltas(removed_spans, added_spans))
    if not deltas:
        return
    blocks = {position // BLOCK_SIZE: bytearray(BLOCK_SIZE) for position, _ in deltas}
    for row in annotation.coverage.filter(block__in=blocks):
        blocks[row.block][: len(row.counts)] = bytes(row.counts)
    for position, delta in deltas:
        block, offset = blocks[position // BLOCK_SIZE], position % BLOCK_SIZE
        if delta > 0:
            check_mention_overlap(block[offset] + delta)
        block[offset] = max(block[offset] + delta, 0)
    _upsert_blocks(
        annotation, {block_index: bytes(block.rstrip(b"\0")) for block_index, block in blocks.items()}
    )


def _compute_deltas(removed_spans: Iterable[Span], added_spans: Iterable[Span]) -> Iterator[tuple[int, int]]:
    """Yield the position of each token whose count changes, and the difference."""
    edge_deltas: Counter[int] = Counter()
    for sign, spans in ((-1, removed_spans), (1, added_spans)):
        for start, end in (part for span in spans for part in span):
            edge_deltas[start] += sign
            edge_deltas[end] -= sign
    edges = sorted(edge_deltas)
    for (start, end), delta in zip(
        pairwise(edges), accumulate(edge_deltas[position] for position in edges), strict=False
    ):
        if delta:
            yield from ((position, delta) for position in range(start, end))


def _upsert_blocks(annotation: Annotation, blocks: CoverageBlocks) -> None:
    Coverage.objects.bulk_create(
        [
            Coverage(annotation=annotation, block=block_index, counts=counts)
            for block_index, counts in blocks.items()
        ],
        update_conflicts=True,
        unique_fields=["annotation", "block"],
        update_fields=["counts"],
    )
