"""Finding phrases that are labelled inconsistently across a project."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from corpus.analysis.index import AnnotationIndex


class Variation(NamedTuple):
    phrase: str
    attribute: str
    # Most frequent first.
    values: list[tuple[str, int]]


def find_variations(indexes: Iterable[AnnotationIndex]) -> list[Variation]:
    """Return the inconsistently labelled phrases of documents in one language.

    The most skewed come first, since their rare label is the most likely error.
    """
    # Each combination of compared labels gets an integer id, which is faster to count.
    combination_ids: dict[tuple[tuple[str, str], ...], int] = {}
    use_counts: Counter[tuple[str, int]] = Counter()
    for index in indexes:
        names = index.compared_attributes
        label_set_combinations = [
            combination_ids.setdefault(
                tuple([(attribute, labels[attribute]) for attribute in names if attribute in labels]),
                len(combination_ids),
            )
            for labels in index.label_sets
        ]
        use_counts.update(
            [
                (pronoun.phrase, label_set_combinations[pronoun.labels])
                for pronoun in index.pronouns
                if pronoun.phrase and pronoun.is_counted
            ]
        )
    combinations, combination_counts = list(combination_ids), Counter(phrase for phrase, _ in use_counts)
    by_phrase: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for (phrase, combination_id), count in use_counts.items():
        for label in combinations[combination_id] if combination_counts[phrase] > 1 else ():
            by_phrase[phrase][label] += count
    results = []
    for phrase, counts in by_phrase.items():
        by_attribute: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)
        for (name, value), count in counts.most_common():
            by_attribute[name].append((value, count))
        results += [Variation(phrase, name, values) for name, values in by_attribute.items() if values[1:]]
    return sorted(
        results, key=lambda variation: (-variation.values[0][1] / variation.values[1][1], variation.phrase)
    )
