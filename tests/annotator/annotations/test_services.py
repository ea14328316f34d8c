import gzip
import json

from django.urls import reverse
from msgspec.structs import replace

from annotator.alignments.services.aligning import store_sentence_groups
from annotator.annotations.models import Kind
from annotator.annotations.services.store import add_document, get_or_create_annotation, refresh_copies
from annotator.jobs.services.queue import retry_job
from corpus.alignment import Group
from corpus.level import Attribute, Level, Value
from corpus.markable import Markable
from tests.support.builders import build_document, build_story, build_tokens


def test_a_finished_annotation_is_readable_and_can_be_reopened(tab):
    change = tab.change(3, values={"type": "event"})
    tab.send(change, id="before-finishing")
    tab.post("finish/", {"finished": True})
    assert tab.reload().content["finished"] is True
    assert tab.label(4, type="event").status_code == 412
    assert tab.send(change, id="before-finishing").status_code == 200
    tab.post("finish/", {"finished": False})
    assert tab.label(4, type="event").status_code == 200


def test_a_finished_unedited_annotation_is_never_replaced(tab, document):
    tab.post("finish/", {"finished": True})
    refresh_copies(document)
    assert tab.get("changes/").json()["basis"] == tab.content["basis"]


def test_only_an_unedited_copy_follows_the_corrected_starting_point(tab, tab_of, lead, second, document):
    untouched = tab_of(second, get_or_create_annotation(document, second))
    tab.label(3, type="event")
    lead_tab = tab_of(lead, document.annotations.get(kind=Kind.START))
    lead_tab.send(lead_tab.change(5, deleted=True))
    for open_tab in (tab, untouched):
        open_tab.client.get(document.get_absolute_url())
    assert ("markable_5" in tab.reload().states, "markable_5" in untouched.reload().states) == (True, False)


def test_a_copy_that_has_followed_is_not_replaced_at_each_opening(tab, tab_of, lead, document):
    """Edits that another tab has queued on it would be refused."""
    lead_tab = tab_of(lead, document.annotations.get(kind=Kind.START))
    lead_tab.send(lead_tab.change(5, deleted=True))
    tab.client.post(f"/api/documents/{document.pk}/begin/")
    assert "markable_5" not in tab.reload().states
    tab.client.get(document.get_absolute_url())
    assert tab.label(3, type="event").status_code == 200


def test_the_starting_point_cannot_be_finished(tab_of, lead, document):
    lead_tab = tab_of(lead, document.annotations.get(kind=Kind.START))
    assert lead_tab.post("finish/", {"finished": True}).status_code == 400
    assert lead_tab.label(3, type="event").status_code == 200


def test_history_leads_back_to_every_earlier_state(tab):
    def load_current_states():
        return {markable_id: state for markable_id, state in tab.reload().states.items() if state}

    states = [load_current_states()]
    for change in (
        lambda: tab.change(3, values={"type": "event"}),
        lambda: tab.change(7, span=[[1, 2]], values={"mention": "np"}),
        lambda: tab.change(3, values={"type": "pleonastic"}),
        lambda: tab.change(1, deleted=True),
    ):
        tab.send(change())
        states.append(load_current_states())
    for version in (2, 0, 4, 1, 3):
        steps = tab.get("steps-back/", to=version).json()
        tab.send(
            *({"id": step["id"], "seen": tab.revisions[step["id"]], "state": step["after"]} for step in steps)
        )
        assert load_current_states() == states[version]
    edits = tab.get("history/", before=3).json()["edits"]
    assert [(edit["version"], edit["author"]) for edit in edits] == [(2, "first"), (1, "first")]
    assert {
        tab.get("steps-back/", to=invalid_version).status_code for invalid_version in (99, -1, "x", 10**30)
    } == {400}


def test_content_is_compressed_for_a_browser(tab):
    response = tab.client.get(tab.url + "content/", headers={"Accept-Encoding": "gzip, br"})
    assert json.loads(gzip.decompress(response.content)) == tab.content


def test_a_lead_chooses_the_level_and_progress_is_recounted(project, lead, first, client_of, tab_of):
    role = Attribute(
        id="role", name="role", values=(Value(name="none"), Value(name="agent")), unlabelled="none"
    )
    content = build_story()
    scheme = replace(
        content.scheme, name="own", levels=(*content.scheme.levels, Level(name="roles", attributes=(role,)))
    )
    roles = [
        Markable(
            id=f"markable_{position}", level="roles", span=((position, position + 1),), values={"role": value}
        )
        for position, value in enumerate(["agent", "none"])
    ]
    document = add_document(project, replace(content, scheme=scheme, markables=content.markables + roles))
    annotation = get_or_create_annotation(document, first)
    tab = tab_of(first, annotation)
    url = reverse("scheme-level", args=[project.pk, annotation.scheme_id])
    assert client_of(first).post(url, {"level": "roles"}).status_code == 404
    assert "no level &#x27;verbs&#x27;" in client_of(lead).post(url, {"level": "verbs"}, follow=True).text
    confirmed = {"level": "roles", "step": "apply", "previewed": annotation.scheme.digest}
    assert 'selected value="roles"' in client_of(lead).post(url, confirmed, follow=True).text
    assert list(document.annotations.values_list("pronoun_count", "complete_count")) == [(2, 1), (2, 1)]
    assert tab.label(3, type="event").status_code == 412
    assert tab.reload().content["scheme"]["level"]["name"] == "roles"


def test_the_translation_leaves_out_no_sentence_and_a_lead_can_hide_it(tab, project, document):
    german = add_document(
        project, build_document(build_tokens("Vorweg .", "Eins .", "Dazu .", "Zwei ."), language="de")
    )
    store_sentence_groups(document, german, [Group((0,), (1,)), Group((1,), (3,))])
    response = tab.get("translation/").json()
    assert (response["groups"], response["state"]) == ([[0, 0, 6], [8, 6, 8]], "running")
    assert tab.get("translation/", unless="running").json() is None
    project.show_translation = False
    project.save()
    assert (tab.get("translation/").json(), tab.reload().content["translated"]) == (None, False)


def test_the_translation_says_when_its_sentences_could_not_be_aligned(tab, project, monkeypatch):
    monkeypatch.setattr("annotator.alignments.services.aligning.MAX_INLINE_TOKENS", 1)
    add_document(project, build_document(build_tokens("Eins .", "Zwei ."), language="de"))
    assert tab.get("translation/").json()["state"] == "sentences"
    project.jobs.update(state="failed")
    assert tab.get("translation/", unless="sentences").json()["state"] == "failed"
    retry_job(project.jobs.get())
    assert tab.get("translation/", unless="failed").json()["state"] == "sentences"
