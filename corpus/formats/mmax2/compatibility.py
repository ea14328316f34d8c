"""Detecting content that MMAX2 cannot load. An import may have it, and an export preserves it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from corpus.document import Document
from corpus.formats.mmax2.source import Mmax2Source

_WORD_ID = re.compile(r"[^_]*_([0-9]+(?:\.[0-9]+)?)")
_NUMBERED = re.compile(r"[^_]*_[0-9]+")


def find_mmax2_limitations(
    document: Document, source: Mmax2Source, *, is_scheme_copied: bool
) -> Iterator[str]:
    """Yield a message for each MMAX2 limitation that affects `document`."""
    matches = [_WORD_ID.fullmatch(word_id) for word_id in source.word_ids]
    if not all(
        previous and current and float(previous[1]) < float(current[1])
        for previous, current in pairwise(matches)
    ):
        yield "MMAX2 may misread word ids that are not numbered in ascending order"
    if not all(_NUMBERED.fullmatch(markable.id) for markable in document.markables):
        yield "MMAX2 cannot load markable ids that do not end in a number"

    attributes = document.scheme.rules.level.attributes
    allowed: dict[str, set[str]] = {}
    for attribute in attributes:
        if attribute.kind == "nominal":
            allowed.setdefault(attribute.name.lower(), {""}).update(
                value.name.lower() for value in attribute.values
            )
    used = {pair for markable in document.mentions for pair in markable.values.items() if pair[0] in allowed}
    if (
        any(value.lower() not in allowed[name] for name, value in used)
        or (is_scheme_copied and len({attribute.name.lower() for attribute in attributes}) < len(attributes))
        or any(
            len(members) == 1 and members[0].id in source.out_of_step for members in document.sets.values()
        )
    ):
        yield ("MMAX2 1.15 loses data on shared names, values outside the scheme and sets of one; use 1.14")
