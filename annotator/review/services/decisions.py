"""Keeping a lead's decisions valid while words or values are rewritten.

A decision's id contains the digest of the disputed choices, which a rewrite would otherwise invalidate.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from annotator.annotations.services.rewriting import rename_markables
from annotator.review.models import Adjudication
from annotator.review.services.gold import load_sources
from annotator.texts.models import Document
from corpus.adjudication.items import AdjudicationItems
from corpus.corrections import Rewording
from corpus.markable import DECISIONS
from corpus.span import Span, overlaps

_DECISION_ID_PREFIX = "decision_"

# By the markables that make up each item.
Digests = dict[frozenset[tuple[str, str]], str]


@contextmanager
def preserve_decisions(document: Document, rewording: Rewording | None) -> Iterator[None]:
    """Rename the affected decisions after the `with` block has applied `rewording` to `document`.

    Call inside the transaction in which `locked` took the row locks of the document's annotations.
    """
    adjudication = Adjudication.objects.filter(gold__document=document).first()
    # A digest depends on words, and not on positions.
    if adjudication is None or rewording is None:
        yield
        return
    reworded_span = ((rewording.start, rewording.end + max(rewording.length_change, 0)),)
    old_digests = compute_item_digests(AdjudicationItems(load_sources(adjudication)), touching=reworded_span)
    yield
    if old_digests and (
        digest_changes := find_digest_changes(
            old_digests,
            compute_item_digests(AdjudicationItems(load_sources(adjudication)), touching=reworded_span),
        )
    ):
        rename_decisions(adjudication, digest_changes)


def compute_item_digests(items: AdjudicationItems, *, touching: Span | None = None) -> Digests:
    """Return the digest of each item, or of those that overlap `touching`. Build `items` without gold."""
    return {
        frozenset((name, markable.id) for name, markable in item.choices.items()): items.compute_digest(item)
        for item in items.items
        if touching is None or any(overlaps(markable.span, touching) for markable in item.choices.values())
    }


def find_digest_changes(old_digests: Digests, new_digests: Digests) -> dict[str, str]:
    """Return the new digest by the old one, for each item whose digest changed."""
    return {
        old_digests[item]: new_digests[item]
        for item in old_digests.keys() & new_digests.keys()
        if old_digests[item] != new_digests[item]
    }


def rename_decisions(adjudication: Adjudication, digests: dict[str, str]) -> None:
    """Replace each key of `digests` by its value in gold's decisions and their edit history."""
    # A stale decision may have an id that is needed now. It gets one that has been released.
    required_digests = set(digests.values()) - set(digests)
    released_digests = set(digests) - set(digests.values())
    new_digests = dict(zip(sorted(required_digests), sorted(released_digests), strict=True)) | digests
    adjudication.merged = {
        new_digests.get(digest, digest): markable_id for digest, markable_id in adjudication.merged.items()
    }
    adjudication.save(update_fields=["merged"])

    new_ids = {_DECISION_ID_PREFIX + old: _DECISION_ID_PREFIX + new for old, new in new_digests.items()}
    rename_markables(adjudication.gold, DECISIONS, new_ids)
