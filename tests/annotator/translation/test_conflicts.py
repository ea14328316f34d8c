"""Leads' decisions, outdated forms, and requests that wait for each other."""

import pytest
from django.urls import reverse

from annotator.translation.models import Case, Item, ItemStatus, Judgement, Outcome, Suite
from annotator.translation.selectors.comparison import ALL_CATEGORIES, SystemComparison
from annotator.translation.selectors.queues import compute_case_revision, get_queue
from annotator.translation.services import suites
from annotator.translation.services.evaluation import get_or_create_outcomes
from annotator.translation.services.judgements import StaleJudgementError, save_judgement
from corpus.errors import InputError
from corpus.translation.categories import QUOTAS
from tests.support.html_forms import open_form
from tests.support.mt_systems import create_draft_suite
from tests.support.races import run_against_lock

pytestmark = pytest.mark.slow


@pytest.fixture
def case(suite):
    """Beta's "Elle pleut"."""
    get_or_create_outcomes(suite)
    return Case.objects.get(wording="elle")


def get_case_url(suite, case):
    return reverse("mt-case", args=[suite.pk, "judging", case.key])


def count_correct(suite):
    return SystemComparison(suite).get_proportion("Beta", ALL_CATEGORIES, judged=True).correct_count


def test_a_lead_sees_the_votes_and_decides(client_of, suite, case, lead, first, second):
    for judge in (first, second):
        save_judgement(suite, case, judge, ["wrong"])
    url = get_case_url(suite, case)
    assert "first: Wrong" in client_of(lead).get(url).text
    assert "first: Wrong" not in client_of(second).get(url).text
    open_form(client_of(lead), url, "y Correct").submit(client_of(lead))
    assert count_correct(suite) == 2
    sentences = client_of(lead).get(reverse("mt-sentences", args=[suite.pk]), {"system": "Beta"})
    assert "1 correct, 2 wrong; decided by a lead" in sentences.text
    save_judgement(suite, case, lead, ["unsure"])
    assert count_correct(suite) == 1


def test_a_stored_tie_with_a_leads_vote_is_listed_and_can_be_decided(client_of, suite, case, lead, first):
    case.judgements.create(judge=first, answer="wrong")
    case.judgements.create(judge=lead, answer="correct")
    assert "1 is tied" in client_of(lead).get(suite.get_absolute_url()).text
    assert (
        get_case_url(suite, case)
        in client_of(lead).get(reverse("mt-sentences", args=[suite.pk]) + "?ties").text
    )
    assert case.key in get_queue(suite, "judging", lead).waiting
    save_judgement(suite, case, lead, ["correct"])
    assert case.key not in get_queue(suite, "judging", lead).waiting
    assert count_correct(suite) == 2


def test_the_latest_decision_stands(suite, case, project, lead, first):
    project.memberships.filter(user=first).update(role="lead")
    for judge, answer, expected in ((lead, "correct", 2), (first, "wrong", 1), (lead, "correct", 2)):
        save_judgement(suite, case, judge, [answer])
        assert count_correct(suite) == expected


def test_an_answer_is_saved_against_the_answers_that_were_shown(client_of, suite, case, first, second):
    client, url = client_of(first), get_case_url(suite, case)
    correct, wrong, resent = (
        open_form(client, url, label) for label in ("y Correct", "n Wrong", "y Correct")
    )
    save_judgement(suite, case, second, ["unsure"])
    assert [form.submit(client).status_code for form in (correct, wrong, resent)] == [302, 409, 302]
    assert case.judgements.get(judge=first).answer == "correct"


def test_outdated_review_forms_change_nothing(client_of, lead, source):
    suite, client = create_draft_suite(source), client_of(lead)
    save, draw, freeze = (
        open_form(client, suite.get_absolute_url(), label) for label in ("Save", "Sample again", "Freeze")
    )
    item = suite.get_active_items()[0]
    suites.correct_item(suite, item, category="group", heads=[(0, 3)])
    suites.resample_suite(suite, quotas=QUOTAS, seed=7)
    assert "this pronoun was changed" in client.get(save.submit(client).url).text
    assert "Seed: “7”" in draw.submit(client).text
    assert "its sample was changed" in client.get(freeze.submit(client).url).text
    suite.refresh_from_db()
    assert (suite.seed, suite.is_frozen, suite.get_active_items()[0].category) == (7, False, "group")
    for label in ("Save", "Sample again", "Freeze"):
        assert open_form(client, suite.get_absolute_url(), label).submit(client).status_code == 302
    assert Suite.objects.get().is_frozen


def test_restoring_a_pronoun_twice_keeps_it_drawn(source):
    suite = create_draft_suite(source)
    item = suite.get_active_items()[0]
    suites.resample_suite(suite, quotas=QUOTAS, seed=1)
    for rejected in (True, False, False):
        suites.set_rejected(suite, item, rejected=rejected)
    assert Item.objects.get(pk=item.pk).standing == ItemStatus.DRAWN


@pytest.mark.django_db(transaction=True)
class TestRaces:
    def test_deleting_waits_for_a_judgement(self, suite, case, first):
        copy = Suite.objects.get()
        run_against_lock(
            lambda: save_judgement(suite, case, first, ["wrong"]), lambda: suites.delete_suite(copy)
        )
        assert not Suite.objects.exists()
        assert not Judgement.objects.exists()

    def test_deleting_waits_for_freezing_and_evaluation(self, suite, source):
        draft = create_draft_suite(source, name="Draft")
        copy = Suite.objects.get(pk=draft.pk)
        run_against_lock(
            lambda: (suites.freeze_suite(draft), get_or_create_outcomes(draft)),
            lambda: suites.delete_suite(copy),
        )
        assert Suite.objects.get() == suite
        assert not Outcome.objects.exists()

    def test_a_judgement_that_waits_for_a_deletion_is_refused(self, suite, case, first):
        copy = Suite.objects.get()
        with pytest.raises(suites.SuiteDeletedError):
            run_against_lock(
                lambda: suites.delete_suite(suite), lambda: save_judgement(copy, case, first, ["wrong"])
            )

    def test_an_evaluation_that_waits_for_a_deletion_stores_nothing(self, suite):
        copy = Suite.objects.get()
        run_against_lock(lambda: suites.delete_suite(suite), lambda: list(get_or_create_outcomes(copy)))
        assert not Case.objects.exists()

    def test_a_decision_that_waits_for_a_vote_is_refused(self, suite, case, lead, first):
        revision = compute_case_revision([])
        with pytest.raises(StaleJudgementError):
            run_against_lock(
                lambda: save_judgement(suite, case, first, ["wrong"]),
                lambda: save_judgement(suite, case, lead, ["correct"], revision=revision),
            )

    def test_a_rejection_that_waits_for_freezing_is_refused(self, source):
        suite = create_draft_suite(source)
        copy, item = Suite.objects.get(), suite.get_active_items()[0]
        with pytest.raises(InputError, match="the suite is frozen"):
            run_against_lock(
                lambda: suites.freeze_suite(suite), lambda: suites.set_rejected(copy, item, rejected=True)
            )
        assert set(Item.objects.values_list("standing", flat=True)) == {ItemStatus.DRAWN}

    def test_freezing_counts_a_rejection_that_it_waited_for(self, source):
        suite = create_draft_suite(source)
        copy, item = Suite.objects.get(), suite.get_active_items()[0]
        run_against_lock(
            lambda: suites.set_rejected(suite, item, rejected=True), lambda: suites.freeze_suite(copy)
        )
        assert (Suite.objects.get().frozen_size, Item.objects.count()) == (3, 3)
