"""Comparing the pronouns of two languages in a scope."""

from collections import Counter
from functools import cached_property

from annotator.analysis.selectors.basis import NOT_ALIGNED, describe_basis
from annotator.analysis.selectors.scope import AnalysisScope, AnnotationPair, DocumentExclusion
from annotator.site.document_cache import CacheMiss
from corpus.analysis.cross_lingual import TranslationCounts
from corpus.analysis.index import UNLABELLED
from corpus.analysis.statistics import sort_by_frequency


class LanguageComparison:
    """A text is counted once all its words are aligned and somebody has annotated both documents."""

    def __init__(
        self, scope: AnalysisScope, source: str, target: str, parallels: list[AnnotationPair] | None = None
    ) -> None:
        self.scope, self.source, self.target = scope, source, target
        self.parallels = parallels or scope.find_parallels(
            [work for work in scope.searchable_works if work.language == source], target
        )
        self.unaligned = [parallel for parallel in self.parallels if not scope.has_word_links(parallel)]
        # A pronoun's translation can be read from a document that nobody has annotated.
        self.translated = [
            parallel
            for parallel in self.parallels
            if parallel.source.is_counted and scope.has_word_links(parallel)
        ]
        self.compared = [parallel for parallel in self.translated if parallel.target.is_counted]

    def find_cache_miss(self) -> CacheMiss:
        """Count the documents that must be indexed for these metrics."""
        works = [parallel.source for parallel in self.translated]
        works += [parallel.target for parallel in self.compared]
        return self.scope.find_cache_miss(works, [*self.translated, *self._reversed_parallels])

    @property
    def _reversed_parallels(self) -> list[AnnotationPair]:
        return [AnnotationPair(target, source) for source, target in self.compared]

    def count_translations(self, parallels: list[AnnotationPair]) -> TranslationCounts:
        return TranslationCounts(self.scope.load_cross_lingual_indexes(parallels).values())

    @cached_property
    def forward(self) -> TranslationCounts:
        return self.count_translations(self.compared)

    @cached_property
    def backward(self) -> TranslationCounts:
        return self.count_translations(self._reversed_parallels)

    @cached_property
    def renderings(self) -> Counter[tuple[str, str, str]]:
        """The count of each (form, function, rendering) in `translated`."""
        uncompared = [parallel for parallel in self.translated if not parallel.target.is_counted]
        return self.forward.renderings + self.count_translations(uncompared).renderings

    @cached_property
    def _source_functions(self) -> dict[str, str]:
        """Maps a function's name in the target's scheme to its name in the source's, where they differ."""
        source_roles, target_roles = self.forward.function_roles, self.backward.function_roles
        source_names = {role: name for name, role in source_roles.items() if name not in target_roles}
        target_names = {role: name for name, role in target_roles.items() if name not in source_roles}
        return {name: source_names[role] for role, name in target_names.items() if role in source_names}

    def get_target_function(self, function: str) -> str:
        """Return the target scheme's name for an entry of `functions`."""
        target_names = (target for target, source in self._source_functions.items() if source == function)
        return next(target_names, function)

    @cached_property
    def functions(self) -> list[str]:
        """The functions of both languages, most frequent first, under the source's names."""
        counts: Counter[str] = Counter()
        for (function, _), count in self.forward.outcomes.items():
            counts[function] += count
        for (function, _), count in self.backward.outcomes.items():
            counts[self._source_functions.get(function, function)] += count
        return [function for function in sort_by_frequency([counts]) if function != UNLABELLED]

    @cached_property
    def forms(self) -> list[str]:
        """The source's pronouns, most frequent first."""
        return sort_by_frequency({form: count} for (form, _, _), count in self.renderings.items())

    def find_exclusions(self, *, requires_annotated_target: bool = True) -> list[DocumentExclusion]:
        """Return one for each source document that is not in `compared`, or else not in `translated`."""
        exclusions = [exclusion for exclusion in self.scope.exclusions if exclusion.language == self.source]
        targets = dict(self.parallels)
        for work in self.scope.works:
            if work.language != self.source:
                continue
            if (target := targets.get(work)) is None:
                exclusions.append(
                    DocumentExclusion(work.text, work.language, f"no {self.target.upper()} document")
                )
            elif requires_annotated_target and not target.is_counted:
                exclusions.append(self.scope.get_exclusion(target))
            elif not self.scope.has_word_links(AnnotationPair(work, target)):
                exclusions.append(DocumentExclusion(work.text, work.language, NOT_ALIGNED))
        return exclusions

    @cached_property
    def basis(self) -> str:
        """What the outcomes and the functions of aligned pronouns are based on."""
        works = [work for parallel in self.compared for work in parallel]
        return describe_basis(self.scope, works, self.find_exclusions())

    @cached_property
    def translation_basis(self) -> str:
        """What `renderings` is based on."""
        works = [parallel.source for parallel in self.translated]
        return describe_basis(self.scope, works, self.find_exclusions(requires_annotated_target=False))
