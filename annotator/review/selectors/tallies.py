"""The agreement counts of each document, recomputed only when an annotation of it has changed."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import msgspec
from django.db.models import F, QuerySet

from annotator.annotations.models import Annotation
from annotator.annotations.selectors.rewrites import load_rewrite_versions
from annotator.annotations.services.store import load_document
from annotator.projects.models import ProjectScheme
from annotator.review.models import StoredTally
from annotator.site.document_cache import CacheKey, CacheMiss, DocumentCache
from annotator.site.snapshot import read_snapshot
from annotator.texts.models import Document
from corpus.adjudication.items import GOLD
from corpus.agreement.comparison import AnnotationComparison
from corpus.agreement.tally import Tally
from corpus.progress import Progress

TALLY_CACHE = DocumentCache[bytes | memoryview](StoredTally, "document", format_version=4)
TALLY_TASK = "review.compute_tallies"

_decoder = msgspec.msgpack.Decoder(Tally)


class ComparedAnnotation(NamedTuple):
    annotation_id: int
    # Finished, or imported and unedited.
    is_whole: bool
    modified_at: datetime


@dataclass
class ComparedDocument:
    id: int
    project_id: int
    project_name: str
    label: str
    # By annotator, GOLD included.
    annotations: dict[str, ComparedAnnotation] = field(default_factory=dict)
    # By annotator, why their annotation is not in `annotations`.
    exclusions: dict[str, str] = field(default_factory=dict)
    # Everything that the counts depend on.
    inputs: list[object] = field(default_factory=list)

    @cached_property
    def cache_key(self) -> CacheKey:
        return CacheKey(self.id, TALLY_CACHE.compute_digest(self.inputs))

    def load_comparison(self, names: Iterable[str]) -> AnnotationComparison:
        annotation_ids = {name: self.annotations[name].annotation_id for name in names}
        # One snapshot, so that a text correction cannot commit between two annotations' reads.
        with read_snapshot():
            annotations = Annotation.objects.select_related("scheme", "document__text").in_bulk(
                annotation_ids.values()
            )
            documents = {name: load_document(annotations[pk]) for name, pk in annotation_ids.items()}
        unfinished_names = [name for name in annotation_ids if not self.annotations[name].is_whole]
        return AnnotationComparison(documents, unfinished_names)


def load_compared_documents(documents: QuerySet[Document]) -> list[ComparedDocument]:
    """Return the `documents` with at least two annotations, counted or not, besides the starting point."""
    annotations = Annotation.objects.filter(document__in=documents).begun()
    schemes = ProjectScheme.objects.filter(pk__in=annotations.values("scheme"))
    scheme_digests = {scheme.pk: hashlib.sha256(scheme.definition.encode()).hexdigest() for scheme in schemes}
    statuses, get_last_rewrites = annotations.get_statuses(), load_rewrite_versions(annotations)
    rows = annotations.order_by("document__text__name", "document", "annotator__username").values(
        *("pk", "document", "version", "scheme", "finished_at", "edited_at", "created_at"),
        name=F("annotator__username"),
        project_id=F("document__text__project"),
        project_name=F("document__text__project__name"),
        text_name=F("document__text__name"),
        language=F("document__language"),
        tokens_digest=F("document__tokens_digest"),
    )
    compared: dict[int, ComparedDocument] = {}
    for row in rows:
        document_id, name = row["document"], row["name"] or GOLD
        # An annotation that was begun between the two queries waits for the next request.
        if (status := statuses.get(row["pk"])) is None:
            continue
        if document_id not in compared:
            label = f"{row['text_name']} ({row['language'].upper()})"
            compared[document_id] = ComparedDocument(
                document_id, row["project_id"], row["project_name"], label
            )
        document = compared[document_id]
        if reason := status.agreement_exclusion:
            document.exclusions[name] = reason
            continue
        last_touched = row["finished_at"] or row["edited_at"] or row["created_at"]
        document.annotations[name] = ComparedAnnotation(row["pk"], status.is_whole, last_touched)
        basis = (
            row["tokens_digest"],
            scheme_digests.get(row["scheme"]),
            get_last_rewrites(document_id, row["pk"]),
        )
        document.inputs.append(
            (row["pk"], row["created_at"].timestamp(), name, row["version"], status.is_whole, basis)
        )
    return [
        document for document in compared.values() if len(document.annotations) + len(document.exclusions) > 1
    ]


class TallyLookup:
    """The result of looking up the tallies of `documents` in the cache."""

    def __init__(self, documents: list[ComparedDocument]) -> None:
        self._contents = TALLY_CACHE.load([document.cache_key for document in documents])
        self._stale_documents = [
            document for document in documents if document.cache_key not in self._contents
        ]

    @property
    def cache_miss(self) -> CacheMiss | None:
        if not self._stale_documents:
            return None
        project_ids = sorted({document.project_id for document in self._stale_documents})
        return CacheMiss(
            document_count=len(self._stale_documents),
            task_name=TALLY_TASK,
            job_title="Counting agreement",
            project_id=project_ids[0],
            arguments={"project_ids": project_ids},
        )

    def load_tallies(self, progress: Progress) -> dict[int, Tally]:
        """Return the tallies by document id, computing and storing the missing ones."""
        tallies = {key.owner_id: _decoder.decode(content) for key, content in self._contents.items()}
        for index, document in enumerate(self._stale_documents):
            progress(index / len(self._stale_documents), f"Comparing {document.label}")
            tallies[document.id] = _compute_and_store(document)
        return tallies


def warm_tally_cache(documents: QuerySet[Document], progress: Progress) -> None:
    """Compute and store the missing tallies of `documents`, without reading the stored ones."""
    comparable_documents = [
        document for document in load_compared_documents(documents) if len(document.annotations) > 1
    ]
    missing_keys = TALLY_CACHE.find_missing([document.cache_key for document in comparable_documents])
    stale_documents = [document for document in comparable_documents if document.cache_key in missing_keys]
    for index, document in enumerate(stale_documents):
        progress(index / len(stale_documents), f"Comparing {document.label}")
        # The periodic task and a job may run concurrently.
        if TALLY_CACHE.find_missing([document.cache_key]):
            _compute_and_store(document)


def _compute_and_store(document: ComparedDocument) -> Tally:
    tally = document.load_comparison(sorted(document.annotations)).compute_tally()
    TALLY_CACHE.store({document.cache_key: msgspec.msgpack.encode(tally)})
    return tally
