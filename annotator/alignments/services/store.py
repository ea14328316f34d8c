"""Reading and writing stored alignments. All groups and links run from the pair's source to its target."""

from collections.abc import Callable, Iterable, Sequence

import msgspec
from django.db import transaction
from django.db.models import F, Max, QuerySet, Value

from annotator.alignments.models import OwnWordLinks, Pair, SentenceGroup
from annotator.site.bulk import insert_plain_rows
from annotator.site.revisions import compute_revision
from annotator.texts.models import Document
from annotator.texts.selectors import load_tokens
from annotator.texts.services import StaleTextError, lock_text, refresh_document
from corpus.alignment import Alignment, Group, Link, ManualLinks, get_token_range, merge_manual_links
from corpus.errors import InputError

RANGE_FIELDS = ("source_start", "source_end", "target_start", "target_end")
NO_LINKS = "[]"
decode_links = msgspec.json.Decoder(list[Link]).decode


def get_or_create_pair(document: Document, translation: Document) -> Pair:
    """Return the pair of two documents, passed in either order, and create it if necessary."""
    if document.text_id != translation.text_id or document == translation:
        raise ValueError(f"documents {document.pk} and {translation.pk} are not two documents of one text")
    source, target = sorted((document, translation), key=lambda member: member.pk)
    pairs = Pair.objects.select_related("sentence_job", "word_job")
    pair, _ = pairs.get_or_create(source=source, target=target)
    pair.source, pair.target = source, target
    return pair


def refresh_pair(pair: Pair) -> None:
    """Reload `pair` and the fields of its documents that a text correction changes."""
    documents = pair.source, pair.target
    pair.refresh_from_db(fields=["revision", "sentence_job", "word_job"])
    for document in documents:
        refresh_document(document)


def lock_pair(pair: Pair) -> None:
    """Take the text's row lock, which serializes alignment writes and corrections, then reload `pair`.

    Call inside a transaction.
    """
    lock_text(pair.source.text_id)
    refresh_pair(pair)


def lock_unchanged_pair(pair: Pair) -> None:
    """As `lock_pair`, but raise `StaleTextError` if the tokens changed since the documents were loaded."""
    expected_digests = pair.source.tokens_digest, pair.target.tokens_digest
    lock_pair(pair)
    if expected_digests != (pair.source.tokens_digest, pair.target.tokens_digest):
        raise StaleTextError(pair.source.text.name)


def compute_import_revision(pair: Pair) -> str:
    """Return a digest of the sentence groups and of the imported links."""
    last_imported_id = pair.own_links.filter(imported=True).aggregate(last=Max("pk"))["last"]
    return compute_revision({"groups": pair.revision, "imported links": last_imported_id})


def lock_for_import(pair: Pair, revision: str) -> None:
    """As `lock_pair`, but raise InputError unless `revision` is empty or the current
    `compute_import_revision`.
    """
    lock_pair(pair)
    if revision and revision != compute_import_revision(pair):
        raise InputError(
            "Nothing was changed: the sentence groups or the imported links were changed after you opened "
            "the page. Check them, and try again."
        )


def get_groups_without_links(pair: Pair) -> QuerySet[SentenceGroup]:
    """Return the groups whose word links have not been computed."""
    return pair.groups.filter(links="")


def has_all_links(pair: Pair) -> bool:
    return bool(pair.revision) and not get_groups_without_links(pair).exists()


def read_alignment(pair: Pair, *, with_links: bool = True) -> Alignment:
    """Return the stored groups and, if `with_links`, the automatic links overlaid with the manual ones."""
    # Plain tuples: a book has too many rows for model instances.
    links_column = F("links") if with_links else Value("")
    rows = pair.groups.values_list(*RANGE_FIELDS, "confidence", "fixed", links_column)
    groups: list[Group] = []
    encoded_links: list[str] = []
    for source_start, source_end, target_start, target_end, confidence, is_fixed, group_links in rows:
        source, target = range(source_start, source_end), range(target_start, target_end)
        groups.append(Group(tuple(source), tuple(target), confidence, is_fixed))
        encoded_links.append(group_links)
    if not with_links:
        return Alignment(groups=groups)
    links = [link for group_links in encoded_links if group_links for link in decode_links(group_links)]
    if manual_links := _read_manual_links(pair):
        links = merge_manual_links(links, manual_links)
    return Alignment(groups=groups, links=links, has_all_links=all(encoded_links))


def _read_manual_links(pair: Pair) -> list[ManualLinks]:
    rows = pair.own_links.values_list(*RANGE_FIELDS, "links")
    return [
        ManualLinks((source_start, source_end), (target_start, target_end), decode_links(links))
        for source_start, source_end, target_start, target_end, links in rows
    ]


