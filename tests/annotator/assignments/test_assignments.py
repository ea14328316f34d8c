from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone
from msgspec.structs import replace

from annotator.annotations.models import Annotation
from annotator.annotations.services.edits import revise_annotation
from annotator.annotations.services.lifecycle import set_finished
from annotator.annotations.services.store import add_document, get_or_create_annotation
from annotator.assignments.models import Assignment
from annotator.assignments.selectors import get_document_progress, get_open_questions, summarize_progress
from annotator.assignments.services.assigning import reopen_annotation
from annotator.assignments.services.distribution import distribute_documents
from annotator.exchange.importing import import_document
from annotator.review.services.gold import set_training, start_gold
from tests.support.builders import build_document, build_pronoun, build_story, build_tokens

pytestmark = pytest.mark.slow


def save_state(document, user, state):
    annotation = get_or_create_annotation(document, user)
    revise_annotation(annotation=annotation, author=user, new_states=lambda _: {state.key: state})
    return annotation


def post_assignment(client, document, user, rank="primary"):
    values = {"documents": [document.pk], "member": user.memberships.get().pk, "rank": rank}
    return client.post(f"/projects/{document.text.project_id}/assignments/", values, follow=True)


def test_a_document_goes_from_assigned_to_adjudicated_and_can_be_reopened(
    project, document, lead, first, client_of
):
    def get_status():
        return get_document_progress(project)[0].status

    assert get_status() == "unassigned"
    post_assignment(client_of(lead), document, first)
    get_or_create_annotation(document, first)
    assert get_status() == "assigned"
    annotation = save_state(document, first, build_pronoun(3, 5, type="event"))
    assert get_status() == "in progress"
    set_finished(annotation, finished=True)
    assert get_status() == "finished"
    client_of(lead).post(f"/annotations/{annotation.pk}/reopen/", {"comment": "Two are <b>left"})
    assert get_status() == "in progress"
    assert "lead: Two are &lt;b&gt;left" in client_of(first).get("/").text
    set_finished(annotation, finished=True)
    set_finished(start_gold(document, [annotation]), finished=True)
    assert get_status() == "adjudicated"
    assert "adjudicated" in client_of(first).get("/").text


def test_once_there_are_assignments_annotators_reach_only_theirs(document, lead, first, second, client_of):
    assert "story (EN)" in client_of(second).get("/").text
    post_assignment(client_of(lead), document, first)
    assert "story (EN)" not in client_of(second).get("/").text
    assert [client_of(user).get(document.get_absolute_url()).status_code for user in (first, second)] == [
        200,
        404,
    ]


def test_a_document_has_one_primary_annotator_who_has_its_language(
    project, document, lead, first, second, client_of
):
    client = client_of(lead)
    save_state(document, first, build_pronoun(3, 5, type="event"))
    annotation = save_state(document, second, build_pronoun(3, 5, type="event"))
    assert Annotation.objects.preferred().get().annotator == first
    post_assignment(client, document, first)
    post_assignment(client, document, second)
    assert [(assignment.user, assignment.is_primary) for assignment in document.assignments.all()] == [
        (first, False),
        (second, True),
    ]
    assert Annotation.objects.preferred().get() == annotation
    assert start_gold(document, [annotation]) == Annotation.objects.preferred().get()
    lead.memberships.update(languages=["de"])
    assert "English is not among the languages of lead" in post_assignment(client, document, lead).text


def test_merged_gold_stands_for_a_document_only_once_it_is_finished(project, document, first, second):
    annotation = save_state(document, first, build_pronoun(3, 5, type="event"))
    gold = start_gold(
        document, [annotation, save_state(document, second, build_pronoun(3, 5, type="pleonastic"))]
    )
    assert Annotation.objects.preferred().get() == annotation
    set_finished(gold, finished=True)
    assert Annotation.objects.preferred().get() == gold


def test_practice_opens_only_the_languages_that_have_gold(project, document, lead, first, second, client_of):
    french = add_document(project, build_story(language="fr"))
    post_assignment(client_of(lead), document, first)
    start_gold(document, [save_state(document, first, build_pronoun(3, 5, type="event"))])
    set_training(document.text, training=True)
    trainee = client_of(second)
    home = trainee.get("/").text
    assert ("story (EN)" in home, "story (FR)" in home) == (True, False)
    assert trainee.get(french.get_absolute_url()).status_code == 404


