"""Progress and assignment when work is undone, set aside, or its annotator leaves."""

import pytest
from msgspec.structs import replace

from annotator.annotations.models import Annotation
from annotator.annotations.services.edits import revise_annotation
from annotator.annotations.services.lifecycle import set_finished
from annotator.annotations.services.store import add_document, get_or_create_annotation
from annotator.assignments.models import Assignment
from annotator.assignments.selectors import get_document_progress, get_open_questions, summarize_progress
from annotator.assignments.services.assigning import assign_documents, reopen_annotation, update_set_aside
from annotator.assignments.services.distribution import distribute_documents
from annotator.exchange.importing import import_document
from annotator.people.services.members import remove_member
from corpus.errors import InputError
from tests.support.builders import build_pronoun, build_story
from tests.support.renaming import rename_document, rename_values

LABELLED, UNLABELLED = build_pronoun(3, 5, type="event"), build_pronoun(3, 5)


def save_state(document, user, state):
    annotation = get_or_create_annotation(document, user)
    revise_annotation(annotation=annotation, author=user, new_states=lambda _: {state.key: state})
    return annotation


def assign_to(document, user, *, primary=True):
    assign_documents(
        project=document.text.project, documents=[document], member=user.memberships.get(), primary=primary
    )


def distribute(project, *users, percent_twice=0):
    members = list(project.members().filter(user__in=users))
    return distribute_documents(project=project, members=members, percent_twice=percent_twice)


def get_preferred_names():
    return [str(annotation) for annotation in Annotation.objects.preferred()]


def test_the_secondary_takes_over_from_a_removed_primary(project, document, lead, first, second):
    assign_to(document, first)
    assign_to(document, second, primary=False)
    save_state(document, first, LABELLED)
    set_finished(save_state(document, second, LABELLED), finished=True)
    assert get_preferred_names() == ["first"]

    remove_member(first.memberships.get())
    assert get_preferred_names() == ["second"]
    [row] = get_document_progress(project)
    assert (row.status, [work.name for work in row.left_out]) == ("finished", ["first"])
    assert distribute(project, second) == (1, [])
    assert Assignment.objects.get(is_primary=True).user == second


def test_a_document_with_nobody_is_named_and_assigned(project, document, lead, first, second, client_of):
    assign_to(document, first)
    annotation = save_state(document, first, LABELLED)
    set_finished(annotation, finished=True)
    remove_member(first.memberships.get())
    assert "have nobody any more: story (EN)" in client_of(lead).get(project.get_absolute_url()).text
    assert Annotation.objects.get_document_exclusions() == {document.pk: "by a former member"}
    with pytest.raises(InputError, match="no longer a member"):
        reopen_annotation(annotation, lead=lead, comment="Look again")
    assert distribute(project, second) == (1, [])
    assert [(work.name, work.is_primary) for work in get_document_progress(project)[0].work] == [
        ("second", True)
    ]


def test_an_edit_that_was_undone_is_not_work(project, document, lead, first, second):
    save_state(document, lead, LABELLED)
    annotation = save_state(document, lead, UNLABELLED)
    assert annotation.get_status().status == "not_begun"
    assert distribute(project, first, second, percent_twice=100) == (2, [])
    assert {work.name for work in get_document_progress(project)[0].work} == {"first", "second"}
    assert save_state(document, lead, LABELLED).get_status().status == "in_progress"


def test_undoing_one_of_two_edits_leaves_work(document, first):
    save_state(document, first, build_pronoun(4, 8, type="event"))
    save_state(document, first, LABELLED)
    assert save_state(document, first, UNLABELLED).get_status().status == "in_progress"


def test_an_import_is_whole_again_after_an_undo(project, first):
    document, _ = import_document(project, build_story(), "first")
    assert not save_state(document, first, LABELLED).get_status().is_whole
    annotation = save_state(document, first, UNLABELLED)
    assert (annotation.get_status().status, annotation.has_work) == ("imported", True)


def test_only_a_labelled_starting_point_counts(project):
    suggested = replace(LABELLED, origins={"mention": "automatic", "type": "automatic"})
    for name, state in (("labelled", LABELLED), ("suggested", suggested), ("plain", UNLABELLED)):
        add_document(project, replace(build_story(name=name), markables=[state]))
    assert [annotation.document.text.name for annotation in Annotation.objects.preferred()] == ["labelled"]
    assert Annotation.objects.preferred_or_start().count() == 3


def test_a_lead_sets_work_aside_and_brings_it_back(project, document, lead, first, second, client_of):
    assign_to(document, first)
    annotation, client = save_state(document, first, LABELLED), client_of(lead)
    page = client.post(f"/annotations/{annotation.pk}/set-aside/", {"set_aside": "on"}, follow=True).text
    assert "Bring back" in page
    progress = summarize_progress(get_document_progress(project))
    assert (get_preferred_names(), progress.by_person, progress.left_out) == ([], {}, {"set aside": 1})
    assert "set aside" in client_of(first).get("/").text
    assert distribute(project, first)[0] == 0
    with pytest.raises(InputError, match="set aside"):
        assign_to(document, first)

    response = client.post(f"/api/annotations/{annotation.pk}/set-aside/", {"set_aside": False})
    assert response.json()["status"] == "in_progress"
    assert [(work.name, work.is_primary) for work in get_document_progress(project)[0].work] == [
        ("first", True)
    ]


def test_an_unlabelled_starting_point_cannot_be_set_aside(document):
    with pytest.raises(InputError, match="nobody's work"):
        update_set_aside(document.annotations.get(), is_set_aside=True)


def test_a_question_stays_open_after_its_value_is_renamed(project, first):
    document = add_document(project, rename_document(build_story()))
    question = build_pronoun(3, 5, type="not sure. help!")
    save_state(
        document, first, replace(question, values=rename_values(question.values, build_story().scheme))
    )
    assert [row.markable_id for row in get_open_questions(project)] == ["markable_3"]


def test_a_closed_account_gets_no_work(project, document, lead, first, second, client_of):
    assign_to(document, first)
    first.is_active = False
    first.save()
    assert get_document_progress(project)[0].status == "unassigned"
    assert (
        f'value="{first.memberships.get().pk}">first'
        not in client_of(lead).get(f"/projects/{project.pk}/assignments/").text
    )
    with pytest.raises(InputError, match="closed account"):
        assign_to(document, first)
    assert distribute(project, first, second) == (1, [])
    assert Assignment.objects.get(is_primary=True).user == second
