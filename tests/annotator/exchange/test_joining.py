import pytest
from django.core.management import call_command

from annotator.alignments.models import Pair
from annotator.alignments.services.aligning import align_text, store_sentence_groups
from annotator.annotations.services.store import add_document, get_or_create_annotation
from annotator.exchange.joining import join_texts, separate_document
from annotator.projects.models import Project
from annotator.texts.models import Document, Text
from corpus.alignment import Group
from corpus.errors import InputError
from corpus.progress import ignore_progress
from tests.support.builders import build_story
from tests.support.mmax_files import build_mmax_files, write_files


@pytest.fixture
def german(project, document):
    return add_document(project, build_story(name="Geschichte", language="de"))


def list_documents():
    return sorted(map(str, Document.objects.all()))


def test_a_lead_joins_and_separates_texts_in_the_page(document, german, lead, first, client_of):
    annotation, client, url = (
        get_or_create_annotation(german, first),
        client_of(lead),
        f"/texts/{document.text_id}/join/",
    )
    assert client_of(first).post(url, {"source": german.text_id}).status_code == 404
    assert client.post(url, {"source": german.text_id}).status_code == 302
    assert (list_documents(), Text.objects.count()) == (["story (DE)", "story (EN)"], 1)
    align_text(document.text, ignore_progress)
    assert Pair.objects.get().revision
    client.post(url, {"separate": "", "document": german.pk, "name": "Märchen"})
    assert (list_documents(), Pair.objects.count()) == (["Märchen (DE)", "story (EN)"], 0)
    assert get_or_create_annotation(german, first) == annotation
    call_command("check_data")


def test_a_lead_joins_and_separates_texts_in_the_api(project, document, german, lead, client_of):
    client, url = client_of(lead), f"/api/projects/{project.pk}/"
    body = {"text": document.text_id, "translation": german.text_id}
    assert client.post(f"{url}join-texts/", body, content_type="application/json").json()["name"] == "story"
    assert list_documents() == ["story (DE)", "story (EN)"]
    body = {"document": german.pk, "name": "Märchen"}
    assert client.post(f"{url}separate-document/", body, content_type="application/json").status_code == 201
    assert list_documents() == ["Märchen (DE)", "story (EN)"]


def test_a_text_of_another_project_is_not_found(project, document, lead, client_of):
    foreign = add_document(Project.objects.create(name="Other"), build_story(language="de"))
    client, url = client_of(lead), f"/api/projects/{project.pk}/"
    for action, body in (
        ("join-texts/", {"text": document.text_id, "translation": foreign.text_id}),
        ("separate-document/", {"document": foreign.pk, "name": "new"}),
    ):
        assert client.post(url + action, body, content_type="application/json").status_code == 404
    assert client.post(f"/texts/{document.text_id}/join/", {"source": foreign.text_id}).status_code == 200
    assert Text.objects.count() == 2


def test_a_join_that_would_change_what_counts_is_refused(project, document, german):
    with pytest.raises(InputError, match="both have a document in English"):
        join_texts(document.text, add_document(project, build_story(name="other")).text)
    Text.objects.filter(pk=german.text_id).update(training=True)
    with pytest.raises(InputError, match="used for practice"):
        join_texts(document.text, german.text)


def test_a_corrected_alignment_is_not_lost_by_separating(document, german):
    join_texts(document.text, german.text)
    german.refresh_from_db()
    store_sentence_groups(document, german, [Group((0, 1), (0, 1))])
    with pytest.raises(InputError, match="would be lost"):
        separate_document(german, "Geschichte")


def test_a_later_import_of_one_language_finds_the_joined_text(tmp_path, db):
    for language in ("en", "de"):
        files = {
            path.replace("fox", f"fox{language}"): content.replace("fox_", f"fox{language}_")
            for path, content in build_mmax_files().items()
        }
        write_files(tmp_path / language, files)
    call_command("import_mmax", tmp_path, "--project", "Talks")
    call_command("import_mmax", tmp_path / "de", "--project", "Talks", "--annotator", "second")
    assert list_documents() == ["fox (DE)", "fox (EN)"]
