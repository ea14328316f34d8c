import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotator.alignments.services.corrections import link_word
from annotator.annotations.services.store import add_document
from annotator.jobs import cache_warming
from annotator.jobs.models import Job
from annotator.translation.models import System
from annotator.translation.presenters.scores import build_score_table
from annotator.translation.selectors.scores import get_project_scores
from annotator.translation.selectors.systems import load_output
from tests.support import mt_fixtures
from tests.support.builders import build_document, build_tokens, run_jobs
from tests.support.mt_systems import create_system

PLAIN = "J’ai un vélo.\nIl est rouge.\nIl pleut.\nOn le sait.\nLes voitures rouillent quand elles restent.\n"
LINKS = "0-0 1-0 2-1 3-2\n0-0 1-1 2-2\n0-0 1-1\n0-0 1-2\n0-1 1-2 2-3 3-4 4-5\n"


@pytest.fixture
def upload(client_of, lead, project, source):
    def post(encoding="utf-8", **texts):
        files = {
            name: SimpleUploadedFile(f"{name}.txt", text.encode(encoding)) for name, text in texts.items()
        }
        fields = {"document": source.pk, "language": "French", "name": "Alpha"}
        return client_of(lead).post(reverse("mt-upload", args=[project.pk]), fields | files)

    return post


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_detokenized_text_with_links_is_stored_at_once(upload, encoding):
    upload(encoding, text=PLAIN.replace("\n", "\r\n") + "\r\n", links=LINKS)
    translation = load_output(System.objects.get()).translation
    assert translation.sentences[0] == ["J’", "ai", "un", "vélo", "."]
    assert translation.get_linked_words(0, 3) == ["vélo"]
    assert not Job.objects.exists()


def test_without_links_a_job_aligns_the_words(upload, monkeypatch):
    monkeypatch.setattr(
        "corpus.pipeline.alignment.words.align_words",
        lambda pairs, progress: [
            [(len(source_words) - 1, len(target_words) - 1)] for source_words, target_words in pairs
        ],
    )
    assert upload(text=PLAIN).url == Job.objects.get().get_absolute_url()
    run_jobs()
    assert load_output(System.objects.get()).translation.links[4] == [(5, 6)]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"text": PLAIN + "Encore.\n"}, "text.txt, line 6: it has 6 lines for 5 source sentences"),
        ({"text": PLAIN, "links": "0-0\n0-0\n"}, "links.txt, line 3: it has 2 lines for 5"),
        (
            {"text": PLAIN, "links": LINKS.replace("1-1\n", "1-9\n")},
            "links.txt, line 3: the link 1-9 lies outside",
        ),
        (
            {"text": PLAIN, "links": LINKS.replace("1-1\n", "3-1\n")},
            "links.txt, line 3: the link 3-1 lies outside",
        ),
        ({"text": PLAIN, "links": LINKS, "source": "a b c d e\n" * 5}, "is another text than bicycle"),
    ],
)
def test_bad_files_are_named_and_nothing_is_stored(upload, files, message):
    assert message in upload(**files).text
    assert not System.objects.exists()
    assert not Job.objects.exists()


def test_a_name_is_not_overwritten(upload, source):
    create_system(source, "Alpha", mt_fixtures.CARELESS)
    assert "already has a translation by Alpha" in upload(text=PLAIN, links=LINKS).text


def test_the_upload_form_begins_with_an_english_source(client_of, lead, project, source):
    add_document(project, build_document(build_tokens("Es regnet ."), name="Anfang", language="de"))
    page = client_of(lead).get(reverse("mt-upload", args=[project.pk]))
    assert f'<option value="{source.pk}" selected>' in page.text


def test_scores_need_a_reference(project, source):
    create_system(source, "Beta", mt_fixtures.CARELESS)
    german = create_system(source, "Beta", mt_fixtures.GERMAN, "de")
    create_system(source, "Gamma", mt_fixtures.OTHER_WORDS)
    scores = get_project_scores(project)
    assert [[cell.value for cell in row[3:8]] for row in build_score_table(scores).rows] == [
        [3, 0, 0, 0, 0],
        [3, *[2 / 3] * 4],
    ]
    assert scores.unscored == {german.pk: "no reference translation"}


def test_scores_follow_the_references_links(project, source):
    create_system(source, "Gamma", mt_fixtures.OTHER_WORDS)

    def get_scores():
        return [cell.value for cell in build_score_table(get_project_scores(project)).rows[0][4:8]]

    assert get_scores() == get_scores() == [2 / 3] * 4
    # The "It" of "It rains" now has "Il pleut": 2 matches among 3 words of the system and 4 of the reference.
    link_word(source, source.text.documents.get(language="fr"), 9, [9, 10])
    assert get_scores() == [2 / 3, 2 / 4, 4 / 7, 2 / 3]


@pytest.mark.parametrize("page", ["mt", "mt-comparison", "mt-selection"])
def test_many_new_systems_are_evaluated_by_a_job(client_of, lead, project, suite, monkeypatch, page):
    monkeypatch.setattr(cache_warming, "MAX_DOCUMENTS_PER_REQUEST", 1)
    client, path = client_of(lead), reverse(page, args=[(project if page == "mt" else suite).pk])
    assert client.get(path).status_code == 202
    run_jobs()
    assert Job.objects.get().report
    Job.objects.all().delete()
    assert client.get(path).status_code == 200


def test_the_source_downloads_with_a_line_for_each_sentence(client_of, lead, first, source):
    url = reverse("mt-source", args=[source.pk])
    assert client_of(lead).get(f"{url}?tokenized").getvalue().decode().splitlines() == mt_fixtures.SOURCE
    assert client_of(first).get(url).status_code == 404