def replace_groups(
    pair: Pair,
    old_rows: Sequence[SentenceGroup],
    groups: Sequence[Group],
    group_links: Iterable[tuple[Group, list[Link]]] = (),
) -> None:
    """Replace the consecutive rows `old_rows` with `groups`, which cover the same sentences.

    A group gets its word links from `group_links`, or keeps its stored links if its sentences are unchanged.
    Call inside the transaction in which `lock_pair` took the text's row lock.
    """
    links_by_sentences = {(row.group.source, row.group.target): row.links for row in old_rows}
    links_by_sentences |= {(group.source, group.target): encode_links(links) for group, links in group_links}
    needs_aligner = _build_needs_aligner_check(pair)
    source_start, target_start = (old_rows[0].source_start, old_rows[0].target_start) if old_rows else (0, 0)
    rows = []
    for group in groups:
        links = links_by_sentences.get((group.source, group.target)) or (
            "" if needs_aligner(group) else NO_LINKS
        )
        ends = source_start + len(group.source), target_start + len(group.target)
        rows.append(
            (
                pair.pk,
                source_start + target_start,
                source_start,
                target_start,
                *ends,
                group.confidence,
                group.fixed,
                links,
            )
        )
        source_start, target_start = ends
    if old_rows:
        pair.groups.filter(position__range=(old_rows[0].position, old_rows[-1].position)).delete()
    position_columns = ["pair_id", "position", "source_start", "target_start", "source_end", "target_end"]
    insert_plain_rows(SentenceGroup._meta.db_table, [*position_columns, "confidence", "fixed", "links"], rows)
    pair.revision += 1
    pair.save(update_fields=["revision"])


def _build_needs_aligner_check(pair: Pair) -> Callable[[Group], bool]:
    """Return a predicate that is false for a group if manual links cover all its source or target words."""
    manual_ranges = list(pair.own_links.values_list(*RANGE_FIELDS))
    if not manual_ranges:
        return lambda group: group.is_matched
    tokens_by_side = load_tokens(pair.source), load_tokens(pair.target)
    coverage_by_side = [bytearray(len(tokens.words)) for tokens in tokens_by_side]
    for ranges in manual_ranges:
        for coverage, (start, end) in zip(coverage_by_side, (ranges[:2], ranges[2:]), strict=True):
            coverage[start:end] = b"\1" * (end - start)

    def needs_aligner(group: Group) -> bool:
        sides = zip(coverage_by_side, tokens_by_side, (group.source, group.target), strict=True)
        return not any(
            all(coverage[slice(*get_token_range(tokens, sentences))]) for coverage, tokens, sentences in sides
        )

    return needs_aligner


@transaction.atomic
def store_automatic_links(pair: Pair, group_links: Iterable[tuple[Group, list[Link]]]) -> None:
    """Store the aligner's links. Those of a group that has been changed concurrently are discarded."""
    lock_unchanged_pair(pair)
    links_by_sentences = {(group.source, group.target): encode_links(links) for group, links in group_links}
    starts = [source[0] for source, _ in links_by_sentences if source] or [0]
    rows = list(get_groups_without_links(pair).filter(source_start__range=(min(starts), max(starts))))
    for row in rows:
        row.links = links_by_sentences.get((row.group.source, row.group.target), "")
    _save_links(rows)


@transaction.atomic
def store_imported_links(pair: Pair, imported: Sequence[ManualLinks], *, revision: str = "") -> None:
    """Replace the previously imported links. If `imported` is empty, automatic links apply again."""
    lock_for_import(pair, revision)
    pair.own_links.filter(imported=True).delete()
    OwnWordLinks.objects.bulk_create(
        (
            OwnWordLinks(
                pair=pair,
                source_start=entry.source[0],
                source_end=entry.source[1],
                target_start=entry.target[0],
                target_end=entry.target[1],
                links=encode_links(entry.links),
                imported=True,
            )
            for entry in imported
        ),
        batch_size=1000,
    )
    rows = [row for row in pair.groups.filter(links__in=["", NO_LINKS]) if row.group.is_matched]
    needs_aligner = _build_needs_aligner_check(pair)
    for row in rows:
        row.links = "" if needs_aligner(row.group) else NO_LINKS
    _save_links(rows)


def _save_links(rows: Sequence[SentenceGroup]) -> None:
    # An upsert: bulk_update builds a CASE for each row, which takes many times as long.
    SentenceGroup.objects.bulk_create(
        rows, batch_size=1000, update_conflicts=True, unique_fields=["id"], update_fields=["links"]
    )


def encode_links(links: list[Link]) -> str:
    return msgspec.json.encode(links).decode()
