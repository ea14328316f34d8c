"""The additive counts from which every agreement metric is computed. They are small enough to cache."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from math import fsum
from typing import TypeVar

from msgspec import Struct

from corpus.agreement.cells import Cells
from corpus.agreement.chain_scores import ScoreSums

CountKey = TypeVar("CountKey")

# What two annotators are compared on, besides attributes.
LINKS = "antecedent"
PRONOUNS = "pronouns"
MENTIONS = "mentions"
CHAINS = "chains"

BOTH, FIRST_ONLY, SECOND_ONLY = "both", "first_only", "second_only"
EXACT, PARTIAL, SAME_ENTITY, OTHER_ENTITY = "exact", "partial", "same_entity", "other_entity"

OTHER_CHAIN = "other_chain"

_SWAPPED_OUTCOMES = {FIRST_ONLY: SECOND_ONLY, SECOND_ONLY: FIRST_ONLY}


class PairTally(Struct):
    # By topic and outcome.
    outcomes: dict[tuple[str, str], int] = {}
    # By metric; empty if the scheme has no links.
    chains: dict[str, ScoreSums] = {}
    # By pronoun form: how often both annotators gave it a function, and how often those differ.
    forms: dict[str, int] = {}
    disputed_forms: dict[str, int] = {}

    def swap_sides(self) -> "PairTally":
        return PairTally(
            {
                (topic, _SWAPPED_OUTCOMES.get(outcome, outcome)): count
                for (topic, outcome), count in self.outcomes.items()
            },
            {metric: sums.swap_sides() for metric, sums in self.chains.items()},
            self.forms,
            self.disputed_forms,
        )


class Tally(Struct, kw_only=True):
    """Of one document, or of several with the same annotators. Cells are in the order of `annotators`."""

    annotators: tuple[str, ...]
    labels: dict[str, dict[Cells, int]]
    # The attribute that holds the function.
    function: str | None
    # For each pronoun, who marked it.
    marked: dict[tuple[bool, ...], int]
    pairs: dict[tuple[str, str], PairTally]
    documents: int = 1
    # By attribute name, the scheme's display label. Only the tally of a single document has them.
    attribute_labels: dict[str, str] = {}

    def select_annotators(self, names: Sequence[str]) -> "Tally":
        """Return the tally restricted to those of `names` that it contains, in that order."""
        who = tuple(name for name in names if name in self.annotators)
        if who == self.annotators:
            return self
        columns = [self.annotators.index(name) for name in who]

        def select_columns(row: tuple[CountKey, ...]) -> tuple[CountKey, ...]:
            return tuple([row[column] for column in columns])

        return Tally(
            annotators=who,
            documents=self.documents,
            labels={
                name: sum_by_key((select_columns(cells), count) for cells, count in counts.items())
                for name, counts in self.labels.items()
            },
            function=self.function,
            marked=sum_by_key((select_columns(row), count) for row, count in self.marked.items()),
            pairs={
                pair: self.pairs[pair] if pair in self.pairs else self.pairs[pair[1], pair[0]].swap_sides()
                for pair in combinations(who, 2)
            },
        )


def sum_by_key(counts: Iterable[tuple[CountKey, int]]) -> dict[CountKey, int]:
    """Return the total count of each key."""
    total: dict[CountKey, int] = {}
    for key, count in counts:
        total[key] = total.get(key, 0) + count
    return total


def sum_counters(counters: Iterable[Mapping[CountKey, int]]) -> dict[CountKey, int]:
    total: dict[CountKey, int] = {}
    get_total = total.get
    for counter in counters:
        if total:
            for key, count in counter.items():
                total[key] = get_total(key, 0) + count
        else:
            total.update(counter)
    return total


def pool_tallies(tallies: Iterable[Tally]) -> list[Tally]:
    """Return one summed tally for each set of annotators. Pooling sums items; it never averages kappas."""
    groups: dict[tuple[tuple[str, ...], str | None], list[Tally]] = {}
    for tally in tallies:
        groups.setdefault((tally.annotators, tally.function), []).append(tally)
    return [group[0] if len(group) == 1 else _sum_tallies(group) for group in groups.values()]


def _sum_tallies(group: list[Tally]) -> Tally:
    attributes = dict.fromkeys(name for tally in group for name in tally.labels)
    return Tally(
        annotators=group[0].annotators,
        documents=sum(tally.documents for tally in group),
        labels={name: sum_counters(tally.labels.get(name, {}) for tally in group) for name in attributes},
        function=group[0].function,
        marked=sum_counters(tally.marked for tally in group),
        pairs={pair: sum_pair_tallies([tally.pairs[pair] for tally in group]) for pair in group[0].pairs},
    )


def sum_pair_tallies(pairs: list[PairTally]) -> PairTally:
    chain_sums = [pair.chains for pair in pairs if pair.chains]
    return PairTally(
        sum_counters(pair.outcomes for pair in pairs),
        {
            metric: ScoreSums(*map(fsum, zip(*(chains[metric] for chains in chain_sums), strict=True)))
            for metric in (chain_sums[0] if chain_sums else ())
        },
        sum_counters(pair.forms for pair in pairs),
        sum_counters(pair.disputed_forms for pair in pairs),
    )
