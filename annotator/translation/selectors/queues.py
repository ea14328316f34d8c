"""The queue of cases that a judge works through."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from annotator.accounts.models import User
from annotator.projects.access import is_project_lead
from annotator.site.revisions import compute_revision
from annotator.translation.models import Case, Judgement, JudgingTask, Suite
from annotator.translation.selectors import verdicts
from annotator.translation.services.evaluation import get_or_create_outcomes
from corpus.translation.display import ItemDisplay


class CaseQueue(NamedTuple):
    """Keys of cases."""

    # In the order in which this judge first answered them.
    done: list[str]
    waiting: list[str]

    @property
    def size(self) -> int:
        return len(self.done) + len(self.waiting)


def get_queue(suite: Suite, task: JudgingTask, judge: User) -> CaseQueue:
    """Return the judge's queue. A mismatch needs one judge; every judge gets every gap, for agreement."""
    outcomes = get_or_create_outcomes(suite)
    judgements = Judgement.objects.filter(
        judge=judge, case__task=task, case__item__text__in=suite.get_active_texts()
    )
    done = list(judgements.values_list("case__key", flat=True))
    if task == JudgingTask.SELECTION:
        keys = set(outcomes.exclude(gap=None).values_list("gap__key", flat=True))
        return CaseQueue(done, sorted(keys.difference(done)))
    suite_verdicts = verdicts.SuiteVerdicts(suite)
    rows = outcomes.filter(matches=False).exclude(case=None)
    waiting = {
        key: case
        for key, case, item, wording in rows.values_list("case__key", "case", "item", "case__wording")
        if suite_verdicts.get_verdict(case, item, wording, matches=False) == verdicts.Verdict.WAITING
    }
    if suite_verdicts.tied_cases and is_project_lead(judge, suite.project_id):
        # A lead who voted before becoming one, or in an earlier version, still has to decide the tie.
        votes = judgements.filter(case__in=suite_verdicts.tied_cases).exclude(answer=verdicts.UNSURE.name)
        undecided = waiting.keys() & set(votes.values_list("case__key", flat=True))
        done = [key for key in done if key not in undecided]
    # Each judge starts at a different key, so that concurrent judges rarely get the same case.
    start = f"{judge.pk * 0x9E37 % 0x10000:04x}"
    return CaseQueue(done, sorted(waiting.keys() - set(done), key=lambda key: (key < start, key)))


def decode_display(case: Case) -> ItemDisplay:
    return msgspec.json.decode(case.display, type=ItemDisplay)


def get_visible_judgements(case: Case, judge: User, *, is_lead: bool) -> list[Judgement]:
    """A lead sees all votes in the judging task. Selection answers stay independent, for their kappa."""
    judgements = case.judgements.select_related("judge")
    return list(
        judgements if is_lead and case.task == JudgingTask.JUDGING else judgements.filter(judge=judge)
    )


def compute_case_revision(judgements: Sequence[Judgement]) -> str:
    answers = [(judgement.judge_id, judgement.answer, judgement.is_decision) for judgement in judgements]
    return compute_revision({"answers": answers})
