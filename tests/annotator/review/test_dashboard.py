import csv
import html
import io
import json
import re

import pytest
from django.core.management import CommandError, call_command
from lxml import etree

from annotator.accounts.models import User
from annotator.annotations.services.store import add_document
from annotator.corrections.services import correct_text
from annotator.review.models import StoredTally
from annotator.review.tasks import compute_recent_tallies
from corpus.corrections import Rewording
from tests.support.builders import build_story

pytestmark = pytest.mark.slow


@pytest.fixture
def work(label, first, second):
    return label(first, "event", "event", "pleonastic"), label(second, "event", "pleonastic", "pleonastic")


def run_agreement(capsys, *options):
    capsys.readouterr()
    call_command("agreement", "--project", "Talks", "--json", *options)
    return json.loads(capsys.readouterr().out)


def download_kappa_row(client, path, query=""):
    content = client.get(f"{path}?download=kappa.csv{query}").getvalue().decode("utf-8-sig")
    return next(csv.DictReader(io.StringIO(content)), None)


def test_the_real_pair_gives_the_known_values(db, real_data, capsys):
    corpus = real_data / "mmax2/parcorfull"
    call_command("import_mmax", corpus / "TED/PT/002_792.mmax", "--project", "Talks", "--annotator", "a")
    call_command("import_mmax", corpus / "second-annotator-PT", "--project", "Talks", "--annotator", "b")
    metrics = run_agreement(capsys, "--annotators", "a", "b")
    assert metrics["pronouns"] == {"by_annotator": {"a": 122, "b": 106}, "by_all": 79, "not_by_all": 70}
    assert (metrics["attributes"]["type"]["n"], metrics["attributes"]["type"]["disagree"]) == (79, 9)
    assert metrics["attributes"]["type"]["kappa"] == pytest.approx(0.767, abs=5e-4)
    # The parts of a split antecedent are no mentions of their own.
    mentions = metrics["markables"]["mentions"]
    assert (mentions["both"], mentions["first_only"], mentions["second_only"]) == (150, 65, 96)


def test_page_and_command_agree_and_are_never_stale(project, lead, second, work, label, client_of, capsys):
    client, path = client_of(lead), f"/projects/{project.pk}/agreement/"
    # Observed 2/3 and expected 4/9.
    assert (
        float(download_kappa_row(client, path)["Kappa"])
        == run_agreement(capsys)["attributes"]["type"]["kappa"]
        == pytest.approx(0.4)
    )
    label(second, "event", "event")
    assert (
        float(download_kappa_row(client, path)["Kappa"])
        == run_agreement(capsys)["attributes"]["type"]["kappa"]
        == 1
    )
    call_command("agreement", "--project", "Talks")
    assert re.search(r"Function +3 +0 +100.0% +1.000", capsys.readouterr().out)


def test_corrections_that_lead_back_to_the_same_words_are_not_missed(document, work, capsys):
    assert run_agreement(capsys)["markables"]["mentions"]["both"] == 5
    digest = document.tokens_digest
    # Joined and split again, "John" and "Mary" both cover all three words.
    for correction in (Rewording(0, 3, ("JohnmetMary",)), Rewording(0, 1, ("John", "met", "Mary"))):
        correct_text(
            document=document, correction=correction, seen=document.tokens_digest, author=None, widen=True
        )
    assert document.tokens_digest == digest
    assert run_agreement(capsys)["markables"]["mentions"]["both"] == 4


def test_every_link_of_the_dashboard_opens(project, lead, work, client_of):
    client, path = client_of(lead), f"/projects/{project.pk}/agreement/"
    page = client.get(path).text
    assert "not finished by everyone" in page
    links = {html.unescape(url) for url in re.findall(r'href="([^"]*(?:/cases/|download=)[^"]*)"', page)}
    assert len(links) > 25
    for url in links:
        response = client.get(url if url.startswith("/") else path + url)
        assert response.status_code == 200, url
        if url.endswith(".svg"):
            assert etree.fromstring(response.getvalue()).tag == "{http://www.w3.org/2000/svg}svg"
    cases = client.get(f"{path}cases/?attribute=type&outcome=disagree").text
    assert re.findall("<b>(.*?)</b>", cases) == ["He", "event", "pleonastic"]


def test_the_dashboard_shows_an_attributes_label(project, lead, work, client_of):
    client, path = client_of(lead), f"/projects/{project.pk}/agreement/"
    assert download_kappa_row(client, path)["Attribute"] == "Function"
    assert "Function: confusion matrix" in client.get(path).text
    assert "Function: all cases" in client.get(f"{path}cases/?attribute=type").text


def test_a_new_release_recomputes_the_tallies(work, monkeypatch):
    compute_recent_tallies()
    old_digest = StoredTally.objects.get().key
    monkeypatch.setattr("annotator.site.document_cache._get_release", lambda: "99.0")
    compute_recent_tallies()
    assert StoredTally.objects.get().key != old_digest


def test_filters(project, lead, work, client_of):
    client, path = client_of(lead), f"/projects/{project.pk}/agreement/"
    add_document(project, build_story(name="other", language="de"))
    for query in ("&work=finished", "&language=de", "&text=other", "&annotators=first"):
        assert download_kappa_row(client, path, query) is None
    assert (
        download_kappa_row(client, path, "&language=en&text=story&annotators=first&annotators=second")[
            "Pronouns"
        ]
        == "3"
    )
    assert client.get(f"{path}?annotators=stranger").status_code == 400


def test_only_admins_see_across_projects(lead, work, client_of):
    assert client_of(lead).get("/agreement/").status_code == 403
    assert (
        download_kappa_row(client_of(User.objects.create_superuser("root")), "/agreement/")["Disagree"] == "1"
    )


def test_names_stay_text(project, lead, work, document, client_of):
    document.text.name = "=1+1 <i>_&"
    document.text.save()
    client, path = client_of(lead), f"/projects/{project.pk}/agreement/"
    assert "<i>" not in client.get(path).text
    assert b"\n'=1+1 <i>_& (EN)," in client.get(f"{path}?download=documents.csv").getvalue()
    assert rb"\textless{}i\textgreater{}\_\&" in client.get(f"{path}?download=documents.tex").getvalue()


def test_the_dashboard_reads_no_markables_after_the_periodic_task(
    project, lead, work, client_of, django_assert_max_num_queries
):
    compute_recent_tallies()
    assert StoredTally.objects.count() == 1
    client = client_of(lead)
    with django_assert_max_num_queries(18) as queries:
        client.get(f"/projects/{project.pk}/agreement/")
    assert not any("storedmarkable" in query["sql"] for query in queries)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--annotators", "first", "typo"], "its annotators are: first, second"),
        (["--annotators", "first", "FIRST"], "two different"),
        (["--text", "typo"], "no text 'typo'"),
    ],
)
def test_the_command_names_what_is_wrong(work, options, message):
    with pytest.raises(CommandError, match=message):
        call_command("agreement", "--project", "Talks", *options)
