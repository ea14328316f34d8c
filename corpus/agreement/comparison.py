"""Comparing several annotations of one document."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from itertools import combinations

from corpus.agreement import cells, tally
from corpus.agreement.cells import Cells
from corpus.agreement.chain_scores import compute_chain_sums
from corpus.agreement.judgements import AnnotatorJudgements, PronounJudgement
from corpus.agreement.tally import PairTally, Tally
from corpus.document import Document
from corpus.span import Span, contains


class AnnotationComparison:
    """Computes a document's tally, and the individual cases that it counts."""

    def __init__(self, annotations: Mapping[str, Document], partial: Collection[str] = ()) -> None:
        """`partial` names the annotators who have not finished. The others' work is whole."""
        self.sides = {
            name: AnnotatorJudgements(document, is_whole=name not in partial)
            for name, document in annotations.items()
        }
        self.documents = list(annotations.values())
        self.tokens = self.documents[0].tokens
        if any(document.tokens.words != self.tokens.words for document in self.documents):
            raise ValueError("only annotations of the same words can be compared")
        scheme = self.documents[0].scheme
        roles = scheme.rules.roles
        self.function = roles.function
        self.has_chains = bool(roles.chain or roles.pointer)

    @cached_property
    def rows(self) -> dict[Span, list[PronounJudgement | None]]:
        """Each span that anyone marked as a pronoun, in text order."""
        sides = [side.pronouns for side in self.sides.values()]
        return {span: [side.get(span) for side in sides] for span in sorted(set().union(*sides))}

    def iter_cells(self, attribute: str) -> Iterator[tuple[Span, Cells]]:
        """Yield each pronoun's span with every annotator's cell for `attribute`."""
        for span, row in self.rows.items():
            yield (
                span,
                tuple(
                    [
                        judgement.cells.get(attribute, cells.INAPPLICABLE) if judgement else cells.UNMARKED
                        for judgement in row
                    ]
                ),
            )

    def iter_outcomes(self, first: str, second: str) -> Iterator[tuple[Span, str, str]]:
        """Yield the span, topic and outcome of each pairwise comparison of two annotators."""
        first_side, second_side = self.sides[first], self.sides[second]
        # Unvisited spans are not disagreements, and the pipeline's own labels are not agreements.
        unvisited = _find_unvisited(first_side, second_side)
        unjudged = unvisited | (first_side.certain & second_side.certain)
        for topic, first_spans, second_spans in (
            (tally.PRONOUNS, first_side.pronouns.keys() - unjudged, second_side.pronouns.keys() - unjudged),
            (
                tally.MENTIONS,
                first_side.get_mentions_without(unjudged),
                second_side.get_mentions_without(unjudged),
            ),
        ):
            yield from ((span, topic, tally.BOTH) for span in first_spans & second_spans)
            yield from ((span, topic, tally.FIRST_ONLY) for span in first_spans - second_spans)
            yield from ((span, topic, tally.SECOND_ONLY) for span in second_spans - first_spans)
        pronouns = first_side.pronouns.keys() | second_side.pronouns.keys()
        for topic, spans in (
            (tally.PRONOUNS, pronouns),
            (tally.MENTIONS, _find_mentions(first_side, second_side)),
        ):
            yield from ((span, topic, cells.UNVISITED) for span in spans & unvisited)
            yield from ((span, topic, cells.AUTOMATIC) for span in spans & unjudged - unvisited)
        for span in pronouns:
            if outcome := _compare_antecedents(span, first_side, second_side):
                yield span, tally.LINKS, outcome
        if self.has_chains:
            chained_spans = first_side.chain_indexes.keys() | second_side.chain_indexes.keys()
            yield from ((span, tally.CHAINS, cells.UNVISITED) for span in unvisited & chained_spans)
            first_chains, second_chains = (
                set(map(frozenset, side.get_chains_without(unvisited))) for side in (first_side, second_side)
            )
            yield from (
                (span, tally.CHAINS, tally.OTHER_CHAIN)
                for span in frozenset().union(*first_chains ^ second_chains)
            )

    def compute_tally(self) -> Tally:
        used_names = {
            name
            for side in self.sides.values()
            for judgement in side.pronouns.values()
            for name in judgement.cells
        }
        attribute_labels: dict[str, str] = {}
        for document in self.documents:
            for attribute in document.scheme.rules.level.attributes:
                if (name := attribute.name.lower()) in used_names:
                    attribute_labels.setdefault(name, attribute.label)
        return Tally(
            annotators=tuple(self.sides),
            labels={
                name: dict(Counter(row for _, row in self.iter_cells(name))) for name in attribute_labels
            },
            attribute_labels=attribute_labels,
            function=self.function,
            marked=dict(
                Counter(tuple([judgement is not None for judgement in row]) for row in self.rows.values())
            ),
            pairs={pair: self._compute_pair_tally(*pair) for pair in combinations(self.sides, 2)},
        )

    @cached_property
    def _functions(self) -> list[tuple[str, Cells]]:
        """Each pronoun's form, with the cells of its function."""
        rows = self.iter_cells(self.function) if self.function else ()
        return [(self.tokens.get_form(span), row) for span, row in rows]

    def _compute_pair_tally(self, first: str, second: str) -> PairTally:
        first_side, second_side = self.sides[first], self.sides[second]
        outcomes = Counter((topic, outcome) for _, topic, outcome in self.iter_outcomes(first, second))
        first_column, second_column = map(list(self.sides).index, (first, second))
        functions = [
            (form, cells.get_values(pair))
            for form, row in self._functions
            if not cells.get_exclusion_reason(pair := (row[first_column], row[second_column]))
        ]
        return PairTally(
            dict(outcomes),
            compute_chain_sums(*_get_visited_chains(first_side, second_side)) if self.has_chains else {},
            dict(Counter(form for form, _ in functions)),
            dict(
                Counter(
                    form for form, (first_value, second_value) in functions if first_value != second_value
                )
            ),
        )


