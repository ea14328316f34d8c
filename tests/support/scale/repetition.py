"""Long parallel texts, made by repeating a short one."""

from collections.abc import Sequence

from msgspec.structs import replace

from annotator.alignments.services.aligning import load_alignment, store_sentence_groups
from annotator.alignments.services.store import get_or_create_pair, store_automatic_links
from annotator.texts import models
from annotator.texts.selectors import load_tokens
from corpus.alignment import Group, get_token_range
from corpus.document import Document, Tokens
from corpus.markable import Markable, format_pointer_value
from corpus.span import Span


def repeated(document: Document, repeat_count: int) -> Document:
    tokens, pointer = document.tokens, document.scheme.rules.roles.pointer
    offsets = [repetition * len(tokens.words) for repetition in range(repeat_count)]
    shifted_mentions = [(markable, offset) for offset in offsets for markable in document.mentions]
    ids = {
        (markable.id, offset): f"markable_{number}"
        for number, (markable, offset) in enumerate(shifted_mentions, 1)
    }

    def shift_span(span: Span, offset: int) -> Span:
        return tuple((start + offset, end + offset) for start, end in span)

    def copy_markable(markable: Markable, offset: int) -> Markable:
        targets = [(level, ids[target_id, offset]) for level, target_id in markable.get_targets(pointer)]
        link = {pointer: format_pointer_value(targets, level=markable.level)} if pointer and targets else {}
        return replace(
            markable,
            id=ids[markable.id, offset],
            span=shift_span(markable.span, offset),
            values=markable.values | link,
            head=None if markable.head is None else markable.head + offset,
            alternatives=tuple(shift_span(span, offset) for span in markable.alternatives),
        )

    return replace(
        document,
        name=f"{document.name} × {repeat_count}",
        tokens=Tokens(
            words=tokens.words * repeat_count,
            sentence_starts=[position + offset for offset in offsets for position in tokens.sentence_starts],
            paragraph_starts=[
                position + offset for offset in offsets for position in tokens.paragraph_starts
            ],
            no_space_after=[position + offset for offset in offsets for position in tokens.no_space_after],
        ),
        markables=[copy_markable(markable, offset) for markable, offset in shifted_mentions],
    )


def align_repeated(
    originals: Sequence[models.Document], source: models.Document, target: models.Document, repeat_count: int
) -> None:
    """Align the repetitions of two documents by sentence as the originals are, and by word."""
    alignment = load_alignment(*originals)
    assert alignment is not None
    source_count, target_count = (original.sentence_count for original in originals)
    groups = [
        Group(
            tuple(index + repetition * source_count for index in group.source),
            tuple(index + repetition * target_count for index in group.target),
        )
        for repetition in range(repeat_count)
        for group in alignment.groups
    ]
    store_sentence_groups(source, target, groups)
    # Links along the diagonal take as much space as real ones.
    source_tokens, target_tokens = load_tokens(source), load_tokens(target)
    ranges = (
        (get_token_range(source_tokens, group.source), get_token_range(target_tokens, group.target))
        for group in groups
    )
    links = (
        list(zip(range(*source_range), range(*target_range), strict=False))
        for source_range, target_range in ranges
    )
    store_automatic_links(get_or_create_pair(source, target), zip(groups, links, strict=True))
