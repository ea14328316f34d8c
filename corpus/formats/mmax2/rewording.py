"""An imported document's word ids, word attributes and span strings, after a token is corrected."""

import re
from decimal import Decimal
from itertools import count

from msgspec.structs import replace

from corpus.corrections import Rewording
from corpus.formats.mmax2.source import Mmax2Source
from corpus.formats.mmax2.spans import WordIds, get_default_word_ids

_NUMBERED = re.compile(r"(.*_)([0-9]{1,15}(?:\.[0-9]{1,10})?)")


def apply_rewording_to_source(source: Mmax2Source, rewording: Rewording, token_count: int) -> Mmax2Source:
    """Return `source` after `rewording`. The first word of a split or join keeps its id, as do all others."""
    if not rewording.length_change:
        return source
    start, end = rewording.start, rewording.end
    old_ids = WordIds(source.word_ids or get_default_word_ids(token_count))
    inserted_ids = _generate_ids_after(old_ids.ids, start, len(rewording.words) - 1)
    new_ids = WordIds([*old_ids.ids[: start + 1], *inserted_ids, *old_ids.ids[end:]])
    affected_ids = set(old_ids.ids[start:end])

    def remap_fragment(span_text: str) -> str:
        if affected_ids.isdisjoint(word_id.strip() for word_id in span_text.split("..")):
            return span_text
        first, last = rewording.map_span(old_ids.parse(span_text))[0]
        is_range = ".." in span_text or last - first > 1
        return f"{new_ids.ids[first]}..{new_ids.ids[last - 1]}" if is_range else new_ids.ids[first]

    def remap_span(span_text: str) -> str:
        parts = span_text.split(",")
        changed = list(map(remap_fragment, parts))
        return span_text if changed == parts else ",".join(dict.fromkeys(changed))

    levels = {
        name: replace(
            level,
            spans={markable_id: remap_span(span_text) for markable_id, span_text in level.spans.items()},
        )
        for name, level in source.levels.items()
    }
    return replace(
        source, word_ids=new_ids.ids, word_attributes=_remap_word_attributes(source, rewording), levels=levels
    )


def _remap_word_attributes(source: Mmax2Source, rewording: Rewording) -> dict[int, dict[str, str]]:
    """Return the word attributes by new position. Differing values of joined words are joined by "+"."""
    values_by_position: dict[int, dict[str, list[str]]] = {}
    for position, attributes in sorted(source.word_attributes.items()):
        for name, value in attributes.items():
            values_by_position.setdefault(rewording.map_position(position), {}).setdefault(name, []).append(
                value
            )
    return {
        position: {name: "+".join(dict.fromkeys(values)) for name, values in attributes.items()}
        for position, attributes in values_by_position.items()
    }


def _generate_ids_after(ids: list[str], position: int, id_count: int) -> list[str]:
    """Return `id_count` ids that sort after `ids[position]`. MMAX2 sorts by number, so they get fractions."""
    used_ids = set(ids)
    current_match, next_match = (
        _NUMBERED.fullmatch(word_id) for word_id in [*ids[position : position + 2], ""][:2]
    )
    if current_match is None:
        unused_ids = (
            word_id
            for number in count(1)
            if (word_id := f"{ids[position].rstrip('.')}.{number}") not in used_ids
        )
        return [next(unused_ids) for _ in range(id_count)]
    low = Decimal(current_match[2])
    high = Decimal(next_match[2]) if next_match and Decimal(next_match[2]) > low else low + 1
    step = Decimal("0.1")
    while True:
        candidates = [
            f"{current_match[1]}{(low + step * multiple).normalize():f}"
            for multiple in range(1, id_count + 1)
        ]
        if low + step * id_count < high and used_ids.isdisjoint(candidates):
            return candidates
        step /= 10
