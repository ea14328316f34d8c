"""Which annotations an analysis is based on, and their indexes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

from django.db.models import BooleanField, ExpressionWrapper, F
from msgspec import Struct

from annotator.alignments.models import Pair
from annotator.alignments.selectors.states import AlignmentState, get_alignment_states
from annotator.alignments.services.store import read_alignment
from annotator.analysis.selectors.cache import BATCH_SIZE, INDEX_CACHE, IndexLoader, clear_memory_cache
from annotator.annotations.choices import Kind, Status
from annotator.annotations.models import Annotation
from annotator.annotations.querysets import IS_WHOLE, AnnotationQuerySet, build_status_expression
from annotator.annotations.selectors.rewrites import load_rewrite_versions
from annotator.annotations.services.store import load_document
from annotator.assignments.models import Assignment
from annotator.projects.models import Project
from annotator.site.document_cache import CacheKey, CacheMiss
from corpus.adjudication.items import GOLD
from corpus.analysis.cross_lingual import CrossLingualIndex, build_cross_lingual_index
from corpus.analysis.index import AnnotationIndex, build_index
from corpus.progress import Progress, ignore_progress

NO_GENRE = "unspecified"
NOT_ANNOTATED = "not annotated"
INDEX_TASK = "analysis.index_project"

Item = TypeVar("Item")


class SelectedAnnotation(NamedTuple):
    """The annotation that is selected to represent one document."""

    annotation_id: int
    document_id: int
    text_id: int
    text: str
    language: str
    genre: str
    # A description of its author.
    basis: str
    status: Status
    # False for a starting point that was not chosen by name. It is searched and read, but in no metric.
    is_counted: bool
    # Begun and not finished, so it counts only where it was visited.
    is_partial: bool
    # Whether the document's starting point is a labelled corpus.
    is_labelled_corpus: bool
    tokens_digest: str
    cache_key: CacheKey

    @property
    def title(self) -> str:
        return f"{self.text} ({self.language.upper()})"

    @property
    def url(self) -> str:
        return Annotation(pk=self.annotation_id).get_absolute_url()


class AnnotationPair(NamedTuple):
    source: SelectedAnnotation
    target: SelectedAnnotation


class DocumentExclusion(Struct, frozen=True):
    """A document that a metric left out."""

    text: str
    language: str
    reason: str


@dataclass
class AnalysisScope:
    """`annotator` is a name for `AnnotationQuerySet.named`. Without it, the preferred annotations count."""

    project: Project
    annotator: str = ""
    text: str = ""
    genre: str = ""
    language: str = ""
    progress: Progress = ignore_progress

    @property
    def _annotations(self) -> AnnotationQuerySet:
        return Annotation.objects.filter(document__text__project=self.project)

    @cached_property
    def default_works(self) -> list[SelectedAnnotation]:
        """One for every document of the project, whatever the filters."""
        return _load_works(self.project, self._annotations.preferred_or_start(), is_named=False)

    @cached_property
    def _named_works(self) -> list[SelectedAnnotation]:
        if not self.annotator:
            return []
        return _load_works(self.project, self._annotations.named(self.annotator), is_named=True)

    def _filter_works(self, works: Iterable[SelectedAnnotation]) -> list[SelectedAnnotation]:
        return [
            work
            for work in works
            if self.text in ("", work.text)
            and self.genre in ("", work.genre)
            and self.language in ("", work.language)
        ]

    @cached_property
    def filtered_default_works(self) -> list[SelectedAnnotation]:
        """One for every document that passes the filters on text, genre and language."""
        return self._filter_works(self.default_works)

    @cached_property
    def searchable_works(self) -> list[SelectedAnnotation]:
        """`works`, and the starting points of documents that nobody has annotated."""
        return self._filter_works(self._named_works) if self.annotator else self.filtered_default_works

    @cached_property
    def works(self) -> list[SelectedAnnotation]:
        """The annotations that the metrics count."""
        return [work for work in self.searchable_works if work.is_counted]

    @cached_property
    def _exclusion_reasons(self) -> dict[int, str]:
        return self._annotations.get_document_exclusions()

    def get_exclusion(self, work: SelectedAnnotation) -> DocumentExclusion:
        """Return why the document of `work`, which is not counted, is excluded."""
        return DocumentExclusion(
            work.text, work.language, self._exclusion_reasons.get(work.document_id, NOT_ANNOTATED)
        )

    @cached_property
    def exclusions(self) -> list[DocumentExclusion]:
        """The documents that pass the filters and are not among `works`."""
        counted_ids = {work.document_id for work in self.works}
        excluded_works = [work for work in self.filtered_default_works if work.document_id not in counted_ids]
        if not self.annotator:
            return [self.get_exclusion(work) for work in excluded_works]
        reason = "no gold, or its adjudication is not finished"
        if self.annotator != GOLD:
            reason = f"{NOT_ANNOTATED} by {self.annotator}"
        return [DocumentExclusion(work.text, work.language, reason) for work in excluded_works]

    @cached_property
    def languages(self) -> list[str]:
        """The project's languages: English first, as ParCor's source, then in order of creation."""
        ordered_works = sorted(self.default_works, key=lambda work: (work.language != "en", work.document_id))
        return list(dict.fromkeys(work.language for work in ordered_works))

    @cached_property
    def _index_loader(self) -> IndexLoader:
        return IndexLoader()

    def find_cache_miss(
        self, works: Sequence[SelectedAnnotation], parallels: Sequence[AnnotationPair] = ()
    ) -> CacheMiss:
        """Count the documents for which an index of `works` or `find_parallels` would have to be computed."""
        keys = [*(work.cache_key for work in works), *self._get_parallel_keys(parallels).values()]
        annotation_ids = {key.owner_id for key in self._index_loader.find_missing(keys)}
        arguments = {"annotator": self.annotator}
        return CacheMiss(len(annotation_ids), INDEX_TASK, "Indexing", self.project.pk, arguments)

    def load_indexes(self, works: Sequence[SelectedAnnotation]) -> list[AnnotationIndex]:
        """Return the index of each of `works`, computing those that are not cached."""

        def compute_index(work_index: int) -> AnnotationIndex:
            annotations = Annotation.objects.select_related("scheme", "document__text")
            work = works[work_index]
            document = load_document(annotations.get(pk=work.annotation_id))
            return build_index(
                document, is_partial=work.is_partial, is_labelled_corpus=work.is_labelled_corpus
            )

        keys = [work.cache_key for work in works]
        return self._index_loader.load(keys, AnnotationIndex, compute_index, self.progress)

    def find_parallels(self, works: Sequence[SelectedAnnotation], target: str = "") -> list[AnnotationPair]:
        """Pair `works` with their translations into `target`, or into every other language if it is empty.

        A translation is read from the named annotation if it has one, and otherwise from the default.
        """
        translations = {
            (work.text_id, work.language): work for work in self.default_works + self._named_works
        }
        return [
            AnnotationPair(work, translation)
            for work in works
            for language in ([target] if target else self.languages)
            if language != work.language and (translation := translations.get((work.text_id, language)))
        ]

    def load_cross_lingual_indexes(
        self, parallels: Sequence[AnnotationPair]
    ) -> dict[AnnotationPair, CrossLingualIndex]:
        """Return the cross-lingual index of each of `find_parallels` whose sentences are aligned."""
        keys = self._get_parallel_keys(parallels)
        aligned_parallels = list(keys)

        def compute_index(parallel_index: int) -> CrossLingualIndex:
            source, target = aligned_parallels[parallel_index]
            lower_id, higher_id = sorted((source.document_id, target.document_id))
            pair = Pair.objects.get(source=lower_id, target=higher_id)
            alignment, side = read_alignment(pair), "source"
            if source.document_id != lower_id:
                alignment, side = alignment.swap_sides(), "target"
            checked_ranges = pair.own_links.filter(imported=False).values_list(f"{side}_start", f"{side}_end")
            checked_positions = {position for start, end in checked_ranges for position in range(start, end)}
            source_index, target_index = self.load_indexes([source, target])
            return build_cross_lingual_index(
                source_index, target_index, alignment, target.language, checked_positions
            )

        indexes = self._index_loader.load(
            list(keys.values()), CrossLingualIndex, compute_index, self.progress
        )
        return dict(zip(aligned_parallels, indexes, strict=True))

    def has_word_links(self, parallel: AnnotationPair) -> bool:
        state = self._alignments.get(frozenset(work.document_id for work in parallel))
        return state is not None and not state.pending_group_count

    def _get_parallel_keys(self, parallels: Sequence[AnnotationPair]) -> dict[AnnotationPair, CacheKey]:
        keys = {}
        for parallel in parallels:
            source, target = parallel
            if state := self._alignments.get(frozenset((source.document_id, target.document_id))):
                digest = INDEX_CACHE.compute_digest(source.cache_key.digest, target.cache_key.digest, state)
                keys[parallel] = CacheKey(source.annotation_id, digest, target.language)
        return keys

    @cached_property
    def _alignments(self) -> dict[frozenset[int], AlignmentState]:
        return get_alignment_states(self.project)

    def warm_cache(self, progress: Progress = ignore_progress) -> None:
        """Compute and store the missing indexes, without reading stored ones or keeping any in memory."""
        missing_keys = INDEX_CACHE.find_missing([work.cache_key for work in self.searchable_works])
        works = [work for work in self.searchable_works if work.cache_key in missing_keys]
        steps: list[Callable[[], object]] = [
            partial(self.load_indexes, batch) for batch in _split_into_batches(works)
        ]
        for language in self.languages:
            keys = self._get_parallel_keys(self.find_parallels(self.searchable_works, language))
            missing_keys = INDEX_CACHE.find_missing(keys.values())
            parallels = [parallel for parallel, key in keys.items() if key in missing_keys]
            steps += [
                partial(self.load_cross_lingual_indexes, batch) for batch in _split_into_batches(parallels)
            ]
        for step_index, step in enumerate(steps):
            progress(step_index / len(steps), "Reading the annotations")
            step()
            clear_memory_cache()


def _split_into_batches(items: list[Item]) -> list[list[Item]]:
    return [items[start : start + BATCH_SIZE] for start in range(0, len(items), BATCH_SIZE)]


def _load_works(
    project: Project, annotations: AnnotationQuerySet, *, is_named: bool
) -> list[SelectedAnnotation]:
    schemes = {
        stored.pk: (INDEX_CACHE.compute_digest(stored.definition), stored.scheme.genre)
        for stored in project.schemes.all()
    }
    primaries = Assignment.objects.filter(document__text__project=project, is_primary=True)
    primary_names = dict(primaries.values_list("document", "user__username"))
    project_annotations = Annotation.objects.filter(document__text__project=project)
    get_last_rewrites = load_rewrite_versions(project_annotations)
    labelled_starts = project_annotations.filter(kind=Kind.START).whole()
    labelled_document_ids = set(labelled_starts.values_list("document", flat=True))
    rows = annotations.order_by("document__text__name", "document").values(
        *("pk", "document", "kind", "scheme", "version", "created_at", "edited_at"),
        text_id=F("document__text"),
        text=F("document__text__name"),
        language=F("document__language"),
        genre=F("document__text__genre__name"),
        tokens_digest=F("document__tokens_digest"),
        username=F("annotator__username"),
        status=build_status_expression(),
        is_whole=ExpressionWrapper(IS_WHOLE, BooleanField()),
    )
    works = []
    for row in rows:
        annotation_id, document_id, status = row["pk"], row["document"], Status(row["status"])
        scheme_digest, scheme_genre = schemes[row["scheme"]]
        is_start = row["kind"] == Kind.START
        is_partial = not (row["is_whole"] or is_start)
        is_labelled_corpus = document_id in labelled_document_ids
        digest = INDEX_CACHE.compute_digest(
            annotation_id,
            row["tokens_digest"],
            row["language"],
            scheme_digest,
            is_partial,
            is_labelled_corpus,
            get_last_rewrites(document_id, annotation_id),
            row["version"],
            # A restored backup may reach the same version through different edits.
            str(row["created_at"]),
            str(row["edited_at"]),
        )
        works.append(
            SelectedAnnotation(
                annotation_id=annotation_id,
                document_id=document_id,
                text_id=row["text_id"],
                text=row["text"],
                language=row["language"],
                genre=row["genre"] or (NO_GENRE if scheme_genre == "full" else scheme_genre),
                basis=_describe_author(row["kind"], status, row["username"], primary_names.get(document_id)),
                status=status,
                is_counted=is_named or not is_start or status == Status.LABELLED_CORPUS,
                is_partial=is_partial,
                is_labelled_corpus=is_labelled_corpus,
                tokens_digest=row["tokens_digest"],
                cache_key=CacheKey(annotation_id, digest),
            )
        )
    return works


def _describe_author(kind: str, status: Status, username: str, primary_name: str | None) -> str:
    if kind == Kind.START:
        return "the imported corpus" if status == Status.LABELLED_CORPUS else "the starting point"
    if kind == Kind.GOLD:
        return "gold"
    if status in (Status.SET_ASIDE, Status.REMOVED):
        return f"{username} ({status.label})"
    return f"{username} (primary annotator)" if username == primary_name else username
