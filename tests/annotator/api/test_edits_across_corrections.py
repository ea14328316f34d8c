"""A script's edit stays on its words, or is refused, whenever a lead corrects the text."""

import uuid

import pytest

from annotator.annotations.services.store import get_or_create_annotation, load_document, reload_annotation
from annotator.corrections.services import correct_text
from corpus.corrections import Rewording


class Script:
    def __init__(self, client, annotation):
        self.client, self.annotation, self.path = client, annotation, f"/api/annotations/{annotation.pk}/"

    def read_made_on(self):
        return self.client.get(self.path).json()["made_on"]

    def read_markable(self):
        rows = self.client.get(f"{self.path}markables/").json()["results"]
        return next(row for row in rows if row["state"]["id"] == "markable_4")

    def post_label(self, row, function="event", **fields):
        state = row["state"] | {"values": {"mention": "pronoun", "type": function}}
        changes = [{"id": state["id"], "seen": row["revision"], "state": state}]
        edit = {"id": uuid.uuid4().hex, "changes": changes} | fields
        return self.client.post(f"{self.path}edits/", edit, content_type="application/json")

    def get_labelled_words(self):
        document = load_document(reload_annotation(self.annotation))
        return [
            document.tokens.text(markable.span) for markable in document.pronouns if "type" in markable.values
        ]


@pytest.fixture
def script(document, first, client_of):
    return Script(client_of(first), get_or_create_annotation(document, first))


def split_first_token(document):
    document.refresh_from_db()
    correction = Rewording(0, 1, ("Jo", "hn"))
    correct_text(document=document, correction=correction, seen=document.tokens_digest, author=None)


@pytest.mark.parametrize("earlier_corrections", [0, 1])
def test_an_edit_without_made_on_is_refused_with_the_current_state(document, script, earlier_corrections):
    for _ in range(earlier_corrections):
        split_first_token(document)
    row = script.read_markable()
    split_first_token(document)
    response = script.post_label(row)
    assert (response.status_code, script.get_labelled_words()) == (409, [])
    assert script.post_label(response.json()["current"][0]).status_code == 200
    assert script.get_labelled_words() == ["He"]


def test_a_made_on_from_before_the_markables_moves_nothing(document, script):
    made_on = script.read_made_on()
    split_first_token(document)
    assert script.post_label(script.read_markable(), made_on=made_on).status_code == 409


def test_a_made_on_from_after_the_markables_moves_nothing(document, script):
    row = script.read_markable()
    split_first_token(document)
    assert script.post_label(row, made_on=script.read_made_on()).status_code == 409


def test_an_edit_with_the_matching_made_on_follows_the_correction(document, script):
    made_on, row = script.read_made_on(), script.read_markable()
    split_first_token(document)
    assert script.post_label(row, made_on=made_on).status_code == 200
    assert script.get_labelled_words() == ["He"]


def test_an_edit_id_serves_as_the_revision_until_the_next_correction(document, script):
    split_first_token(document)
    row = script.read_markable()
    assert script.post_label(row, id="first-edit").status_code == 200
    assert (
        script.post_label(row | {"revision": "first-edit"}, "pleonastic", id="second-edit").status_code == 200
    )
    split_first_token(document)
    assert script.post_label(row | {"revision": "second-edit"}).status_code == 409
    assert script.post_label(row, id="first-edit").status_code == 200
    assert script.get_labelled_words() == ["He"]


def test_a_new_markable_on_a_corrected_text_needs_made_on(document, script):
    made_on, row = script.read_made_on(), {"revision": None, "state": {"id": "markable_9", "span": [[1, 2]]}}
    split_first_token(document)
    assert script.post_label(row).status_code == 409
    assert script.post_label(row, made_on=made_on).status_code == 200
    assert script.get_labelled_words() == ["met"]
