"""A page with a cold cache shows a job's progress, and then itself."""

import pytest
from django.db.models import F
from django.urls import reverse
from msgspec.structs import replace

from annotator.analysis.selectors import cache
from annotator.annotations.models import Annotation, Kind
from annotator.annotations.services.store import add_document, write_annotation
from annotator.jobs import cache_warming
from annotator.jobs.models import JobState
from annotator.jobs.services.queue import run_job
from tests.support.builders import build_story

pytestmark = pytest.mark.slow

PAGES = ["agreement", "agreement-cases", "analysis", "concordance", "consistency"]


@pytest.fixture(autouse=True)
def cold_cache(project, first, second, monkeypatch):
    monkeypatch.setattr(cache_warming, "MAX_DOCUMENTS_PER_REQUEST", 2)
    cache.clear_memory_cache()
    for name in "abc":
        document = add_document(project, replace(build_story(), name=name))
        for user in (first, second):
            work = Annotation(document=document, kind=Kind.PERSON, annotator=user, has_work=True)
            write_annotation(work, build_story())


@pytest.mark.parametrize("name", PAGES)
def test_one_job_fills_the_cache(project, lead, client_of, name):
    client, path = client_of(lead), reverse(name, args=[project.pk])
    for _ in range(2):
        response = client.get(path)
        assert response.status_code == 202
        assert "<progress" in response.text
    run_job.call(project.jobs.get().pk)
    assert project.jobs.get().state == JobState.DONE
    project.jobs.all().delete()
    assert client.get(path).status_code == 200


def test_continuous_edits_do_not_starve_the_page(project, lead, client_of):
    client, path = client_of(lead), reverse("agreement", args=[project.pk])
    client.get(path)
    run_job.call(project.jobs.get().pk)
    Annotation.objects.update(version=F("version") + 1)
    assert "3 documents" in client.get(path).text


@pytest.mark.parametrize(
    "path",
    [
        "/projects/{}/agreement/?text=a",
        "/projects/{}/agreement/?download=kappa.csv",
        "/api/projects/{}/agreement/",
    ],
)
def test_a_small_miss_a_download_and_the_api_need_no_job(project, lead, client_of, path):
    assert client_of(lead).get(path.format(project.pk)).status_code == 200
    assert not project.jobs.exists()
