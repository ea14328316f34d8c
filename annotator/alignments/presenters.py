"""The rows of the correction page: sentence groups, each with its available corrections."""

from collections.abc import Sequence
from typing import NamedTuple

from annotator.alignments.models import Pair, SentenceGroup
from annotator.alignments.services.corrections import Cut
from annotator.texts.selectors import load_tokens
from corpus.document import Tokens

# A document without sentence boundaries is one sentence, so long sentences are abbreviated.
MAX_SHOWN_TOKENS = 300


class SentenceCell(NamedTuple):
    number: int
    text: str
    # The new boundary with the previous, or the next, group if this sentence moves there.
    up: Cut | None
    down: Cut | None


class GroupRow(NamedTuple):
    stored: SentenceGroup
    before: SentenceGroup | None
    after: SentenceGroup | None
    # The language and the sentences of each side.
    sides: list[tuple[str, list[SentenceCell]]]
    splits: list[tuple[Cut, str]]


def build_group_rows(pair: Pair, groups: Sequence[SentenceGroup]) -> list[GroupRow]:
    """Return a row for each of the consecutive `groups`."""
    if not groups:
        return []
    before = pair.groups.filter(position__lt=groups[0].position).last()
    after = pair.groups.filter(position__gt=groups[-1].position).first()
    padded_groups = [before, *groups, after]
    return [
        _build_row(pair, group, padded_groups[index], padded_groups[index + 2])
        for index, group in enumerate(groups)
    ]


def _build_row(
    pair: Pair, stored: SentenceGroup, before: SentenceGroup | None, after: SentenceGroup | None
) -> GroupRow:
    group = stored.group
    sides = []
    for document, sentence_indices, step in (
        (pair.source, group.source, (1, 0)),
        (pair.target, group.target, (0, 1)),
    ):
        tokens = load_tokens(document)
        sentences = [
            SentenceCell(
                index + 1,
                _format_sentence(tokens, index),
                _shift_boundary(before, step, 1) if before and index == sentence_indices[0] else None,
                _shift_boundary(stored, step, -1) if after and index == sentence_indices[-1] else None,
            )
            for index in sentence_indices
        ]
        sides.append((document.language, sentences))
    return GroupRow(stored, before, after, sides, _list_splits(pair, stored))


def _format_sentence(tokens: Tokens, sentence_index: int) -> str:
    start, end = tokens.sentences[sentence_index]
    half = MAX_SHOWN_TOKENS // 2
    return tokens.text(
        ((start, start + half), (end - half, end)) if end - start > MAX_SHOWN_TOKENS else ((start, end),)
    )


def _shift_boundary(upper_group: SentenceGroup, step: Cut, sign: int) -> Cut:
    return len(upper_group.group.source) + sign * step[0], len(upper_group.group.target) + sign * step[1]


def _list_splits(pair: Pair, stored: SentenceGroup) -> list[tuple[Cut, str]]:
    """Return labelled cuts that split off the first sentences, those with two matched parts first."""
    source_count, target_count = len(stored.group.source), len(stored.group.target)
    cuts = [
        (source_cut, target_cut)
        for source_cut in range(min(source_count, 5) + 1)
        for target_cut in range(min(target_count, 5) + 1)
    ]
    cuts = [cut for cut in cuts if cut not in ((0, 0), (source_count, target_count), (0, target_count))]
    cuts.sort(key=lambda cut: not (0 < cut[0] < source_count and 0 < cut[1] < target_count))

    def format_label(cut: Cut) -> str:
        sides = zip((pair.source, pair.target), (stored.source_start, stored.target_start), cut, strict=True)
        parts = [
            f"{document.language.upper()} {start + 1}" + (f"–{start + count}" if count > 1 else "")
            for document, start, count in sides
            if count
        ]
        return " with ".join(parts) if len(parts) == 2 else f"{parts[0]} alone"

    return [(cut, format_label(cut)) for cut in cuts]
