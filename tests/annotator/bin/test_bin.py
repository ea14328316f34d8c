import pytest
from django.conf import settings

from annotator.annotations.models import StoredMarkable
from annotator.annotations.services.lifecycle import set_finished
from annotator.annotations.services.store import add_document, get_or_create_annotation, load_document
from annotator.bin import services
from annotator.bin.access import get_restorable_entries
from annotator.bin.models import BinEntry
from annotator.projects.models import Project
from annotator.texts.models import Text
from tests.support.builders import build_story


@pytest.fixture
def annotation(document, first):
    annotation = get_or_create_annotation(document, first)
    set_finished(annotation, finished=True)
    return annotation


@pytest.mark.parametrize("collection", ["texts", "projects"])
def test_deleting_says_what_is_lost_and_can_be_undone(
    project, annotation, lead, first, client_of, collection
):
    client, before = client_of(lead), load_document(annotation)
    path = f"/{collection}/{annotation.document.text_id if collection == 'texts' else project.pk}/delete/"
    warning = client.get(path).text
    assert "1 document with 15 tokens" in warning
    assert "first: 1 annotation" in warning
    client.post(path)
    for user in (lead, first):
        assert client_of(user).get(annotation.get_absolute_url()).status_code == 404
        assert "story" not in client_of(user).get("/").text
    client.post(f"/bin/{BinEntry.objects.get().pk}/restore/")
    annotation.refresh_from_db()
    assert load_document(annotation) == before
    assert client_of(first).get(annotation.get_absolute_url()).status_code == 200
    assert [project.name for project in Project._base_manager.all()] == ["Talks"]


def test_a_restored_text_is_renamed_if_its_name_is_taken(project, document, lead, client_of):
    client_of(lead).post(f"/texts/{document.text_id}/delete/")
    add_document(project, build_story())
    client_of(lead).post(f"/bin/{BinEntry.objects.get().pk}/restore/")
    assert [text.name for text in project.texts.all()] == ["story", "story-2"]


def test_deleting_a_project_permanently_deletes_its_trashed_texts(project, annotation, lead, client_of):
    client = client_of(lead)
    add_document(project, build_story(name="other"))
    client.post(f"/texts/{annotation.document.text_id}/delete/")
    client.post(f"/projects/{project.pk}/delete/")
    client.post(f"/bin/{BinEntry.objects.get(text=None).pk}/destroy/")
    assert not Project._base_manager.exists()
    assert not StoredMarkable.objects.exists()


def test_a_large_project_is_inaccessible_at_once_and_removed_by_the_worker(
    project, annotation, lead, client_of, monkeypatch
):
    monkeypatch.setattr(services, "MAX_TEXTS_PURGED_IN_REQUEST", 1)
    kept = add_document(Project.objects.create(name="Kept"), build_story()).text
    services.move_to_trash(add_document(kept.project, build_story(name="restorable")).text, lead)
    services.move_to_trash(add_document(project, build_story(name="other")).text, lead)
    client, entry = client_of(lead), services.move_to_trash(project, lead)
    client.post(f"/bin/{entry.pk}/destroy/")
    assert Text.objects.count() == 4
    assert client.post(f"/bin/{entry.pk}/restore/").status_code == 404
    with pytest.raises(BinEntry.DoesNotExist):
        services.restore_entry(entry)
    assert "annotator.bin.services.purge_deleted_entries" in settings.HOUSEKEEPING
    services.purge_deleted_entries()
    assert sorted(Text.objects.values_list("name", flat=True)) == ["restorable", "story"]
    assert (Project._base_manager.count(), BinEntry.objects.get().name) == (2, "restorable")


@pytest.mark.parametrize("operation", [services.restore_entry, services.delete_permanently])
@pytest.mark.parametrize("whole_project", [False, True])
def test_a_request_that_waited_while_its_entry_was_restored_deletes_nothing(
    project, document, lead, operation, whole_project
):
    """As with a double click: both requests find the entry before either has the lock."""
    services.move_to_trash(project if whole_project else document.text, lead)
    entry, stale_entry = get_restorable_entries(lead).get(), get_restorable_entries(lead).get()
    services.restore_entry(entry)
    with pytest.raises(BinEntry.DoesNotExist):
        operation(stale_entry)
    assert [(text.project.name, text.name) for text in Text.objects.all()] == [("Talks", "story")]


@pytest.mark.parametrize(("model", "name"), [(Project, "Talks"), (Text, "story")])
def test_deleting_twice_at_once_makes_one_entry(document, lead, model, name):
    target, stale_target = model.objects.get(), model.objects.get()
    assert services.move_to_trash(target, lead) == services.move_to_trash(stale_target, lead)
    assert get_restorable_entries(lead).get().name == name


@pytest.mark.parametrize("permanently", [False, True])
def test_a_lead_who_deletes_their_only_project_can_create_another(
    project, lead, first, client_of, permanently
):
    entry = services.move_to_trash(project, lead)
    if permanently:
        services.delete_permanently(entry)
    assert "New project" in client_of(lead).get("/projects/").text
    assert client_of(lead).post("/projects/new/", {"name": "News"}).status_code == 302
    assert client_of(first).post("/projects/new/", {"name": "Novels"}).status_code == 403


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("post", "/bin/{}/restore/"),
        ("post", "/bin/{}/destroy/"),
        ("post", "/api/bin/{}/restore/"),
        ("delete", "/api/bin/{}/"),
    ],
)
def test_an_entry_that_disappears_before_the_lock_answers_404(
    document, lead, client_of, monkeypatch, method, path
):
    entry, lock_entry = services.move_to_trash(document.text, lead), services._lock_entry

    def delete_then_lock(stale_entry):
        BinEntry.objects.all().delete()
        return lock_entry(stale_entry)

    monkeypatch.setattr(services, "_lock_entry", delete_then_lock)
    assert getattr(client_of(lead), method)(path.format(entry.pk)).status_code == 404
