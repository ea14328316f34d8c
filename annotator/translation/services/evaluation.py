"""Evaluating systems on a frozen suite. Both are immutable, so each outcome is computed once."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress

from django.core.exceptions import ObjectDoesNotExist
from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, QuerySet
from msgspec.structs import replace

from annotator.site.document_cache import CacheMiss
from annotator.translation.models import Case, Item, JudgingTask, Outcome, Suite, SuiteText, System
from annotator.translation.selectors.suites import decode_item, decode_text
from annotator.translation.selectors.systems import load_output
from annotator.translation.services.suites import SuiteDeletedError, encode_json, lock_suite
from corpus.progress import Progress, ignore_progress
from corpus.translation import display, matching
from corpus.translation.rebase import rebase_output
from corpus.translation.selection import has_selection_task

EVALUATION_TASK_NAME = "translation.evaluate_suite"


def get_suite_systems(suite: Suite) -> QuerySet[System]:
    documents = suite.get_active_texts().values("document")
    return System.objects.filter(document__in=documents, language=suite.language)


def get_outcome_cache_miss(suite: Suite) -> CacheMiss:
    """Return how many systems `get_or_create_outcomes` would have to evaluate, and the job that does it."""
    system_count = _get_pending_systems(suite).count()
    arguments = {"suite_id": suite.pk}
    return CacheMiss(
        system_count, EVALUATION_TASK_NAME, "Evaluating the systems", suite.project_id, arguments
    )


def get_or_create_outcomes(suite: Suite, progress: Progress = ignore_progress) -> QuerySet[Outcome]:
    """Return the outcomes of every system on `suite`, computing and storing the missing ones."""
    pending_systems = list(_get_pending_systems(suite))
    for index, system in enumerate(pending_systems):
        progress(index / len(pending_systems), f"Evaluating {system}")
        # The system or the suite may be deleted concurrently.
        with suppress(ObjectDoesNotExist, IntegrityError, SuiteDeletedError):
            text = suite.texts.get(document=system.document_id)
            _store_outcomes(suite, text, list(_compute_outcomes(suite, text, system)))
    return Outcome.objects.filter(item__text__in=suite.get_active_texts())


def _get_pending_systems(suite: Suite) -> QuerySet[System]:
    stored_outcomes = Outcome.objects.filter(system=OuterRef("pk"), item__text__suite=suite)
    return get_suite_systems(suite).exclude(Exists(stored_outcomes))


@transaction.atomic
def _store_outcomes(suite: Suite, text: SuiteText, outcomes: list[Outcome]) -> None:
    """Insert `outcomes` and their cases, ignoring those that a concurrent request has inserted."""
    lock_suite(suite)
    cases = [case for outcome in outcomes for case in (outcome.case, outcome.gap) if case]
    # A case that an earlier version stored keeps its judgements, and gets the current wording.
    Case.objects.bulk_create(
        cases, batch_size=500, update_conflicts=True, unique_fields=["key"], update_fields=["wording"]
    )
    case_ids = dict(Case.objects.filter(item__text=text).values_list("key", "pk"))
    for case in cases:
        case.pk = case_ids[case.key]
    Outcome.objects.bulk_create(outcomes, batch_size=500, ignore_conflicts=True)


def _compute_outcomes(suite: Suite, row: SuiteText, system: System) -> Iterator[Outcome]:
    rows, language = list(row.items.all()), suite.language
    text = replace(decode_text(row), items=[decode_item(stored_item) for stored_item in rows])
    output = rebase_output(load_output(system), text.source)
    if output is None:
        yield from (Outcome(system=system, item=stored_item) for stored_item in rows)
        return
    for stored_item, (_, item, translation, matches) in zip(
        rows, matching.evaluate_text(text, output, language), strict=True
    ):
        outcome = Outcome(system=system, item=stored_item, matches=bool(matches))
        if matches is not None:
            outcome.forms = " ".join(matching.get_pronoun_forms(translation, item, language))
            case_display = display.build_highlighted_display(text, item, translation)
            # Context sentences are excluded from the key, since they are not judged.
            outcome.case = _build_case(
                stored_item,
                JudgingTask.JUDGING,
                case_display,
                [display_row for display_row in case_display.rows if display_row.is_highlighted],
            )
            outcome.case.wording = matching.build_wording(item, translation, language)
            if has_selection_task(language) and text.get_word(item.pronoun).lower() != "you":
                case_display = display.build_masked_display(text, item, translation, language)
                outcome.gap = _build_case(stored_item, JudgingTask.SELECTION, case_display, case_display.rows)
        yield outcome


def _build_case(
    item: Item, task: JudgingTask, case_display: display.ItemDisplay, judged_rows: list[display.DisplayRow]
) -> Case:
    key = hashlib.sha256(encode_json([item.pk, task.value, judged_rows]).encode()).hexdigest()[:32]
    return Case(item=item, task=task, key=key, display=encode_json(case_display))
