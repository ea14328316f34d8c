"""Saving judges' answers."""

from collections.abc import Sequence

from django.db import transaction

from annotator.accounts.models import User
from annotator.projects.access import is_project_lead
from annotator.translation.models import Case, JudgingTask, Suite
from annotator.translation.selectors import verdicts
from annotator.translation.selectors.queues import compute_case_revision, get_visible_judgements
from annotator.translation.services.suites import lock_suite
from corpus.errors import InputError, StaleVersionError
from corpus.translation.selection import validate_answer


class StaleJudgementError(StaleVersionError, InputError):
    def __init__(self) -> None:
        super().__init__(
            "nothing was saved: the answers to this case changed after you opened it; "
            "check them, and answer again"
        )


@transaction.atomic
def save_judgement(
    suite: Suite, case: Case, judge: User, answer: Sequence[str], *, revision: str = ""
) -> None:
    """Replace this judge's earlier answer. A lead's "correct" or "wrong" also decides the case.

    `revision` is the `compute_case_revision` of the judgements that the judge was shown.
    """
    if case.task == JudgingTask.SELECTION:
        answer = validate_answer(answer, suite.language)
    elif len(answer) != 1 or answer[0] not in [option.name for option in verdicts.OPTIONS]:
        raise InputError("choose one of the options")
    lock_suite(suite)
    if not Case.objects.filter(pk=case.pk, item__text__in=suite.get_active_texts()).exists():
        raise InputError("the text of this case has been deleted")
    is_lead = is_project_lead(judge, suite.project_id)
    is_decision = is_lead and case.task == JudgingTask.JUDGING and answer[0] != verdicts.UNSURE.name
    values = {"answer": " ".join(answer), "is_decision": is_decision}
    # An answer that is sent again, after its response was lost, is no conflict.
    if case.judgements.filter(judge=judge, **values).exists():
        return
    if revision and revision != compute_case_revision(get_visible_judgements(case, judge, is_lead=is_lead)):
        raise StaleJudgementError
    if is_decision:
        case.judgements.update(is_decision=False)
    case.judgements.update_or_create(judge=judge, defaults=values)
