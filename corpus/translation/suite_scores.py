"""Summaries, paired tests and mismatch lists of systems' evaluations on a suite.

The structs' serialized names are those of `parcor mt suite score --json`.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from msgspec import Struct, field
from msgspec.structs import asdict

from corpus.formats.tables import CellValue
from corpus.significance import apply_holm_correction, compute_mcnemar_p_value, compute_wilson_interval
from corpus.translation.categories import CATEGORIES
from corpus.translation.display import TextRun, build_highlighted_display
from corpus.translation.matching import ItemEvaluation, build_wording, get_accepted_wordings


class MatchSummary(Struct, frozen=True):
    """`accuracy` and `interval` describe the matches, and are None if there are no pronouns."""

    pronoun_count: int = field(name="pronouns")
    match_count: int = field(name="matches")
    accuracy: float | None
    interval: tuple[float, float] | None
    # The matches, and the mismatches whose wording a judge has accepted.
    correct_count: int = field(name="right")


class SystemSummary(MatchSummary, frozen=True):
    categories: dict[str, MatchSummary]


class SystemPairTest(Struct, frozen=True):
    """McNemar's test on the matches of two systems."""

    systems: tuple[str, str]
    # The number of pronouns that only the first, and only the second, system matches.
    discordant_counts: tuple[int, int] = field(name="only")
    p_value: float = field(name="p")
    adjusted_p_value: float = field(name="adjusted")


def summarize_system(evaluations: Sequence[ItemEvaluation], language: str) -> SystemSummary:
    """Count matches in total and by category, excluding pronouns that were not in the system's source."""
    scored = [evaluation for evaluation in evaluations if evaluation.matches is not None]
    categories = {
        category: _summarize_matches(group, language)
        for category in CATEGORIES
        if (group := [evaluation for evaluation in scored if evaluation.item.category == category])
    }
    return SystemSummary(**asdict(_summarize_matches(scored, language)), categories=categories)


def compare_systems(evaluations_by_system: Mapping[str, Sequence[ItemEvaluation]]) -> list[SystemPairTest]:
    """Test every pair of systems, with Holm's correction for the number of pairs."""
    discordant_counts: dict[tuple[str, str], tuple[int, int]] = {}
    for first_system, second_system in combinations(evaluations_by_system, 2):
        pairs = zip(evaluations_by_system[first_system], evaluations_by_system[second_system], strict=True)
        pair_counts = Counter((first.matches, second.matches) for first, second in pairs)
        discordant_counts[first_system, second_system] = pair_counts[True, False], pair_counts[False, True]
    p_values = [compute_mcnemar_p_value(*counts) for counts in discordant_counts.values()]
    return [
        SystemPairTest(systems, counts, p_value, adjusted_p_value)
        for (systems, counts), p_value, adjusted_p_value in zip(
            discordant_counts.items(), p_values, apply_holm_correction(p_values), strict=True
        )
    ]


def build_mismatch_rows(
    evaluations_by_system: Mapping[str, Sequence[ItemEvaluation]], language: str
) -> list[list[CellValue]]:
    """Return a header and a row for each mismatch that needs a judge. Pronouns and heads are in brackets."""
    rows: list[list[CellValue]] = [["system", "text", "line", "category", "source", "reference", "output"]]
    for system, evaluations in evaluations_by_system.items():
        for evaluation in evaluations:
            if evaluation.matches is not False or _is_accepted(evaluation, language):
                continue
            text, item = evaluation.text, evaluation.item
            reference_rows = build_highlighted_display(text, item, text.reference, history=0).rows
            output_rows = build_highlighted_display(text, item, evaluation.translation, history=0).rows
            source = _format_sentences(row.source for row in output_rows)
            reference = _format_sentences(row.target for row in reference_rows)
            output = _format_sentences(row.target for row in output_rows)
            rows.append([system, text.name, item.pronoun[0] + 1, item.category, source, reference, output])
    return rows


def _summarize_matches(evaluations: Sequence[ItemEvaluation], language: str) -> MatchSummary:
    match_count = sum(bool(evaluation.matches) for evaluation in evaluations)
    return MatchSummary(
        pronoun_count=len(evaluations),
        match_count=match_count,
        accuracy=match_count / len(evaluations) if evaluations else None,
        interval=compute_wilson_interval(match_count, len(evaluations)) if evaluations else None,
        correct_count=sum(
            evaluation.matches or _is_accepted(evaluation, language) for evaluation in evaluations
        ),
    )


def _is_accepted(evaluation: ItemEvaluation, language: str) -> bool:
    accepted_wordings = get_accepted_wordings(evaluation.item, language)
    return build_wording(evaluation.item, evaluation.translation, language) in accepted_wordings


def _format_sentences(sentences: Iterable[list[TextRun]]) -> str:
    return " ".join("".join(f"[{run.text}]" if run.role else run.text for run in runs) for runs in sentences)
