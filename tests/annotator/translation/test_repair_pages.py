import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotator.annotations.services.store import add_document
from annotator.jobs.models import Job
from annotator.translation.models import System
from annotator.translation.selectors.systems import load_output, load_text
from annotator.translation.services.systems import add_system
from corpus.translation.outputs import FileLines
from tests.support.builders import build_document, build_tokens, run_jobs
from tests.support.french_fixtures import HOUSE, write_masked_model

pytestmark = pytest.mark.model

ROWS = [*HOUSE, ("Ask if it leans .", "<i>Voyez</i> s'il penche.", "2-9")]


@pytest.fixture
def system(project, tmp_path, monkeypatch):
    write_masked_model(tmp_path, favoured="elle")
    monkeypatch.setenv("PARCOR_PRONOUN_MODEL", str(tmp_path))
    document = add_document(project, build_document(build_tokens(*(row[0] for row in ROWS))))
    text, links = (FileLines("file", [row[column] for row in ROWS]) for column in (1, 2))
    return add_system(
        document=document, language="fr", name="Base", text=text, links=links, counting="tokens"
    )


def run_repair(client, system, **fields):
    client.post(reverse("mt-repair", args=[system.pk]), {"method": "default"} | fields)
    run_jobs()
    return Job.objects.first()


def test_a_lead_reviews_the_changes_and_gets_a_new_system(system, lead, client_of):
    client = client_of(lead)
    job = run_repair(client, system, use_annotation="on")
    review = job.report[0]["url"]
    page = client.get(review).text
    assert "&lt;i&gt;Voyez&lt;/i&gt; <del>s&#x27;il</del>" in page
    assert "si elle" in page
    assert "line,column" in b"".join(client.get(reverse("job-result", args=[job.pk]))).decode()

    assert "already has a translation" in client.post(review, {"name": "Base"}).text
    assert "Every change is left out" in client.post(review, {"name": "New", "left_out": [0, 1]}).text
    response = client.post(review, {"name": "New", "left_out": [0]})
    new = System.objects.get(name="New")
    assert response.url == new.get_absolute_url()
    assert load_text(new).splitlines()[1:] == [HOUSE[1][1], "<i>Voyez</i> si elle penche."]
    assert load_output(new).translation.get_linked_words(2, 2) == ["elle"]
    assert load_text(system).splitlines() == [row[1] for row in ROWS]


def test_an_uploaded_decoder_file_is_used(system, lead, client_of):
    entries = b"1 ||| Il a un toit rouge . ||| 0 ||| 0\n2 ||| Voyez s' il penche ||| 0 ||| 2-2\n"
    client = client_of(lead)
    assert "url" in run_repair(client, system, method="luong").report[0]
    job = run_repair(client, system, method="luong", decoder=SimpleUploadedFile("list", entries))
    assert job.report[0]["text"] == "None of the 2 pronouns needs a change."


def test_only_leads_reach_the_pages_and_only_for_french(system, lead, first, client_of):
    review = run_repair(client_of(lead), system).report[0]["url"]
    start = reverse("mt-repair", args=[system.pk])
    for url in (start, review):
        assert client_of(first).get(url).status_code == 404
        assert client_of(first).post(url, {"name": "Mine", "method": "default"}).status_code == 404
    System.objects.update(language="de")
    assert client_of(lead).get(start).status_code == 404
