"""The possible errors and inconsistently labelled phrases of a scope."""

from collections import Counter

from annotator.analysis.selectors.scope import AnalysisScope
from corpus.analysis.consistency import Variation, find_variations


class ConsistencyReport:
    def __init__(self, scope: AnalysisScope) -> None:
        # By language, then by key of `SLIPS`.
        self.possible_errors: dict[str, Counter[str]] = {}
        # By language, how many pronouns were checked.
        self.pronoun_counts: dict[str, int] = {}
        self.variations: list[tuple[str, Variation]] = []
        for language in scope.languages:
            indexes = scope.load_indexes([work for work in scope.works if work.language == language])
            if any(index.counted_token_count for index in indexes):
                self.possible_errors[language] = Counter()
                self.pronoun_counts[language] = sum(index.pronoun_count for index in indexes)
                for index in indexes:
                    self.possible_errors[language].update(index.by_possible_error)
                self.variations += [(language, variation) for variation in find_variations(indexes)]
