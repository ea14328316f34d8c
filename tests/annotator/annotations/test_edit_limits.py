import pytest
from django.test import Client

from corpus import limits


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("SPAN_FRAGMENTS", 1, "1 fragments"),
        ("MENTION_TOKENS", 2, "covers 3"),
        ("MENTIONS_ON_A_TOKEN", 1, "share a token"),
        ("DOCUMENT_MARKABLES", 6, "6 markables"),
    ],
)
def test_an_edit_past_a_limit_changes_nothing(tab, monkeypatch, name, value, cause):
    monkeypatch.setattr(limits, name, value)
    response = tab.send(*(tab.change(number, span=[[0, 2], [3, 4]]) for number in (8, 9)))
    assert (response.status_code, cause in response.json()["detail"]) == (400, True)
    assert len(tab.reload().states) == 5


@pytest.mark.parametrize("body", ['{"a":' + "[" * 5000, '{"finished": true, "a": "\\u0000"}', b'{"\xff"'])
def test_odd_json_is_refused(tab, annotation, body):
    api = f"/api/annotations/{annotation.pk}/finish/"
    assert tab.post("finish/", body).status_code == 400
    assert tab.client.post(api, body, content_type="application/json").status_code == 400


def test_a_form_in_place_of_json_is_refused(tab, annotation):
    assert tab.client.post(f"{tab.url}edits/", {"id": "1"}).status_code == 400
    assert tab.client.post(f"/api/annotations/{annotation.pk}/edits/", {"id": "1"}).status_code == 400


def test_the_api_reads_a_body_after_the_csrf_check_and_within_its_size(tab, annotation, first, settings):
    client = Client(enforce_csrf_checks=True, headers={"X-CSRFToken": "a" * 32})
    client.force_login(first)
    client.cookies["csrftoken"] = "a" * 32
    edit = {"id": "an-edit-id", "changes": [tab.change(3, comment="fine")]}
    url = f"/api/annotations/{annotation.pk}/edits/"
    assert client.post(url, edit, content_type="application/json").json() == {"version": 1}
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 10
    assert "at most 20 MB" in client.post(url, edit, content_type="application/json").json()["detail"]
