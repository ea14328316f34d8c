"""A lead's corrections to the sentence alignment and to word links."""

from collections.abc import Collection, Sequence

from django.db import transaction

from annotator.alignments.models import Pair, SentenceGroup
from annotator.alignments.services import store
from annotator.texts.models import Document
from corpus.alignment import Group
from corpus.errors import InputError, StaleVersionError

# The numbers of source and of target sentences before a boundary.
Cut = tuple[int, int]


class StaleAlignmentError(StaleVersionError, InputError):
    def __init__(self) -> None:
        super().__init__(
            "These sentences were changed after you opened the page, so nothing was saved. "
            "This is how they stand now."
        )


@transaction.atomic
def regroup_sentences(pair: Pair, group_ids: Sequence[int], cut: Cut | None = None) -> None:
    """Merge adjacent groups, split the result at `cut`, and mark the new groups as fixed.

    Without `cut`, one group is confirmed and two are merged. With `cut`, one group is split and the
    boundary between two is moved.
    """
    rows = _lock_adjacent_groups(pair, group_ids)
    source = tuple(range(rows[0].source_start, rows[-1].source_end))
    target = tuple(range(rows[0].target_start, rows[-1].target_end))
    source_count, target_count = cut or (0, 0)
    if not (0 <= source_count <= len(source) and 0 <= target_count <= len(target)):
        raise InputError("That boundary lies outside these sentences.")
    parts = [(source[:source_count], target[:target_count]), (source[source_count:], target[target_count:])]
    store.replace_groups(pair, rows, [Group(*part, fixed=True) for part in parts if any(part)])


@transaction.atomic
def release_group(pair: Pair, group_id: int) -> None:
    """Unfix a group. Its confidence is 0 until the aligner runs again."""
    [row] = _lock_adjacent_groups(pair, [group_id])
    store.replace_groups(pair, [row], [Group(row.group.source, row.group.target, confidence=0.0)])


@transaction.atomic
def link_word(document: Document, translation: Document, word: int, links: Collection[int]) -> None:
    """Replace the links of the token index `word` with the token indices `links` of `translation`.

    Realigning never changes these links.
    """
    pair = store.get_or_create_pair(document, translation)
    store.lock_unchanged_pair(pair)
    if not 0 <= word < document.token_count or not all(
        0 <= linked_index < translation.token_count for linked_index in links
    ):
        raise InputError("There is no such word.")
    is_source = document == pair.source
    source, target = ((word, word + 1), (0, 0)) if is_source else ((0, 0), (word, word + 1))
    ranges = {
        "source_start": source[0],
        "source_end": source[1],
        "target_start": target[0],
        "target_end": target[1],
    }
    pair.own_links.filter(imported=False, **ranges).delete()
    encoded_links = store.encode_links(
        [(word, linked_index) if is_source else (linked_index, word) for linked_index in sorted(set(links))]
    )
    pair.own_links.create(imported=False, links=encoded_links, **ranges)


def _lock_adjacent_groups(pair: Pair, group_ids: Sequence[int]) -> list[SentenceGroup]:
    """Lock `pair` and return the groups with `group_ids`, which must still exist and be adjacent."""
    store.lock_pair(pair)
    rows = list(pair.groups.filter(pk__in=group_ids))
    if not rows or len(rows) != len(group_ids):
        raise StaleAlignmentError
    if pair.groups.filter(position__range=(rows[0].position, rows[-1].position)).count() != len(rows):
        raise InputError("Only neighbouring groups can be joined.")
    return rows
