"""Pronoun precision, recall and F, as Hardmeier and Federico (2010) define them."""

from collections import Counter
from collections.abc import Collection, Iterable

from msgspec import Struct

from corpus.translation.parallel import Sentences, Translation

# Case-sensitive, since "IT" is not a pronoun.
PRONOUNS = ("it", "It", "they", "They")


class AutoPrfCounts(Struct, frozen=True):
    """A score whose denominator is 0 is None."""

    pronouns: int = 0
    # Each word counts at most as often as the reference has it for that pronoun.
    matches: int = 0
    candidate_words: int = 0
    reference_words: int = 0

    @property
    def precision(self) -> float | None:
        return self.matches / self.candidate_words if self.candidate_words else None

    @property
    def recall(self) -> float | None:
        return self.matches / self.reference_words if self.reference_words else None

    @property
    def f(self) -> float | None:
        word_count = self.candidate_words + self.reference_words
        return 2 * self.matches / word_count if word_count else None


def compute_autoprf(
    source: Sentences, reference: Translation, output: Translation, pronouns: Collection[str] = PRONOUNS
) -> AutoPrfCounts:
    return sum_counts(compute_autoprf_by_pronoun(source, reference, output, pronouns).values())


def compute_autoprf_by_pronoun(
    source: Sentences, reference: Translation, output: Translation, pronouns: Collection[str] = PRONOUNS
) -> dict[str, AutoPrfCounts]:
    """Return the counts by lower-case source form. Words are compared case-sensitively, as published."""
    source_pronouns = frozenset(pronouns)
    counts_by_form: dict[str, list[AutoPrfCounts]] = {}
    for line, words in enumerate(source):
        for index, word in enumerate(words):
            if word in source_pronouns:
                expected, actual = (
                    Counter(reference.get_linked_words(line, index)),
                    Counter(output.get_linked_words(line, index)),
                )
                counts = AutoPrfCounts(1, (expected & actual).total(), actual.total(), expected.total())
                counts_by_form.setdefault(word.lower(), []).append(counts)
    return {form: sum_counts(form_counts) for form, form_counts in sorted(counts_by_form.items())}


def sum_counts(counts: Iterable[AutoPrfCounts]) -> AutoPrfCounts:
    rows = ((row.pronouns, row.matches, row.candidate_words, row.reference_words) for row in counts)
    return AutoPrfCounts(*map(sum, zip(*rows, strict=True)))
