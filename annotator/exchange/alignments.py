"""Exporting and importing stored alignments. No function here runs an aligner."""

from collections.abc import Callable, Iterator, Sequence

from django.db import transaction
from django.db.models import Q, QuerySet

from annotator.alignments.models import OwnWordLinks, Pair
from annotator.alignments.services import store
from annotator.site.snapshot import read_snapshot
from annotator.texts.models import Document
from annotator.texts.selectors import load_tokens
from corpus import document as corpus
from corpus.alignment import Alignment, Group, ManualLinks
from corpus.errors import InputError
from corpus.formats.mmax2.alignments import AlignmentRecord, compute_sentences_digest

_RANGE_FIELDS = ("source_start", "source_end", "target_start", "target_end")


def _get_aligned_pairs() -> QuerySet[Pair]:
    return Pair.objects.filter(revision__gt=0).select_related("source", "target").order_by("pk")


def load_document_alignments(document: Document, *, with_links: bool = True) -> dict[Document, Alignment]:
    """Return the alignment from `document` to each document that it is aligned with."""
    alignments: dict[Document, Alignment] = {}
    for pair in _get_aligned_pairs().filter(Q(source=document) | Q(target=document)):
        alignment = store.read_alignment(pair, with_links=with_links)
        alignments |= (
            {pair.target: alignment} if pair.source == document else {pair.source: alignment.swap_sides()}
        )
    return alignments


def build_record_loader(documents: Sequence[Document]) -> Callable[[corpus.Document], list[AlignmentRecord]]:
    """Return a function that loads the alignment records of one of `documents`, sorted by language."""
    pairs = _get_aligned_pairs().filter(source__text__project=documents[0].text.project_id)
    aligned_text_ids = set(pairs.values_list("source__text", flat=True))
    document_ids = {
        (document.text.name, document.language): document.pk
        for document in documents
        if document.text_id in aligned_text_ids
    }

    def load_records(document: corpus.Document) -> list[AlignmentRecord]:
        document_id = document_ids.get((document.name, document.language))
        document_pairs = pairs.filter(Q(source=document_id) | Q(target=document_id)) if document_id else ()
        # One snapshot, so that the digests match the tokens that the link positions refer to.
        with read_snapshot():
            records = [
                load_alignment_record(pair)
                if pair.source_id == document_id
                else load_alignment_record(pair).reversed()
                for pair in document_pairs
            ]
        return sorted(records, key=lambda record: record.languages)

    return load_records


def load_alignment_record(pair: Pair) -> AlignmentRecord:
    groups, automatic_links = [], []
    for row in pair.groups.values_list(*_RANGE_FIELDS, "confidence", "fixed", "links", named=True):
        source_sentences = tuple(range(row.source_start, row.source_end))
        target_sentences = tuple(range(row.target_start, row.target_end))
        groups.append(Group(source_sentences, target_sentences, row.confidence, row.fixed))
        automatic_links.append(sorted(store.decode_links(row.links)) if row.links else None)
    imported: list[ManualLinks] = []
    corrected: list[ManualLinks] = []
    for block in pair.own_links.all():
        links = sorted(store.decode_links(block.links))
        (imported if block.imported else corrected).append(
            ManualLinks((block.source_start, block.source_end), (block.target_start, block.target_end), links)
        )
    return AlignmentRecord(
        languages=(pair.source.language, pair.target.language),
        digests=(
            compute_sentences_digest(load_tokens(pair.source)),
            compute_sentences_digest(load_tokens(pair.target)),
        ),
        groups=groups,
        automatic=automatic_links,
        imported=imported,
        corrected=corrected,
    )


def import_alignments(document: Document, records: Sequence[AlignmentRecord]) -> Iterator[str]:
    """Store each record whose two documents exist. Yield a note for each rejected record."""
    documents = {sibling.language: sibling for sibling in document.text.documents.all()} if records else {}
    for record in records:
        source, target = (documents.get(language) for language in record.languages)
        if source is None or target is None or source == target or document not in (source, target):
            continue
        pair = store.get_or_create_pair(source, target)
        try:
            _store_record(pair, record if pair.source == source else record.reversed())
        except InputError as error:
            yield f"the alignment {'–'.join(record.languages).upper()} in its side file is left out: {error}"


@transaction.atomic
def _store_record(pair: Pair, record: AlignmentRecord) -> None:
    store.lock_pair(pair)
    tokens = load_tokens(pair.source), load_tokens(pair.target)
    if record.digests != tuple(map(compute_sentences_digest, tokens)):
        raise InputError("the words or sentences have changed since")
    record.validate(*tokens)
    if pair.revision and load_alignment_record(pair) == record:
        return
    if pair.own_links.exists() or pair.groups.filter(fixed=True).exists():
        raise InputError(
            "the stored alignment differs, and has imported or manually corrected links or groups"
        )
    OwnWordLinks.objects.bulk_create(
        (
            OwnWordLinks(
                pair=pair,
                links=store.encode_links(links_block.links),
                imported=imported,
                **dict(zip(_RANGE_FIELDS, (*links_block.source, *links_block.target), strict=True)),
            )
            for imported, blocks in ((True, record.imported), (False, record.corrected))
            for links_block in blocks
        ),
        batch_size=1000,
    )
    pair.groups.all().delete()
    groups_with_links = zip(record.groups, record.automatic, strict=True)
    store.replace_groups(
        pair, [], record.groups, ((group, links) for group, links in groups_with_links if links is not None)
    )
