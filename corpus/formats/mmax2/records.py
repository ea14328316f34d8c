"""Dividing a markable between the markable file and the side file, and joining the two again.

The markable file may have been edited in MMAX2 in between, and whatever was changed there wins.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from corpus.document import Document
from corpus.errors import InputError
from corpus.formats.mmax2.schemes import ADDED_PLACEHOLDER
from corpus.formats.mmax2.side_files import MarkableRecord
from corpus.formats.mmax2.spans import WordIds
from corpus.level import Attribute
from corpus.markable import NO_RELATION, Markable
from corpus.scheme import Scheme
from corpus.span import Span, build_span
from corpus.standing import get_suggested_names

EMPTY_RECORD = MarkableRecord()


def split_record(
    document: Document, markable: Markable, *, is_native: bool
) -> tuple[dict[str, str], MarkableRecord]:
    """Return the values for the markable file, and the rest.

    An unconfirmed suggestion is written as unlabelled. An automatic value that does not apply is
    withheld, as MMAX2 would discard it. With `is_native`, or on a pre-marked mention, a missing function
    is written as unlabelled, so that MMAX2 highlights the pronoun.
    """
    values, origins = markable.values, markable.origins
    has_details = markable.comment or markable.unsure or markable.certain or markable.alternatives
    if not (is_native or origins or has_details or markable.head is not None):
        return values, EMPTY_RECORD
    automatic = [name for name, origin in origins.items() if origin == "automatic"]
    is_unvisited = bool(automatic) and len(automatic) == len(values)
    filled = []
    if markable.level == document.scheme.level and (automatic or is_native):
        rules, form = document.scheme.rules, document.tokens.get_form(markable.span)
        suggested = get_suggested_names(markable, rules)
        values = {name: value for name, value in values.items() if name not in suggested}
        # One at a time, as each placeholder changes which attributes apply below it.
        while True:
            applicable = rules.get_applicable_attributes(replace(markable, values=values), form)
            for name, attribute in applicable.items():
                if name in values or attribute.kind != "nominal":
                    continue
                if name in suggested:
                    values[name] = attribute.unlabelled or ADDED_PLACEHOLDER
                    break
                is_blank = _get_default(attribute) == attribute.unlabelled
                needs_placeholder = name == rules.roles.function if is_blank else is_unvisited
                if attribute.unlabelled and needs_placeholder:
                    values[name] = attribute.unlabelled
                    filled.append(name)
                    break
            else:
                break
        values = {
            name: value for name, value in values.items() if name in applicable or name not in automatic
        }
    return values, MarkableRecord(
        values={name: (markable.values[name], origin) for name, origin in origins.items()},
        withheld=[name for name in automatic if values.get(name) != markable.values[name]],
        comment=markable.comment,
        unsure=markable.unsure,
        certain=markable.certain,
        head=markable.head,
        alternatives=markable.alternatives,
        is_unvisited=is_unvisited,
        filled=filled,
    )


def select_valid_records(
    markables: list[Markable],
    records: Mapping[str, MarkableRecord],
    ids: WordIds,
    scheme: Scheme,
    *,
    same_words: bool,
) -> dict[str, MarkableRecord]:
    """Return the records whose markable still exists. MMAX2 gives a deleted markable's id to a new one."""
    mention = scheme.rules.roles.mention if markables and markables[0].level == scheme.level else None
    valid: dict[str, MarkableRecord] = {}
    # Only ids above the highest surviving one are given out again, so these are checked first.
    is_reusable = True
    for markable in sorted(markables, key=lambda markable: (len(markable.id), markable.id), reverse=True):
        if (record := records.get(markable.id)) is None:
            continue
        kind = markable.values.get(mention or "", "").lower()
        if record.span:
            span = _parse_recorded_span(record.span, ids)
            is_resized = _overlaps(span, markable.span) and (
                kind == record.mention.lower() or not is_reusable
            )
            is_same = span == markable.span or is_resized
        else:
            is_same = not (is_reusable and _is_replaced(markable, record, scheme, same_words=same_words))
        if is_same:
            valid[markable.id], is_reusable = record, False
    return valid


def _parse_recorded_span(text: str, ids: WordIds) -> Span:
    """If a word has been deleted since, return those of the named words that remain."""
    try:
        return ids.parse(text)
    except InputError:
        named = set(text.replace("..", ",").split(","))
        return build_span((index, index + 1) for index, word_id in enumerate(ids.ids) if word_id in named)


def _overlaps(first: Span, second: Span) -> bool:
    return any(
        start < second_range[1] and second_range[0] < end for start, end in first for second_range in second
    )


