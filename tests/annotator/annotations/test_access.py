import pytest
from django.test import Client

from annotator.accounts.models import User
from annotator.annotations.models import Kind

READING = ["content/", "changes/", "history/", "steps-back/", "translation/"]
POSTING = ["edits/", "finish/"]


def test_an_annotator_reaches_nothing_of_anothers(client_of, second, annotation, document):
    client = client_of(second)
    for foreign_annotation in (annotation, document.annotations.get(kind=Kind.START)):
        url = foreign_annotation.get_absolute_url()
        assert {client.get(url + path).status_code for path in ["", *READING]} == {404}
        assert {client.post(url + path).status_code for path in POSTING} == {404}


def test_someone_outside_the_project_cannot_open_a_document(client_of, document):
    assert client_of(User.objects.create_user("stranger")).get(document.get_absolute_url()).status_code == 404
    assert document.annotations.count() == 1


def test_a_lead_reads_an_annotators_work_but_cannot_change_it(tab_of, lead, annotation):
    tab = tab_of(lead, annotation)
    assert tab.get("").context["page"]["mayEdit"] is False
    assert (
        tab.label(3, type="event").status_code == tab.post("finish/", {"finished": True}).status_code == 403
    )


@pytest.mark.parametrize("path", READING + POSTING)
def test_an_expired_login_answers_401_even_without_a_csrf_token(annotation, path):
    client = Client(enforce_csrf_checks=True)
    send = client.post if path in POSTING else client.get
    assert send(annotation.get_absolute_url() + path).status_code == 401


def test_a_post_needs_the_csrf_token(tab):
    tab.client.handler.enforce_csrf_checks = True
    assert tab.label(3, type="event").status_code == 403


def test_a_tab_does_not_act_for_whoever_signed_in_since(tab_of, lead, first, document):
    tab = tab_of(lead, document.annotations.get(kind=Kind.START))
    edit = {"id": "left-open", "changes": [tab.change(3, values={"type": "event"})]}
    assert tab.post("edits/", edit, headers={"X-Opened-By": str(first.pk)}).status_code == 401
    assert tab.post("edits/", edit, headers={"X-Opened-By": str(lead.pk)}).status_code == 200
