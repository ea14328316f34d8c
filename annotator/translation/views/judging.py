"""The judges' pages. Nothing here may name a system, a category or an annotator.

Only a lead sees other judges' votes.
"""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import capfirst

from annotator.accounts.access import get_authenticated_user
from annotator.projects.access import is_project_lead
from annotator.translation.access import get_judgeable_suite_or_404
from annotator.translation.models import Case, JudgingTask, Suite
from annotator.translation.selectors import verdicts
from annotator.translation.selectors.queues import (
    compute_case_revision,
    decode_display,
    get_queue,
    get_visible_judgements,
)
from annotator.translation.services.judgements import StaleJudgementError, save_judgement
from annotator.translation.services.suites import SuiteDeletedError
from corpus.errors import InputError
from corpus.translation import selection


def queue_page(request: HttpRequest, suite_id: int, task: str, key: str = "") -> HttpResponse:
    """Show the case with `key`, or else the next one. A POST saves the answer and redirects to the next."""
    judge = get_authenticated_user(request)
    suite = get_judgeable_suite_or_404(judge, suite_id, task)
    cases = Case.objects.filter(task=task, item__text__in=suite.get_active_texts())
    case = get_object_or_404(cases, key=key) if key else None
    status, problem = 200, ""
    if case and request.method == "POST":
        try:
            save_judgement(
                suite, case, judge, request.POST.getlist("answer"), revision=request.POST.get("revision", "")
            )
            return redirect("mt-queue", suite.pk, task)
        except SuiteDeletedError:
            raise Http404 from None
        except InputError as error:
            status = 409 if isinstance(error, StaleJudgementError) else 400
            problem = f"{capfirst(error.cause)}."
    judge_queue = get_queue(suite, JudgingTask(task), judge)
    if case is None and judge_queue.waiting:
        case = cases.get(key=judge_queue.waiting[0])
    done_keys = judge_queue.done
    index = done_keys.index(case.key) if case and case.key in done_keys else len(done_keys)
    is_lead = is_project_lead(judge, suite.project_id)
    judgements = get_visible_judgements(case, judge, is_lead=is_lead) if case else []
    answer = next((judgement for judgement in judgements if judgement.judge_id == judge.pk), None)
    labels = {option.name: option.label for option in verdicts.OPTIONS}
    shows_votes = is_lead and task == JudgingTask.JUDGING
    context = {
        "suite": suite,
        "task": JudgingTask(task),
        "queue": judge_queue,
        "case": case,
        "display": decode_display(case) if case else None,
        "answer": answer.answer.split() if answer else [],
        "earlier": done_keys[index - 1] if index else "",
        "later": done_keys[index + 1] if index + 1 < len(done_keys) else "",
        "problem": problem,
        "is_lead": is_lead,
        "votes": [(judgement, labels[judgement.answer]) for judgement in judgements] if shows_votes else [],
        "revision": compute_case_revision(judgements),
    }
    return render(
        request, "translation/queue.html", context | _get_option_context(suite, task), status=status
    )


def _get_option_context(suite: Suite, task: str) -> dict[str, Any]:
    if task == JudgingTask.JUDGING:
        return {"verdicts": verdicts.OPTIONS}
    is_german = suite.language == "de"
    return {
        "genders": selection.GENDERS,
        "grid": selection.GERMAN_GRID if is_german else None,
        "options": [*(selection.GERMAN if is_german else selection.FRENCH), selection.OTHER],
        "verdicts": selection.VERDICTS,
    }
