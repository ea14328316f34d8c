"""The judges' answers in the pronoun selection task."""

from collections import Counter, defaultdict
from typing import NamedTuple

from annotator.translation.models import Judgement, JudgingTask, Suite
from annotator.translation.services.evaluation import get_or_create_outcomes
from corpus.translation.selection import SelectionResult, classify_answer


class SelectionAnswer(NamedTuple):
    system: str
    judge: str
    case: int
    forms: str
    answer: str
    result: SelectionResult


def get_answers_by_judge(suite: Suite) -> dict[str, dict[int, str]]:
    """Return the selection answers by judge's username and case id."""
    rows = Judgement.objects.filter(
        case__task=JudgingTask.SELECTION, case__item__text__in=suite.get_active_texts()
    )
    answers: dict[str, dict[int, str]] = defaultdict(dict)
    for judge, case, answer in rows.values_list("judge__username", "case", "answer"):
        answers[judge][case] = answer
    return dict(sorted(answers.items()))


def get_scored_answers(suite: Suite) -> list[SelectionAnswer]:
    gaps = get_or_create_outcomes(suite).exclude(gap=None).order_by("system__name", "item")
    answers = get_answers_by_judge(suite)
    return [
        SelectionAnswer(
            system,
            judge,
            case,
            forms,
            judge_answers[case],
            classify_answer(judge_answers[case].split(), forms.split(), suite.language),
        )
        for system, case, forms in gaps.values_list("system__name", "gap", "forms")
        for judge, judge_answers in answers.items()
        if case in judge_answers
    ]


def count_gaps_by_system(suite: Suite) -> Counter[str]:
    return Counter(get_or_create_outcomes(suite).exclude(gap=None).values_list("system__name", flat=True))
