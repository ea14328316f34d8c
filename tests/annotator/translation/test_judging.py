import pytest
from django.urls import reverse

from annotator.accounts.models import User
from annotator.translation.models import Case, Judgement, Outcome
from annotator.translation.presenters.selection import build_result_tables
from annotator.translation.selectors.comparison import ALL_CATEGORIES, SystemComparison
from annotator.translation.selectors.queues import get_queue
from annotator.translation.services.judgements import save_judgement
from tests.support import mt_fixtures
from tests.support.mt_systems import create_system

pytestmark = pytest.mark.slow


def judge_wording(suite, user, wording, answer):
    get_queue(suite, "judging", user)
    save_judgement(suite, Case.objects.filter(wording=wording).last(), user, [answer])


def test_identical_translations_are_judged_once(suite, first, second):
    assert len(get_queue(suite, "judging", first).waiting) == 3
    judge_wording(suite, first, "elle | bicyclette", "correct")
    judge_wording(suite, first, "elle", "unsure")
    assert [len(get_queue(suite, "judging", user).waiting) for user in (first, second)] == [1, 2]
    comparison = SystemComparison(suite)
    assert [comparison.get_proportion("Beta", ALL_CATEGORIES, judged=judged) for judged in (False, True)] == [
        (1, 4, 0),
        (2, 4, 2),
    ]


def test_an_accepted_translation_is_remembered_and_a_rejected_one_is_not(source, suite, first):
    judge_wording(suite, first, "elle | bicyclette", "correct")
    judge_wording(suite, first, "elle", "wrong")
    source.systems.all().delete()
    later = [
        mt_fixtures.OTHER_WORDS[0],
        "Elle:0 est toute rouge .",
        "Elle:0 tombe .",
        *mt_fixtures.REFERENCE[3:],
    ]
    create_system(source, "Later", later)
    assert SystemComparison(suite).get_proportion("Later", ALL_CATEGORIES, judged=True) == (3, 4, 1)
    judge_wording(suite, first, "elle | bicyclette", "wrong")
    assert SystemComparison(suite).get_proportion("Later", ALL_CATEGORIES, judged=True) == (2, 4, 1)


def test_a_tie_waits_for_another_judge(suite, lead, first, second):
    judge_wording(suite, first, "elle", "correct")
    judge_wording(suite, second, "elle", "wrong")
    assert Case.objects.get(wording="elle").key in get_queue(suite, "judging", lead).waiting


@pytest.mark.parametrize("task", ["judging", "selection"])
def test_a_judge_sees_only_an_open_queue_and_no_names(client_of, suite, first, task):
    client, url = client_of(first), reverse("mt-queue", args=[suite.pk, task])
    assert url in client.get("/").text
    page = client.get(url).text
    assert 'class="pronoun"' in page
    assert not any(word in page for word in ("Alpha", "Beta", "pleonastic", "intra"))
    for name in ("mt-suite", "mt-comparison", "mt-sentences", "mt-selection", "mt-answers", "mt-suite-file"):
        assert client.get(reverse(name, args=[suite.pk])).status_code == 404
    assert client.get(reverse("mt", args=[suite.project_id])).status_code == 404
    assert client.post(reverse("mt-open", args=[suite.pk, task])).status_code == 404
    assert client_of(User.objects.create_user("stranger")).get(url).status_code == 404
    client_of(User.objects.create_superuser("admin")).post(reverse("mt-open", args=[suite.pk, task]))
    assert client.get(url).status_code == 404
    assert url not in client.get("/").text


def test_an_answer_is_checked_and_replaces_the_last(client_of, suite, first):
    url = reverse("mt-case", args=[suite.pk, "selection", get_queue(suite, "selection", first).waiting[0]])
    for answer, status in (
        (["il", "bad"], 400),
        ([], 400),
        (["er"], 400),
        (["il"], 302),
        (["on", "ce"], 302),
    ):
        assert client_of(first).post(url, {"answer": answer}).status_code == status
    assert Judgement.objects.get().answer == "ce on"


def test_the_selection_task_scores_systems_and_judges(client_of, suite, lead, first, second):
    # Three pronouns in each system. The masks make the first two the same; the third has another history.
    assert len(get_queue(suite, "selection", first).waiting) == 4
    correct_answers = {"it-inter-subject": "elle", "it-pleonastic": "il", "they-intra": "elles"}
    for outcome in Outcome.objects.exclude(gap=None):
        category = outcome.item.category
        save_judgement(suite, outcome.gap, first, [correct_answers[category]])
        save_judgement(
            suite,
            outcome.gap,
            second,
            ["other" if category == "it-pleonastic" else correct_answers[category]],
        )
    tables = build_result_tables(suite)
    assert [[cell.value for cell in row] for row in tables["accuracy"].rows] == [
        ["Alpha", "first", 3, 1, 1],
        ["Alpha", "second", 3, 2 / 3, 1],
        ["Beta", "first", 3, 1 / 3, 1 / 3],
        ["Beta", "second", 3, 1 / 3, 1 / 2],
    ]
    # Observed 3/4, and by chance 1/16 + 4/16.
    assert [cell.value for cell in tables["kappa"].rows[0][1:5]] == [4, 1, 0.75, pytest.approx(7 / 11)]
    assert "The system wrote: ils" in client_of(lead).get(tables["accuracy"].rows[2][2].url).text