def _is_replaced(markable: Markable, record: MarkableRecord, scheme: Scheme, *, same_words: bool) -> bool:
    """Decide for format 1, which has no spans, from the recorded positions and the kind of mention."""
    recorded_spans = list(record.alternatives)
    if record.head is not None:
        recorded_spans.append(((record.head, record.head + 1),))
    if same_words and recorded_spans:
        return not any(_overlaps(span, markable.span) for span in recorded_spans)
    mention = scheme.rules.roles.mention
    if mention is None or markable.level != scheme.level:
        return False
    kind = markable.values.get(mention, "").lower()
    if mention in record.values:
        return kind != record.values[mention][0].lower()
    # A new markable has the scheme's first value until it is labelled.
    return any(
        attribute.name.lower() == mention and attribute.unlabelled == kind
        for attribute in scheme.rules.level.attributes
    )


def apply_record(
    markable: Markable, record: MarkableRecord, document: Document, *, same_words: bool
) -> Markable:
    """Return `markable` with what still holds of `record`. Without `same_words`, no position holds."""
    values, origins = dict(markable.values), {}
    if markable.level == document.scheme.level:
        values = _remove_filled_values(markable, record, document)
    for name, (value, origin) in record.values.items():
        if name in record.withheld:
            if name not in values:
                values[name], origins[name] = value, origin
        elif name in values and values[name].lower() == value.lower():
            values[name], origins[name] = value, origin
    token_count = len(document.tokens.words) if same_words else 0
    has_head = record.head is not None and any(start <= record.head < end for start, end in markable.span)
    return replace(
        markable,
        values=values,
        origins=origins,
        comment=record.comment,
        unsure=record.unsure,
        certain=record.certain and len(origins) == len(record.values),
        head=record.head if same_words and has_head else None,
        alternatives=tuple(
            span
            for span in map(build_span, record.alternatives)
            if span and span[0][0] >= 0 and span[-1][1] <= token_count
        ),
    )


def _remove_filled_values(markable: Markable, record: MarkableRecord, document: Document) -> dict[str, str]:
    """Return the values without the placeholders that we wrote and the defaults that MMAX2 added."""
    if not (record.values or record.filled):
        return dict(markable.values)
    rules = document.scheme.rules
    applicable = rules.get_applicable_attributes(markable, document.tokens.get_form(markable.span))
    blank, default = set(), set()
    for name, value in markable.values.items():
        if name in record.values and name not in record.withheld:
            continue
        attribute = applicable.get(name)
        if attribute is None:
            is_blank = value.lower() in ("", "none", NO_RELATION, ADDED_PLACEHOLDER)
        elif attribute.kind == "nominal":
            is_blank = value.lower() in ("", attribute.unlabelled or ADDED_PLACEHOLDER)
            # In format 2, a withheld or filled attribute had a placeholder, so its default was chosen.
            had_placeholder = record.span and name in (*record.withheld, *record.filled)
            if value.lower() == _get_default(attribute) and not had_placeholder:
                default.add(name)
        else:
            is_blank = not markable.get_relation(name)
        if is_blank:
            blank.add(name)
    removed = blank & {*record.withheld, *record.filled}
    kept_values = {name: value for name, value in markable.values.items() if name not in blank | default}
    is_unchanged = all(
        name in (rules.roles.chain, rules.roles.pointer)
        or (name not in record.withheld and value.lower() == record.values.get(name, ("",))[0].lower())
        for name, value in kept_values.items()
    )
    if is_unchanged and _was_unvisited(markable, record, applicable, rules.roles.mention):
        removed |= default | {
            name for name in blank if name not in applicable or applicable[name].kind != "nominal"
        }
    elif not record.span and rules.roles.function not in record.withheld:
        removed |= default & set(record.withheld)
    return {name: value for name, value in markable.values.items() if name not in removed}


def _was_unvisited(
    markable: Markable, record: MarkableRecord, applicable: Mapping[str, Attribute], mention: str | None
) -> bool:
    if record.span:
        return record.is_unvisited
    # Format 1 does not record it. A pre-marked mention that has every attribute was completed by MMAX2.
    return (
        mention in record.values
        and all(origin == "automatic" for _, origin in record.values.values())
        and all(
            name in markable.values
            for name, attribute in applicable.items()
            if attribute.kind in ("nominal", "set")
        )
    )


def replace_added_placeholders(markable: Markable, document: Document) -> Markable:
    """Where the scheme has no value for "unlabelled", that is stored as an unconfirmed first value."""
    if ADDED_PLACEHOLDER not in markable.values.values():
        return markable
    applicable = document.scheme.rules.get_applicable_attributes(
        markable, document.tokens.get_form(markable.span)
    )
    defaults = {
        name: _get_default(attribute)
        for name, attribute in applicable.items()
        if attribute.kind == "nominal"
        and markable.values.get(name) == ADDED_PLACEHOLDER != attribute.unlabelled
    }
    origins = markable.origins | dict.fromkeys(defaults, "automatic")
    return replace(markable, values=markable.values | defaults, origins=origins)


def _get_default(attribute: Attribute) -> str:
    return attribute.values[0].name.lower() if attribute.values else ""
