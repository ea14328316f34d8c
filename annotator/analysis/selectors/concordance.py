"""Searching a scope, and showing the results in their context."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby
from operator import itemgetter
from typing import overload

from django.urls import reverse
from django.utils.http import urlencode

from annotator.analysis.selectors.basis import (
    NOT_ALIGNED,
    describe_authors,
    describe_basis,
    describe_exclusions,
)
from annotator.analysis.selectors.scope import (
    AnalysisScope,
    AnnotationPair,
    DocumentExclusion,
    SelectedAnnotation,
)
from annotator.site.document_cache import CacheMiss
from annotator.texts.models import Document
from annotator.texts.selectors import load_tokens
from corpus.alignment import get_token_range
from corpus.analysis.cross_lingual import CrossLingualIndex
from corpus.analysis.index import UNLABELLED, AnnotationIndex
from corpus.analysis.search import Hit, SearchQuery, get_hit_mention, get_hit_span, search_index
from corpus.document import Tokens
from corpus.excerpt import ExcerptPiece, build_excerpt
from corpus.span import build_span, get_positions

CONTEXT_TOKEN_COUNT = 14
MAX_TRANSLATION_TOKENS = 120

# A hit with its annotation and the translation to show beside it.
_LocatedHit = tuple[SelectedAnnotation, Hit, AnnotationPair | None]


@dataclass
class LineTranslation:
    language: str
    # The aligned sentences, with the aligned words marked.
    pieces: list[ExcerptPiece]
    reader_url: str


@dataclass
class ConcordanceLine:
    """A keyword in context. `sentence` counts from 1, and `token` from 0."""

    text: str
    language: str
    based_on: str
    annotation: int
    markable: str | None
    sentence: int
    token: int
    url: str
    left: str
    match: str
    right: str
    # None if the match is not a pronoun.
    function: str | None
    labels: dict[str, str]
    antecedents: list[str]
    distance: int | None
    translation: LineTranslation | None


class SearchResults(Sequence[ConcordanceLine]):
    """The lines of a search. It runs on first access, and only the requested lines are built.

    Without `target`, a condition on the translation may hold in any language.
    """

    def __init__(self, scope: AnalysisScope, query: SearchQuery, target: str = "") -> None:
        self.scope, self.query, self.target = scope, query, target
        self.works = scope.works if query.counted else scope.searchable_works
        parallels = scope.find_parallels(self.works, target)
        if query.counted and (query.outcome or query.partner_function):
            parallels = [parallel for parallel in parallels if parallel.target.is_counted]
        self._searched_parallels = parallels if query.needs_translation else []
        self.unaligned = [parallel for parallel in parallels if not scope.has_word_links(parallel)]
        # By source, those with word links first.
        self._parallels: dict[SelectedAnnotation, list[AnnotationPair]] = {}
        for parallel in [*filter(scope.has_word_links, parallels), *self.unaligned]:
            self._parallels.setdefault(parallel.source, []).append(parallel)
        # By source and hit, the translation in which the query held, for sources that have several.
        self._matched_parallels: dict[SelectedAnnotation, dict[Hit, AnnotationPair]] = {}

    def find_search_cache_miss(self) -> CacheMiss:
        """Count the documents that must be indexed to find the hits."""
        aligned_targets = [
            parallel.target for parallel in self._searched_parallels if self.scope.has_word_links(parallel)
        ]
        return self.scope.find_cache_miss([*self.works, *aligned_targets], self._searched_parallels)

    def find_page_cache_miss(self, start: int, end: int) -> CacheMiss:
        """Count the documents that must be indexed to show translations for the lines `start` to `end`."""
        return self.scope.find_cache_miss([], _get_distinct_parallels(self._slice_hits(start, end)))

    @cached_property
    def indexes(self) -> dict[SelectedAnnotation, AnnotationIndex]:
        return dict(zip(self.works, self.scope.load_indexes(self.works), strict=True))

    @cached_property
    def hits(self) -> list[tuple[SelectedAnnotation, Sequence[Hit]]]:
        """Each annotation that has hits, with its hits in text order."""
        hits_by_work = (
            self._search_translations()
            if self.query.needs_translation
            else {work: search_index(self.query, index) for work, index in self.indexes.items()}
        )
        return [(work, hits) for work, hits in hits_by_work.items() if hits]

    @cached_property
    def _offsets(self) -> list[int]:
        """The index of the first line of each entry of `hits`, and then the line count."""
        return [0, *accumulate(len(hits) for _, hits in self.hits)]

    def _search_translations(self) -> dict[SelectedAnnotation, Sequence[Hit]]:
        crossings = self.scope.load_cross_lingual_indexes(self._searched_parallels)
        target_indexes = self.scope.load_indexes([parallel.target for parallel in crossings])
        hits_by_work: dict[SelectedAnnotation, Sequence[Hit]] = {}
        for (parallel, crossing), target_index in zip(crossings.items(), target_indexes, strict=True):
            work = parallel.source
            hits = search_index(self.query, self.indexes[work], (target_index, crossing))
            if len(self._parallels[work]) > 1:
                matches = dict.fromkeys(hits, parallel) | self._matched_parallels.get(work, {})
                self._matched_parallels[work] = matches
                hits = sorted(matches, key=get_hit_span)
            hits_by_work[work] = hits
        return hits_by_work

    @cached_property
    def exclusions(self) -> list[DocumentExclusion]:
        """The documents, and for a search by translation the translations, that were not searched."""
        exclusions = list(self.scope.exclusions) if self.query.counted or self.scope.annotator else []
        if self.query.needs_translation:
            exclusions += [
                DocumentExclusion(target.text, target.language, NOT_ALIGNED) for _, target in self.unaligned
            ]
            exclusions += [
                DocumentExclusion(work.text, work.language, "no translation to search")
                for work in self.works
                if work not in self._parallels and work.language != self.target
            ]
        return exclusions

    @property
    def basis(self) -> str:
        if self.query.counted:
            return describe_basis(self.scope, self.works, self.exclusions)
        return f"{describe_authors(self.works)} {describe_exclusions(self.exclusions)}".strip()

    def _get_parallel(self, work: SelectedAnnotation, hit: Hit) -> AnnotationPair | None:
        """Return the translation to show beside `hit`."""
        if work in self._matched_parallels:
            return self._matched_parallels[work][hit]
        return self._parallels[work][0] if work in self._parallels else None

    def _slice_hits(self, start: int, end: int) -> list[_LocatedHit]:
        located_hits = []
        for work_index in range(bisect_right(self._offsets, start) - 1, bisect_left(self._offsets, end)):
            (work, hits), offset = self.hits[work_index], self._offsets[work_index]
            located_hits += [
                (work, hit, self._get_parallel(work, hit))
                for hit in hits[max(start - offset, 0) : end - offset]
            ]
        return located_hits

    def __len__(self) -> int:
        return self._offsets[-1]

    @overload
    def __getitem__(self, index: int) -> ConcordanceLine: ...
    @overload
    def __getitem__(self, index: slice) -> list[ConcordanceLine]: ...
    def __getitem__(self, index: int | slice) -> ConcordanceLine | list[ConcordanceLine]:
        if isinstance(index, int):
            return self[index : index + 1 or None][0]
        start, end, _ = index.indices(len(self))
        located_hits = self._slice_hits(start, end)
        crossings = self.scope.load_cross_lingual_indexes(_get_distinct_parallels(located_hits))
        lines: list[ConcordanceLine] = []
        for work, group in groupby(located_hits, key=itemgetter(0)):
            builders = {
                parallel: _TranslationBuilder(parallel, crossings[parallel])
                for parallel in self._parallels.get(work, ())
                if parallel in crossings
            }
            hits = [(hit, builders.get(parallel) if parallel else None) for _, hit, parallel in group]
            lines += _build_lines(work, self.indexes[work], hits)
        return lines


def _get_distinct_parallels(located_hits: list[_LocatedHit]) -> list[AnnotationPair]:
    return list(dict.fromkeys(parallel for _, _, parallel in located_hits if parallel))


def load_work_tokens(work: SelectedAnnotation) -> Tokens:
    return load_tokens(Document(pk=work.document_id, tokens_digest=work.tokens_digest))


def _build_lines(
    work: SelectedAnnotation, index: AnnotationIndex, hits: Sequence[tuple[Hit, "_TranslationBuilder | None"]]
) -> Iterator[ConcordanceLine]:
    tokens, url = load_work_tokens(work), work.url
    for hit, builder in hits:
        span, mention = get_hit_span(hit), get_hit_mention(hit, index)
        start, end = span[0][0], span[-1][1]
        sentence = tokens.sentence_of(start)
        labels = index.label_sets[mention.labels] if mention else {}
        yield ConcordanceLine(
            text=work.text,
            language=work.language,
            based_on=work.basis,
            annotation=work.annotation_id,
            markable=mention.id if mention else None,
            sentence=sentence + 1,
            token=start,
            url=f"{url}?{urlencode({'markable': mention.id} if mention else {'token': start})}",
            left=tokens.text(((max(start - CONTEXT_TOKEN_COUNT, 0), start),)),
            match=tokens.text(span),
            right=tokens.text(((end, min(end + CONTEXT_TOKEN_COUNT, len(tokens.words))),)),
            function=labels.get(index.function_attribute, UNLABELLED) if mention and mention.form else None,
            labels=labels,
            antecedents=[tokens.text((part,)) for part in mention.antecedents] if mention else [],
            distance=mention.distance if mention else None,
            translation=builder.build_translation(sentence, get_positions(span)) if builder else None,
        )


class _TranslationBuilder:
    def __init__(self, parallel: AnnotationPair, crossing: CrossLingualIndex) -> None:
        self.cross_lingual_index = crossing
        self.language = parallel.target.language
        self.tokens = load_work_tokens(parallel.target)
        self.reader_url = reverse("reader", args=[work.document_id for work in parallel])

    def build_translation(self, sentence_index: int, source_positions: list[int]) -> LineTranslation:
        start, end = get_token_range(
            self.tokens, self.cross_lingual_index.get_target_sentences(sentence_index)
        )
        aligned_span = build_span(
            (target, target + 1)
            for position in source_positions
            for target in self.cross_lingual_index.get_linked_positions(position)
        )
        if aligned_span:
            pieces = build_excerpt(self.tokens, aligned_span)
        else:
            text = self.tokens.text(((start, min(end, start + MAX_TRANSLATION_TOKENS)),))
            pieces = (
                [ExcerptPiece(text + " …" * (end > start + MAX_TRANSLATION_TOKENS), False)] if text else []
            )
        return LineTranslation(self.language, pieces, f"{self.reader_url}?word={source_positions[0]}#correct")