def test_distribution_balances_tokens_within_languages(project, lead, first, second):
    for number, size in enumerate([10, 20, 30, 40, 50, 60, 70, 80]):
        add_document(project, build_document(build_tokens("word " * size), name=f"text {number}"))
    add_document(project, build_story(language="fr"))
    project.memberships.update(languages=["en"])
    members = list(project.members().exclude(user=lead))
    assert distribute_documents(project=project, members=members, percent_twice=0) == (
        8,
        ["None of these people annotates French. Nobody has: story."],
    )
    load = Counter()
    for assignment in Assignment.objects.all():
        load[assignment.user] += assignment.document.token_count
    assert load == {first: 180, second: 180}
    assert distribute_documents(project=project, members=members, percent_twice=25)[0] == 2
    assert distribute_documents(project=project, members=members, percent_twice=25)[0] == 0
    assert Counter(len(row.work) for row in get_document_progress(project) if row.language == "en") == {
        1: 6,
        2: 2,
    }


def test_distribution_leaves_begun_work_with_its_annotator(project, document, first, second):
    save_state(document, second, build_pronoun(3, 5, type="event"))
    distribute_documents(project=project, members=list(project.members()), percent_twice=100)
    assert {assignment.user: assignment.is_primary for assignment in document.assignments.all()} == {
        second: True,
        first: False,
    }


def test_the_rate_leaves_pauses_out(project, document, first):
    add_document(project, build_story(name="waiting"))
    for (number, token_index), minutes_before in zip([(3, 5), (4, 8), (5, 12)], [0, 4, 60], strict=True):
        Annotation.objects.exclude(edited_at=None).update(
            edited_at=timezone.now() - timedelta(minutes=minutes_before)
        )
        save_state(document, first, build_pronoun(number, token_index, type="event"))
    total = summarize_progress(get_document_progress(project)).total
    # One pronoun in four timed minutes, and three still waiting.
    assert (total.pronouns_per_hour, total.hours_left) == pytest.approx((15, 0.2), rel=0.02)


def test_unsure_markables_are_open_questions_until_gold_is_finished(
    project, document, lead, first, client_of
):
    save_state(document, first, replace(build_pronoun(3, 5), unsure=True, comment="Who?"))
    save_state(document, first, build_pronoun(4, 8, type="Not sure. HELP!"))
    annotation = save_state(document, first, replace(build_pronoun(5, 12), comment='"unsure":true'))
    assert sorted(row.markable_id for row in get_open_questions(project)) == ["markable_3", "markable_4"]
    assert "Who?" in client_of(lead).get(f"/projects/{project.pk}/questions/").text
    set_finished(start_gold(document, [annotation]), finished=True)
    assert not get_open_questions(project).exists()


@pytest.mark.parametrize("path", ["/", "/projects/{}/", "/projects/{}/assignments/"])
def test_lists_page_sort_and_filter_in_a_fixed_number_of_queries(
    project, lead, client_of, django_assert_max_num_queries, path
):
    for number in range(52):
        get_or_create_annotation(add_document(project, build_story(name=f"talk-{number:02}")), lead)
    client, path = client_of(lead), path.format(project.pk)
    with django_assert_max_num_queries(12):
        page = client.get(path, {"sort": "-name"}).text
    assert page.index("talk-51") < page.index("talk-02")
    assert "talk-01" not in page
    assert "talk-01" in client.get(path, {"sort": "-name", "page": 2}).text
    assert "talk-08" not in (filtered_page := client.get(path, {"name": "K-07"}).text)
    assert "talk-07" in filtered_page


def test_imported_work_counts_as_finished_until_it_is_edited_or_reopened(
    project, lead, first, second, client_of
):
    names = ("imported", "edited", "taken back", "given back")
    _, edited, self_reopened, lead_reopened = (
        import_document(project, build_story(name=name), "first")[0] for name in names
    )
    save_state(edited, first, build_pronoun(3, 5, type="event"))
    for document in (self_reopened, lead_reopened):
        set_finished(get_or_create_annotation(document, first), finished=True)
    set_finished(get_or_create_annotation(self_reopened, first), finished=False)
    reopen_annotation(get_or_create_annotation(lead_reopened, first), lead=lead, comment="Look again")
    get_or_create_annotation(edited, second)

    client = client_of(lead)
    assert [row.name for row in get_document_progress(project) if row.status == "finished"] == ["imported"]
    assert client.post(f"/api/projects/{project.pk}/finish-imported/").json() == {"annotations": 1}
    assert [row.name for row in get_document_progress(project) if row.status == "finished"] == ["imported"]
    assert client.post(f"/api/projects/{project.pk}/finish-imported/").json() == {"annotations": 0}


def test_any_name_can_be_shown_on_the_projects_page(project, lead, client_of):
    import_document(project, build_story(), "items")
    assert '?person=items#texts">items<' in client_of(lead).get(project.get_absolute_url()).text
