"""The counts of a scope, as the statistics page, the API and `stats` give them."""

from collections import Counter
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import NamedTuple, TypeVar

from annotator.analysis.selectors.scope import AnalysisScope, SelectedAnnotation
from corpus.analysis.index import AnnotationIndex
from corpus.analysis.statistics import (
    MIN_LABELLED_FRACTION,
    PairedTest,
    PronounCounts,
    is_labelled,
    run_paired_tests,
    sort_by_frequency,
)
from corpus.pronoun_forms.pronoun import FormClass

Group = TypeVar("Group", bound=Hashable)


class PairedTests(NamedTuple):
    tests: list[PairedTest]
    text_count: int
    # By reason, how many texts that have both languages were left out.
    excluded_counts: Counter[str]


class Statistics:
    def __init__(self, scope: AnalysisScope) -> None:
        self.scope = scope
        self.indexes = dict(zip(scope.works, scope.load_indexes(scope.works), strict=True))

    def _count_by_group(self, get_group: Callable[[SelectedAnnotation], Group]) -> dict[Group, PronounCounts]:
        groups: dict[Group, list[AnnotationIndex]] = {}
        for work in sorted(self.indexes, key=lambda work: self.scope.languages.index(work.language)):
            groups.setdefault(get_group(work), []).append(self.indexes[work])
        counts = {group: PronounCounts(indexes) for group, indexes in groups.items()}
        return {group: group_counts for group, group_counts in counts.items() if group_counts.token_count}

    @cached_property
    def languages(self) -> dict[str, PronounCounts]:
        """The counts by language. A language without counted tokens is absent."""
        return self._count_by_group(lambda work: work.language)

    @cached_property
    def genres(self) -> dict[tuple[str, str], PronounCounts]:
        """The counts by genre and language."""
        counts = self._count_by_group(lambda work: (work.genre, work.language))
        return dict(sorted(counts.items(), key=lambda item: item[0][0]))

    def get_document_counts(self, work: SelectedAnnotation) -> PronounCounts:
        return PronounCounts([self.indexes[work]])

    @cached_property
    def functions(self) -> list[str]:
        return sort_by_frequency(counts.functions for counts in self.languages.values())

    @cached_property
    def form_classes(self) -> list[str]:
        groups = self.languages.values()
        return [
            form_class.value
            for form_class in FormClass
            if any(counts.form_classes[form_class] for counts in groups)
        ]

    def run_paired_tests(self, first: str, second: str, *, per_thousand: bool = False) -> PairedTests:
        """Test the language `first` against `second`, over the texts that are finished in both."""
        counted_works = {work.document_id: work for work in self.scope.works}
        first_works = [work for work in self.scope.filtered_default_works if work.language == first]
        texts: list[tuple[AnnotationIndex, AnnotationIndex]] = []
        excluded_counts: Counter[str] = Counter()
        for parallel in self.scope.find_parallels(first_works, second):
            source, target = (counted_works.get(work.document_id) for work in parallel)
            if source is None or target is None:
                excluded_counts["not annotated in both languages"] += 1
            elif source.is_partial or target.is_partial:
                # The visited passages of the two documents do not translate each other.
                excluded_counts["not finished in both languages"] += 1
            elif not (is_labelled(self.indexes[source]) and is_labelled(self.indexes[target])):
                excluded_counts[f"under {MIN_LABELLED_FRACTION:.0%} of the pronouns labelled"] += 1
            else:
                texts.append((self.indexes[source], self.indexes[target]))
        return PairedTests(run_paired_tests(texts, per_thousand=per_thousand), len(texts), excluded_counts)
