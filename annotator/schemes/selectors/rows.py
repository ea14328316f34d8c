"""The stored rows of many documents' annotations, read in a few queries."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import msgspec
from django.db import connection
from django.db.models import QuerySet

from annotator.annotations.models import Annotation, StoredEdit, StoredMarkable
from annotator.annotations.services.rewriting import REWRITTEN_COLUMNS, EditValues, MarkableValues
from annotator.texts.models import DocumentTokens
from corpus.document import Tokens

# A document's tokens count once for each of its annotations.
BATCH_TOKEN_COUNT = 100_000

_decode_tokens = msgspec.json.Decoder(Tokens).decode


class AnnotationRows(NamedTuple):
    """An annotation's stored rows, ordered by primary key."""

    annotation: Annotation
    markables: list[MarkableValues]
    edits: list[EditValues]


def load_document_rows(
    documents: Iterable[list[Annotation]], *, with_edits: bool
) -> Iterator[tuple[Tokens, list[AnnotationRows]]]:
    """Yield the tokens and rows of each of `documents`, which are given as lists of their annotations.

    A document that was corrected or deleted after its annotations were read is skipped.
    """
    for batch in _split_into_batches(documents):
        annotation_ids = [annotation.pk for annotations in batch for annotation in annotations]
        markables = _load_by_annotation(StoredMarkable.objects.all(), annotation_ids, *REWRITTEN_COLUMNS)
        edits = _load_by_annotation(StoredEdit.objects.all(), annotation_ids if with_edits else [], "steps")
        # Read last, so that a matching digest also validates the positions in the rows.
        document_ids = [annotations[0].document_id for annotations in batch]
        token_rows = DocumentTokens.objects.filter(document__in=document_ids).values_list(
            "pk", "document__tokens_digest", "content"
        )
        encoded_tokens = {(document_id, digest): content for document_id, digest, content in token_rows}
        for annotations in batch:
            document = annotations[0].document
            if content := encoded_tokens.get((document.pk, document.tokens_digest)):
                rows = [
                    AnnotationRows(annotation, markables[annotation.pk], edits[annotation.pk])
                    for annotation in annotations
                ]
                yield _decode_tokens(content), rows


def _split_into_batches(documents: Iterable[list[Annotation]]) -> Iterator[list[list[Annotation]]]:
    batch, token_count = [], 0
    for annotations in documents:
        batch.append(annotations)
        token_count += len(annotations) * annotations[0].document.token_count
        if token_count >= BATCH_TOKEN_COUNT:
            yield batch
            batch, token_count = [], 0
    if batch:
        yield batch


def _load_by_annotation(rows: QuerySet[Any], annotation_ids: list[int], *fields: str) -> dict[int, list[Any]]:
    """Return the primary key and `fields` of each row, by annotation id and ordered by primary key."""
    rows_by_annotation: dict[int, list[Any]] = defaultdict(list)
    if annotation_ids:
        queryset = rows.filter(annotation__in=annotation_ids).order_by("annotation_id")
        # Converting each row in the ORM would double the time.
        with connection.cursor() as cursor:
            cursor.execute(*queryset.values_list("annotation_id", "pk", *fields).query.sql_with_params())
            for annotation_id, group in groupby(cursor.fetchall(), itemgetter(0)):
                rows_by_annotation[annotation_id] = sorted(row[1:] for row in group)
    return rows_by_annotation
