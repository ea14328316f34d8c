import json

import msgspec
import pytest
from django.urls import reverse
from msgspec.structs import replace

from annotator.annotations.services.store import add_document
from annotator.jobs.models import Job, JobState
from annotator.schemes import jobs, tasks
from annotator.schemes.services import add_scheme
from corpus.scheme_changes.editing import build_attribute_draft
from corpus.schemes import built_in_scheme
from tests.support.builders import build_story, run_jobs
from tests.support.rewrites import apply_label, load_states, reload_annotation


@pytest.fixture
def start(project):
    content = build_story()
    document = add_document(project, replace(content, scheme=replace(content.scheme, name="ours")))
    apply_label(start := document.annotations.get(), "markable_3", type="extratextual reference")
    return start


def build_rename_request(stored):
    draft = build_attribute_draft(stored.scheme.rules.level, 1)
    values = [
        replace(value, name="generic") if value.name == "extratextual reference" else value
        for value in draft.values
    ]
    attribute = msgspec.to_builtins(replace(draft, values=values))
    return f"schemes/{stored.pk}/attributes/", {"seen": stored.digest, "at": 1, "attribute": attribute}


def build_move_request(stored):
    written = built_in_scheme("parcor-written", "en")
    target = add_scheme(project=stored.project, language="en", name=written.name, scheme=written)
    usage = {"attribute_id": "type", "name": "type", "value": "extratextual reference"}
    return f"schemes/{stored.pk}/move/", {
        "seen": stored.digest + target.digest,
        "target": target.pk,
        "documents": [stored.annotations.get().document_id],
        "choices": [["coref", usage, {"name": "type", "value": "generic"}]],
    }


@pytest.fixture
def make_large(monkeypatch):
    return lambda: monkeypatch.setattr(jobs, "MAX_REQUEST_TOKENS", 10)


def get_job_result(api, job):
    run_jobs()
    response = api.client.get(f"/api/jobs/{job['id']}/result/")
    assert response["Content-Type"] == "application/json"
    return json.loads(response.getvalue())


def get_function(annotation):
    return load_states(annotation)["markable_3"].values["type"]


@pytest.mark.parametrize("build_request", [build_rename_request, build_move_request])
def test_a_job_gives_what_the_direct_answer_does(start, lead, api_of, client_of, make_large, build_request):
    api, (path, body) = api_of(lead), build_request(start.scheme)
    direct = api("post", path, body)
    assert [(row["usage"]["value"], row["count"]) for row in direct["rows"]] == [
        ("extratextual reference", 1)
    ]
    make_large()
    preview = api("post", path, body, 202)
    assert get_job_result(api, preview) == direct
    page = client_of(lead).get(reverse("scheme-preview", args=[preview["project"], preview["id"]]))
    assert page.url == reverse("job", args=[preview["id"]])

    change = api("post", path, body | {"apply": True}, 202)
    assert get_function(start) == "extratextual reference"
    assert get_job_result(api, change) == direct
    assert get_function(start) == "generic"


@pytest.mark.parametrize("build_request", [build_rename_request, build_move_request])
def test_what_cannot_be_done_is_refused_without_a_job(start, lead, api_of, make_large, build_request):
    api, (path, body) = api_of(lead), build_request(start.scheme)
    make_large()
    assert "someone changed" in api("post", path, body | {"apply": True, "seen": "old"}, 400)["detail"]
    usage = {"attribute_id": "type", "name": "type", "value": "event"}
    impossible = {"choices": [["coref", usage, {"name": "type", "value": "invented"}]]}
    assert "cannot become" in api("post", path, body | impossible, 400)["detail"]
    assert not Job.objects.exists()


def test_new_wording_needs_no_job(start, lead, api_of, make_large):
    make_large()
    attribute = msgspec.to_builtins(
        replace(build_attribute_draft(start.scheme.scheme.rules.level, 1), label="Use")
    )
    body = {"seen": start.scheme.digest, "at": 1, "attribute": attribute, "apply": True}
    assert api_of(lead)("post", f"schemes/{start.scheme_id}/attributes/", body)["rows"] == []
    assert reload_annotation(start).scheme.scheme.rules.level.attributes[1].label == "Use"


@pytest.mark.parametrize("build_request", [build_rename_request, build_move_request])
def test_a_job_that_crashed_after_its_change_succeeds_when_retried(
    start, lead, api_of, make_large, build_request
):
    api, (path, body) = api_of(lead), build_request(start.scheme)
    make_large()
    started = api("post", path, body | {"apply": True}, 202)
    job = Job.objects.get()
    tasks.apply_change(job, lambda *_: None, **job.arguments)
    Job.objects.update(state=JobState.FAILED)
    api("post", f"jobs/{job.pk}/retry/")
    assert [row["count"] for row in get_job_result(api, started)["rows"]] == [1]
    assert Job.objects.get().state == JobState.DONE
    assert start.scheme_changes.count() == 1
