import json
import re

import pytest
from django.core.management import call_command

from tests.support.api_client import ApiClient

pytestmark = pytest.mark.slow


def label_pronouns(api, document, *functions):
    path = f"annotations/{api('post', f'documents/{document.pk}/begin/')['id']}/"
    rows = [
        row
        for row in api("get", f"{path}markables/")["results"]
        if row["state"]["values"]["mention"] == "pronoun"
    ]
    changes = [
        {
            "id": row["state"]["id"],
            "seen": row["revision"],
            "state": row["state"] | {"values": {"mention": "pronoun", "type": function}},
        }
        for row, function in zip(rows, functions, strict=True)
    ]
    assert api("post", f"{path}edits/", {"id": "edit-0001", "changes": changes}) == {"version": 1}
    return path, changes


def test_a_token_is_shown_once_and_can_be_revoked(first, client_of):
    page = client_of(first).post("/account/", {"action": "token", "name": "notebook"}).text
    token = re.search(r'id="secret" readonly value="(.*?)"', page)[1]
    assert token not in client_of(first).get("/account/").text
    assert [project["name"] for project in ApiClient(token)("get", "projects/")["results"]] == ["Talks"]
    client_of(first).post(f"/account/tokens/{first.api_tokens.get().pk}/revoke/")
    ApiClient(token)("get", "projects/", status=401)


def test_a_project_runs_through_the_api(project, document, lead, first, second, api_of, capsys):
    api = api_of(lead)
    members = [
        member["id"]
        for member in api("get", f"members/?project={project.pk}")["results"]
        if member["role"] == "annotator"
    ]
    assert api("patch", f"members/{members[0]}/", {"languages": ["English"]})["languages"] == ["en"]
    distribution = {"project": project.pk, "members": members, "percent_twice": 100}
    assert api("post", "assignments/spread/", distribution) == {"assigned": 2, "problems": []}

    path, changes = label_pronouns(api_of(first), document, "event", "event", "pleonastic")
    label_pronouns(api_of(second), document, "event", "pleonastic", "pleonastic")
    changes[0]["state"]["values"]["type"] = "pleonastic"
    conflict = api_of(first)("post", f"{path}edits/", {"id": "edit-0002", "changes": changes}, 409)
    assert [state["id"] for state in conflict["current"]] == ["markable_3"]
    api("post", f"{path}edits/", {"id": "edit-0003", "changes": changes}, 403)
    assert api("get", f"{path}edits/")["results"][0]["author"] == "first"
    assert api_of(first)("post", f"{path}finish/", {"finished": True})["finished_at"]
    assert api("post", f"{path}reopen/", {"comment": "Again"})["reopened_with"] == "lead: Again"
    assert api("get", f"projects/{project.pk}/progress/")["summary"]["total"]["complete"] == 6

    call_command("agreement", "--project", "Talks", "--json", "--by-document")
    assert api("get", f"projects/{project.pk}/agreement/?by_document=true") == json.loads(
        capsys.readouterr().out
    )
    sources = [
        annotation["id"] for annotation in api("get", "annotations/")["results"] if annotation["annotator"]
    ]
    assert api("post", f"documents/{document.pk}/gold/", {"sources": sources})["complete_count"] == 2

    api("delete", f"texts/{document.text_id}/", status=204)
    assert api("get", "documents/")["count"] == 0
    api("post", f"bin/{api('get', 'bin/')['results'][0]['id']}/restore/", status=204)
    assert api("get", f"documents/{document.pk}/tokens/")["words"][:2] == ["John", "met"]


def test_lists_are_paged(project, lead, first, second, api_of):
    page = api_of(lead)("get", "members/?page_size=2")
    assert (page["count"], len(page["results"])) == (3, 2)
    assert page["next"].endswith("page=2&page_size=2")


def test_the_description_is_valid_and_complete(db, tmp_path):
    call_command(
        "spectacular", "--validate", "--fail-on-warn", "--format", "openapi-json", "--file", tmp_path / "api"
    )
    text = (tmp_path / "api").read_text()
    assert (
        set(re.findall(r'#/components/schemas/([^"]+)', text))
        <= json.loads(text)["components"]["schemas"].keys()
    )


def test_open_questions_are_listed(project, document, lead, first, api_of):
    label_pronouns(api_of(first), document, "event", "not sure. help!", "event")
    [question] = api_of(lead)("get", f"projects/{project.pk}/questions/")["results"]
    assert (question["annotation"], question["state"]["id"]) == (first.annotations.get().pk, "markable_4")


def test_a_validation_error_has_a_detail_beside_its_fields(project, lead, api_of):
    api = api_of(lead)
    assert api("post", "assignments/", {"project": project.pk, "documents": ["x"]}, 400) == {
        "documents": {"0": ["A valid integer is required."]},
        "member": ["This field is required."],
        "detail": "documents: 0: A valid integer is required. member: This field is required.",
    }
    assert api("get", "members/?project=x", status=400) == {"detail": "A valid integer is required."}
