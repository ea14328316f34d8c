"""Selecting the individual cases that a metric counts."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from msgspec import Struct

from corpus.agreement import cells, tally
from corpus.agreement.breakdown import iter_value_pairs
from corpus.agreement.cells import Cells
from corpus.agreement.comparison import AnnotationComparison
from corpus.agreement.tally import Tally
from corpus.errors import InputError
from corpus.span import Span

COUNTED, DISAGREE, WITH_GAPS = "counted", "disagree", "with_gaps"

_OUTCOME_GROUPS = {
    (tally.LINKS, COUNTED): {tally.EXACT, tally.PARTIAL, tally.SAME_ENTITY, tally.OTHER_ENTITY},
    (tally.LINKS, DISAGREE): {tally.SAME_ENTITY, tally.OTHER_ENTITY},
    **{
        (topic, DISAGREE): {tally.FIRST_ONLY, tally.SECOND_ONLY} for topic in (tally.PRONOUNS, tally.MENTIONS)
    },
}


class AgreementCase(NamedTuple):
    span: Span
    # The annotators that the metric compares in this case.
    annotators: tuple[str, ...]


class CaseSelector(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Identifies the cases of one metric: those of `attribute`, or else of the pairwise `topic`."""

    attribute: str = ""
    topic: str = ""
    # COUNTED, DISAGREE, WITH_GAPS, a reason for leaving out, or an outcome of the topic.
    outcome: str = COUNTED
    without_accepted: bool = False
    # With any of these, each pair of annotators is a separate case, as in the breakdowns.
    first: str = ""
    second: str = ""
    category: str = ""
    form: str = ""

    def __post_init__(self) -> None:
        if self.form and (self.first or self.second or self.category):
            raise InputError(f"the form {self.form!r} cannot be combined with a value or category")

    def count_cases(self, document_tally: Tally) -> int:
        """Return the number of cases, from the tally alone."""
        pairs = document_tally.pairs.values()
        if self.topic:
            return sum(
                case_count
                for pair in pairs
                for key, case_count in pair.outcomes.items()
                if self._matches_outcome(*key)
            )
        if self.form:
            pair_form_counts = (
                pair.disputed_forms if self.outcome == DISAGREE else pair.forms for pair in pairs
            )
            return (
                sum(form_counts.get(self.form, 0) for form_counts in pair_form_counts)
                if document_tally.function == self.attribute
                else 0
            )
        return sum(
            case_count * len(self._match_columns(row))
            for row, case_count in document_tally.labels.get(self.attribute, {}).items()
        )

    def find_cases(self, comparison: AnnotationComparison) -> list[AgreementCase]:
        """Return the cases in text order."""
        return sorted(self._iter_cases(comparison))

    def _iter_cases(self, comparison: AnnotationComparison) -> Iterator[AgreementCase]:
        names = list(comparison.sides)
        if self.topic:
            for pair in combinations(names, 2):
                outcomes = comparison.iter_outcomes(*pair)
                yield from (
                    AgreementCase(span, pair)
                    for span, topic, outcome in outcomes
                    if self._matches_outcome(topic, outcome)
                )
            return
        for span, row in comparison.iter_cells(self.attribute):
            if not self.form or comparison.tokens.get_form(span) == self.form:
                yield from (
                    AgreementCase(span, tuple(names[column] for column in columns))
                    for columns in self._match_columns(row)
                )

    def _matches_outcome(self, topic: str, outcome: str) -> bool:
        return topic == self.topic and outcome in _OUTCOME_GROUPS.get((topic, self.outcome), {self.outcome})

    def _match_columns(self, row: Cells) -> list[tuple[int, ...]]:
        """Return the annotators' column indexes for each case that `row` contributes."""
        if self.first or self.second or self.category or self.form:
            return [
                columns
                for columns, (first_value, second_value) in iter_value_pairs(row)
                if self.first in ("", first_value)
                and self.second in ("", second_value)
                and self.category in ("", first_value, second_value)
                and (self.outcome != DISAGREE or first_value != second_value)
            ]
        if self.outcome == WITH_GAPS:
            is_match = bool(cells.get_alpha_values(row))
        elif reason := cells.get_exclusion_reason(row, without_accepted=self.without_accepted):
            is_match = reason == self.outcome and cells.is_applicable(row)
        else:
            is_match = self.outcome == COUNTED or (
                self.outcome == DISAGREE and len(set(cells.get_values(row))) > 1
            )
        return [tuple(range(len(row)))] if is_match else []
