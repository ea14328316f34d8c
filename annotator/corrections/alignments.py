"""Remapping sentence groups and word links after a correction."""

from django.db.models import Q

from annotator.alignments.models import Pair, SentenceGroup
from annotator.alignments.services.store import decode_links, encode_links
from annotator.site.bulk import update_rows
from annotator.texts.models import Document
from annotator.texts.services import lock_text
from corpus.alignment import ManualLinks, merge_manual_links
from corpus.corrections import Boundary, Correction, Rewording
from corpus.document import Tokens

_SIDES = ("source", "target")


def remap_alignments(document: Document, correction: Correction, tokens: Tokens) -> None:
    """Remap every alignment of `document`. `tokens` are those before the correction."""
    lock_text(document.text_id)
    for pair in Pair.objects.filter(Q(source=document) | Q(target=document), revision__gt=0):
        side = int(pair.target_id == document.pk)
        if isinstance(correction, Boundary):
            _update_sentence_groups(pair, _SIDES[side], correction, tokens)
        elif correction.length_change:
            _remap_automatic_links(pair, side, correction)
            _remap_manual_links(pair, side, correction)
        pair.revision += 1
        pair.save(update_fields=["revision"])


def _remap_automatic_links(pair: Pair, side: int, rewording: Rewording) -> None:
    rows = pair.groups.exclude(links="").values_list("pk", "links")
    remapped_rows = (
        (pk, old, encode_links(rewording.map_links(decode_links(old), side=side))) for pk, old in rows
    )
    update_rows(SentenceGroup, ["links"], [(pk, new) for pk, old, new in remapped_rows if new != old])


def _remap_manual_links(pair: Pair, side: int, rewording: Rewording) -> None:
    columns = ["source_start", "source_end", "target_start", "target_end", "links"]
    stored_rows = list(pair.own_links.values_list("pk", *columns))
    old_entries = [
        ManualLinks((source_start, source_end), (target_start, target_end), decode_links(links))
        for _, source_start, source_end, target_start, target_end, links in stored_rows
    ]
    new_entries = [
        ManualLinks(
            entry.source if side else rewording.map_range(*entry.source),
            rewording.map_range(*entry.target) if side else entry.target,
            rewording.map_links(entry.links, side=side),
        )
        for entry in old_entries
    ]
    updated_rows = [
        (row[0], *after.source, *after.target, encode_links(after.links))
        for row, before, after in zip(stored_rows, old_entries, new_entries, strict=True)
        if before != after
    ]
    update_rows(pair.own_links.model, columns, updated_rows)
    if rewording.length_change < 0:
        # One part's links would now replace the other's. A row that covers no token replaces nothing.
        expected_links = rewording.map_links(merge_manual_links([], old_entries), side=side)
        shadowed_links = set(expected_links) - set(merge_manual_links([], new_entries))
        if shadowed_links:
            empty_ranges = dict.fromkeys(columns[:4], 0)
            pair.own_links.create(**empty_ranges, links=encode_links(sorted(shadowed_links)), imported=False)


def _update_sentence_groups(pair: Pair, side: str, boundary: Boundary, tokens: Tokens) -> None:
    """A divided sentence stays in its group, and joined sentences join their groups. Word links stay."""
    if boundary.old is not None and boundary.new is not None:
        return
    start_field, end_field = f"{side}_start", f"{side}_end"
    offset = 1 if boundary.old is None else -1
    last_sentence = tokens.sentence_of(boundary.old or boundary.new or 0)
    first_sentence = last_sentence if offset == 1 else last_sentence - 1
    position = pair.groups.get(
        **{f"{start_field}__lte": first_sentence, f"{end_field}__gt": first_sentence}
    ).position
    replaced_groups = pair.groups.filter(position__gte=position)
    rows = list(replaced_groups)
    joined_count = next(
        group_count for group_count, row in enumerate(rows, 1) if getattr(row, end_field) > last_sentence
    )
    joined_rows, later_rows = rows[:joined_count], rows[joined_count:]
    links = [link for row in joined_rows if row.links for link in decode_links(row.links)]
    has_all_links = all(row.links for row in joined_rows)
    needs_alignment = not has_all_links or not any(row.group.is_matched for row in joined_rows)
    group = SentenceGroup(
        pair=pair,
        source_start=joined_rows[0].source_start,
        source_end=joined_rows[-1].source_end,
        target_start=joined_rows[0].target_start,
        target_end=joined_rows[-1].target_end,
        confidence=min(row.confidence for row in joined_rows),
        fixed=any(row.fixed for row in joined_rows),
    )
    group.links = "" if needs_alignment and group.group.is_matched else encode_links(sorted(links))
    for row in later_rows:
        setattr(row, start_field, getattr(row, start_field) + offset)
    for row in (group, *later_rows):
        setattr(row, end_field, getattr(row, end_field) + offset)
        # New ids, so that a form which shows the old sentences is refused.
        row.pk, row.position = None, row.source_start + row.target_start
    replaced_groups.delete()
    SentenceGroup.objects.bulk_create([group, *later_rows], batch_size=1000)
