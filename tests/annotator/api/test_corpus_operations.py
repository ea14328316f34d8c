import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from corpus.formats.files import write_zip
from tests.support.builders import run_jobs
from tests.support.mmax_files import build_mmax_files

pytestmark = pytest.mark.model


def run_upload(api, path, values):
    response = api.client.post(f"/api/{path}", values)
    assert response.status_code == 202, response.content
    run_jobs()
    return api("get", f"jobs/{response.json()['id']}/")


def test_a_corpus_is_imported_and_exported(project, lead, api_of):
    api, archive = api_of(lead), io.BytesIO()
    write_zip(archive, build_mmax_files().items())
    values = {"file": SimpleUploadedFile("fox.zip", archive.getvalue()), "language": "en"}
    assert run_upload(api, f"projects/{project.pk}/imports/", values)["report"][0]["text"] == "fox (EN)"
    job = api("post", f"projects/{project.pk}/exports/", {"format": "mmax"}, 202)
    run_jobs()
    result = api.client.get(f"/api/jobs/{job['id']}/result/").getvalue()
    assert "EN/fox.mmax" in zipfile.ZipFile(io.BytesIO(result)).namelist()
    api("post", f"projects/{project.pk}/exports/", {"format": "mmax", "whose": "gold"}, 400)


def test_raw_text_is_imported(project, lead, api_of):
    files = [
        SimpleUploadedFile("a.txt", b"De vos slaapt."),
        SimpleUploadedFile("b.txt", "Räven sover.".encode()),
    ]
    values = {"files": files, "languages": ["nl", "sv"], "name": "fox"}
    assert not run_upload(api_of(lead), f"projects/{project.pk}/raw-texts/", values)["failed"]
    documents = api_of(lead)("get", "documents/")["results"]
    assert [(document["language"], document["token_count"]) for document in documents] == [
        ("nl", 4),
        ("sv", 3),
    ]


def test_a_scheme_is_copied_used_and_changed_after_a_preview(project, document, lead, api_of):
    api = api_of(lead)
    [built_in] = api("get", "schemes/")["results"]
    custom_scheme = api(
        "post",
        "schemes/",
        {"project": project.pk, "language": "en", "name": "ours", "copy": "parcor-spoken"},
        201,
    )
    move = {
        "seen": built_in["digest"] + custom_scheme["digest"],
        "target": custom_scheme["id"],
        "documents": [document.pk],
        "apply": True,
    }
    api("post", f"schemes/{built_in['id']}/move/", move)
    values = [{"was": 0, "name": "none"}, {"was": 1, "name": "pronoun"}, {"was": 2, "name": "nominal"}]
    change = {"seen": custom_scheme["digest"], "at": 0, "attribute": {"name": "mention", "values": values}}
    [start] = api("get", "annotations/")["results"]

    def get_first_mention():
        return api("get", f"annotations/{start['id']}/markables/")["results"][0]["state"]["values"]["mention"]

    [effect] = api("post", f"schemes/{custom_scheme['id']}/attributes/", change)["rows"]
    assert (effect["cause"], effect["count"], get_first_mention()) == ("renamed", 2, "np")
    api("post", f"schemes/{custom_scheme['id']}/attributes/", change | {"apply": True})
    assert get_first_mention() == "nominal"
    api("post", f"schemes/{custom_scheme['id']}/attributes/", change | {"apply": True}, 400)


def test_the_text_is_corrected_and_guidelines_are_written(project, document, lead, first, api_of):
    api, split = api_of(lead), {"type": "words", "start": 1, "end": 2, "words": ["had", "met"]}
    api(
        "post", f"documents/{document.pk}/corrections/", {"seen": document.tokens_digest, "correction": split}
    )
    assert api("get", f"documents/{document.pk}/tokens/")["words"][:4] == ["John", "had", "met", "Mary"]
    api("post", f"projects/{project.pk}/guidelines/", {"text": "Link the nearest.", "revision": 0})
    assert api_of(first)("get", f"projects/{project.pk}/guidelines/") == {
        "text": "Link the nearest.",
        "revision": 1,
    }
    api_of(first)("post", f"projects/{project.pk}/guidelines/", {"text": "", "revision": 1}, 404)


def test_the_columns_of_a_table_are_chosen(project, lead, api_of):
    content = "left;middle;right\nThe fox sleeps.;De vos slaapt nu.;Räven sover.\n".encode("cp1252")
    choices = {"columns": "3,2", "select_languages": "sv,nl-BE", "header": "true", "encoding": "cp1252"}
    values = {"files": [SimpleUploadedFile("fox.csv", content)]} | choices
    assert not run_upload(api_of(lead), f"projects/{project.pk}/raw-texts/", values)["failed"]
    documents = api_of(lead)("get", "documents/")["results"]
    assert [(document["language"], document["token_count"]) for document in documents] == [
        ("sv", 3),
        ("nl", 5),
    ]


def test_the_header_of_a_table_is_detected_by_default(project, lead, api_of):
    values = {"files": [SimpleUploadedFile("fox.csv", "nl;sv\nDe vos slaapt nu.;Räven sover.\n".encode())]}
    assert not run_upload(api_of(lead), f"projects/{project.pk}/raw-texts/", values)["failed"]
    assert [document["token_count"] for document in api_of(lead)("get", "documents/")["results"]] == [5, 3]