def _find_mentions(first_side: AnnotatorJudgements, second_side: AnnotatorJudgements) -> set[Span]:
    return first_side.mentions | second_side.mentions


def _find_unvisited(first_side: AnnotatorJudgements, second_side: AnnotatorJudgements) -> set[Span]:
    if first_side.is_whole and second_side.is_whole:
        return set()
    return first_side.find_unvisited(second_side.mentions) | second_side.find_unvisited(first_side.mentions)


def _get_visited_chains(
    first_side: AnnotatorJudgements, second_side: AnnotatorJudgements
) -> tuple[list[set[Span]], list[set[Span]]]:
    unvisited = _find_unvisited(first_side, second_side)
    return first_side.get_chains_without(unvisited), second_side.get_chains_without(unvisited)


def _compare_antecedents(
    span: Span, first_side: AnnotatorJudgements, second_side: AnnotatorJudgements
) -> str | None:
    """Return how the antecedents of the pronoun at `span` compare, or None if it refers on neither side."""
    first, second = first_side.pronouns.get(span), second_side.pronouns.get(span)
    if not (first and first.is_referring) and not (second and second.is_referring):
        return None
    if first is None or second is None:
        return cells.UNMARKED
    if not (first.is_visited and second.is_visited):
        return cells.UNVISITED
    if not (
        (first.is_referring or first.has_no_antecedent) and (second.is_referring or second.has_no_antecedent)
    ):
        return cells.INAPPLICABLE
    if (
        not first.antecedents
        and not second.antecedents
        and first.has_no_antecedent
        and second.has_no_antecedent
    ):
        return cells.NO_ANTECEDENT
    if not (first.antecedents or first.has_no_antecedent) or not (
        second.antecedents or second.has_no_antecedent
    ):
        return cells.UNLABELLED
    if first.antecedents == second.antecedents:
        return tally.EXACT
    pairs = [
        (first_span, second_span) for first_span in first.antecedents for second_span in second.antecedents
    ]
    if any(
        contains(first_span, second_span) or contains(second_span, first_span)
        for first_span, second_span in pairs
    ):
        return tally.PARTIAL
    for chain_indexes in (first_side.chain_indexes, second_side.chain_indexes):
        if any(
            first_span in chain_indexes and chain_indexes[first_span] == chain_indexes.get(second_span)
            for first_span, second_span in pairs
        ):
            return tally.SAME_ENTITY
    return tally.OTHER_ENTITY
