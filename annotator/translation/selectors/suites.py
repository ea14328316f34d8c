"""Decoding a suite's stored rows, and the revisions that detect concurrent edits to them."""

import msgspec

from annotator.site.revisions import compute_revision
from annotator.translation.models import Item, ItemStatus, Suite, SuiteText
from corpus.translation import suite as corpus


def decode_text(row: SuiteText) -> corpus.SuiteFileText:
    """Decode a suite text. Its `items` are empty, since they are stored in their own rows."""
    return msgspec.json.decode(row.content, type=corpus.SuiteFileText)


def decode_item(row: Item) -> corpus.SuiteItem:
    return msgspec.json.decode(row.content, type=corpus.SuiteItem)


def compute_item_revision(item: Item) -> str:
    return compute_revision({"item": item.content})


def compute_sample_revision(suite: Suite) -> str:
    drawn_items = suite.get_active_items().filter(standing=ItemStatus.DRAWN)
    return compute_revision({"sample": list(drawn_items.values_list("pk", "content"))})
