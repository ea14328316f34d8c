"""The systems' verdicts on a suite, by category."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from annotator.translation.models import Suite
from annotator.translation.selectors.basis import describe_suite
from annotator.translation.selectors.verdicts import SuiteVerdicts, Verdict
from annotator.translation.services.evaluation import get_or_create_outcomes
from corpus.significance import compute_wilson_interval
from corpus.translation.categories import CATEGORIES

ALL_CATEGORIES = ""
CATEGORY_LABELS = {name: category.label for name, category in CATEGORIES.items()} | {ALL_CATEGORIES: "All"}


class ItemVerdict(NamedTuple):
    system: str
    item: int
    category: str
    case: int
    verdict: Verdict
    is_tied: bool
    # As `Verdicts.describe_votes` returns it.
    votes: str

    def is_correct(self, *, judged: bool) -> bool:
        return self.verdict.is_correct if judged else self.verdict == Verdict.MATCH


class CorrectProportion(NamedTuple):
    correct_count: int
    total: int
    pending_count: int

    @property
    def fraction(self) -> float:
        return self.correct_count / self.total

    @property
    def interval(self) -> tuple[float, float]:
        return compute_wilson_interval(self.correct_count, self.total)


def get_item_verdicts(suite: Suite) -> list[ItemVerdict]:
    """Return each system's verdict on each item, excluding items that were not in the system's source."""
    outcomes, verdicts = get_or_create_outcomes(suite).exclude(case=None), SuiteVerdicts(suite)
    fields = ("system__name", "item", "item__category", "case", "case__wording", "matches")
    return [
        ItemVerdict(
            system,
            item,
            category,
            case,
            verdicts.get_verdict(case, item, wording, matches),
            not matches and case in verdicts.tied_cases,
            verdicts.describe_votes(case),
        )
        for system, item, category, case, wording, matches in outcomes.order_by("item").values_list(*fields)
    ]


@dataclass
class SystemComparison:
    """The verdicts by system name and category. The category `ALL_CATEGORIES` holds every item."""

    suite: Suite

    def __post_init__(self) -> None:
        self.cells: dict[tuple[str, str], list[ItemVerdict]] = {}
        for outcome in get_item_verdicts(self.suite):
            for category in (outcome.category, ALL_CATEGORIES):
                self.cells.setdefault((outcome.system, category), []).append(outcome)
        self.systems = sorted({system for system, _ in self.cells})
        self.item_counts = Counter(self.suite.get_active_items().values_list("category", flat=True))
        self.item_counts[ALL_CATEGORIES] = self.item_counts.total()
        self.categories = [name for name in CATEGORY_LABELS if self.item_counts[name]]

    def get_proportion(self, system: str, category: str, *, judged: bool) -> CorrectProportion:
        rows = self.cells.get((system, category), [])
        waiting = sum(outcome.verdict == Verdict.WAITING for outcome in rows) if judged else 0
        return CorrectProportion(
            sum(outcome.is_correct(judged=judged) for outcome in rows), len(rows), waiting
        )

    def describe_basis(self, category: str = ALL_CATEGORIES, *, judged: bool) -> str:
        """Describe the suite, and each system whose denominator or verdicts in `category` are incomplete."""
        sentences = [describe_suite(self.suite)]
        for system in self.systems:
            _, total, waiting = self.get_proportion(system, category, judged=judged)
            if total < self.item_counts[category]:
                sentences.append(
                    f"{system} is scored on {total:,} of {self.item_counts[category]:,} pronouns, "
                    "and has no translation of the others."
                )
            if waiting:
                sentences.append(f"{system} has {waiting:,} to judge.")
        return " ".join(sentences)

    def get_correctness(self, system: str, category: str, *, judged: bool) -> dict[int, bool]:
        """Return whether `system` is correct, by item id, for the items that have a verdict."""
        return {
            outcome.item: outcome.is_correct(judged=judged)
            for outcome in self.cells.get((system, category), [])
            if not (judged and outcome.verdict == Verdict.WAITING)
        }
