"""Counts over a group of documents, and paired tests between two languages."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import sqrt
from statistics import fmean, median, stdev

from msgspec import Struct
from msgspec.structs import replace

from corpus.analysis.index import UNLABELLED, AnnotationIndex
from corpus.significance import apply_holm_correction

ALL_PRONOUNS = "(all pronouns)"
# Below this, an unfinished text would be mistaken for one with few pronouns.
MIN_LABELLED_FRACTION = 0.9


class PronounCounts:
    """The totals of a group of documents."""

    def __init__(self, indexes: Iterable[AnnotationIndex]) -> None:
        self.document_count = self.token_count = 0
        # These are excluded from every other count.
        self.unvisited_token_count = self.unvisited_pronoun_count = self.suggested_pronoun_count = 0
        self.functions: Counter[str] = Counter()
        self.form_classes: Counter[str] = Counter()
        self.distances: Counter[int] = Counter()
        for index in indexes:
            self.document_count += 1
            self.token_count += index.counted_token_count
            self.unvisited_token_count += index.token_count - index.counted_token_count
            self.unvisited_pronoun_count += index.unvisited_pronoun_count
            self.suggested_pronoun_count += index.suggested_pronoun_count
            self.functions.update(index.by_function)
            self.form_classes.update(index.by_form_class)
            self.distances.update(index.by_distance)
        self.pronoun_count = self.functions.total()

    def compute_rate(self, count: int) -> float | None:
        """Return `count` per 1,000 counted tokens, or None if there are none."""
        return 1000 * count / self.token_count if self.token_count else None

    def count_at_distance(self, minimum: int | None, maximum: int | None) -> int:
        return sum(
            count for distance, count in self.distances.items() if is_in_range(distance, minimum, maximum)
        )

    def compute_linked_fraction(self, count: int) -> float | None:
        return count / self.distances.total() if self.distances else None

    @property
    def mean_distance(self) -> float | None:
        return (
            fmean([abs(distance) for distance in self.distances], self.distances.values())
            if self.distances
            else None
        )

    @property
    def median_distance(self) -> float | None:
        return median(map(abs, self.distances.elements())) if self.distances else None


def is_in_range(distance: int, minimum: int | None, maximum: int | None) -> bool:
    return (minimum is None or minimum <= distance) and (maximum is None or distance <= maximum)


def sort_by_frequency(counters: Iterable[Mapping[str, int]]) -> list[str]:
    """Return the keys of `counters`, most frequent first and UNLABELLED last."""
    total: Counter[str] = Counter()
    for counter in counters:
        total.update(counter)
    return sorted(total, key=lambda name: (name == UNLABELLED, -total[name], name))


class PairedTest(Struct, frozen=True):
    """A t-test of the first language minus the second. Undefined values are None; `reason` says why."""

    function: str
    n: int
    first_mean: float
    second_mean: float
    t: float | None = None
    # Two-sided.
    p: float | None = None
    # After Holm's correction for the other tests of the same two languages.
    p_holm: float | None = None
    # Cohen's dz: the mean difference in standard deviations of the differences.
    effect: float | None = None
    reason: str = ""
    # The second language's name for `function`, if its scheme has another.
    second_function: str | None = None


def is_labelled(index: AnnotationIndex) -> bool:
    labelled_count = index.pronoun_count - index.by_function.get(UNLABELLED, 0)
    return labelled_count > 0 and labelled_count >= MIN_LABELLED_FRACTION * index.pronoun_count


class _Sample:
    """One language's side of a paired test. Keys are those of `Index.get_comparable_function`."""

    def __init__(self, indexes: Sequence[AnnotationIndex], *, per_thousand: bool) -> None:
        self.totals: Counter[str] = Counter()
        self._names: defaultdict[str, set[str]] = defaultdict(set)
        self._values: defaultdict[str, list[float]] = defaultdict(lambda: [0] * len(indexes))
        for text_index, index in enumerate(indexes):
            scale = 1000 / index.counted_token_count if per_thousand else 1
            self._values[ALL_PRONOUNS][text_index] = scale * index.pronoun_count
            for function, count in index.by_function.items():
                key = index.get_comparable_function(function)
                self.totals[key] += count
                self._names[key].add(function)
                self._values[key][text_index] += scale * count

    def get_name(self, key: str) -> str:
        """Return the names under which `key` occurs, or "" if it does not."""
        return " + ".join(sorted(self._names[key]))

    def get_values(self, key: str) -> list[float]:
        """Return one count or rate for each text."""
        return self._values[key]


def run_paired_tests(
    texts: Sequence[tuple[AnnotationIndex, AnnotationIndex]], *, per_thousand: bool = False
) -> list[PairedTest]:
    """Return one test for each function and one for all pronouns, over the texts labelled on both sides."""
    texts = [text for text in texts if all(map(is_labelled, text))]
    if not texts:
        return []

    first, second = (_Sample(indexes, per_thousand=per_thousand) for indexes in zip(*texts, strict=True))
    function_keys = [key for key in sort_by_frequency([first.totals, second.totals]) if key != UNLABELLED]
    tests = []
    for key in [*function_keys, ALL_PRONOUNS]:
        first_name, second_name = first.get_name(key), second.get_name(key)
        test = _run_t_test(first_name or second_name or key, first.get_values(key), second.get_values(key))
        has_other_name = second_name not in ("", test.function)
        tests.append(replace(test, second_function=second_name) if has_other_name else test)
    p_values = {index: test.p for index, test in enumerate(tests) if test.p is not None}
    for index, adjusted_p_value in zip(p_values, apply_holm_correction(list(p_values.values())), strict=True):
        tests[index] = replace(tests[index], p_holm=adjusted_p_value)
    return tests


def _run_t_test(function: str, first_values: list[float], second_values: list[float]) -> PairedTest:
    test = PairedTest(function, len(first_values), fmean(first_values), fmean(second_values))
    differences = [first - second for first, second in zip(first_values, second_values, strict=True)]
    if test.n < 2:
        return replace(test, reason="needs two texts")
    if (standard_deviation := stdev(differences)) < 1e-9:
        return replace(test, reason="the same difference in every text")
    effect = fmean(differences) / standard_deviation
    t = effect * sqrt(test.n)
    return replace(test, t=t, p=compute_two_sided_p_value(t, test.n - 1), effect=effect)


def compute_two_sided_p_value(t: float, degrees_of_freedom: int) -> float:
    """Return the two-sided p-value of `t` under Student's t distribution."""
    # SciPy is slow to import, and `scipy.stats` is several times slower than this module.
    from scipy.special import stdtr

    return float(2 * stdtr(degrees_of_freedom, -abs(t)))
