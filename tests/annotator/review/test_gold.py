import uuid

import msgspec
import pytest

from annotator.annotations.models import Annotation, Kind
from annotator.annotations.services.edits import apply_edit
from annotator.annotations.services.store import load_document, load_markables
from annotator.review.services.gold import list_open_disputes, set_training, start_gold
from corpus.edit import Change, Edit
from corpus.errors import InputError
from corpus.markable import DECISIONS


@pytest.fixture
def work(label, first, second):
    return label(first, "event", "event", "pleonastic"), label(second, "event", "pleonastic", "pleonastic")


def get_functions(annotation):
    return [pronoun.values.get("type") for pronoun in load_document(annotation).pronouns]


def decide(client, gold, dispute, annotator):
    """As the editor does: ask for the changes, and save them with the decision as one edit."""
    changes = client.get(
        f"/annotations/{gold.pk}/proposal/", {"dispute": dispute["id"], "annotator": annotator}
    ).json()["changes"]
    decision = {"id": dispute["id"], "level": DECISIONS}
    changes.append(decision | {"state": decision | {"span": dispute["span"]}})
    revisions = dict(gold.markables.values_list("markable_id", "revision"))
    changes = msgspec.convert(
        [change | {"seen": revisions.get(change["id"])} for change in changes], list[Change]
    )
    apply_edit(annotation=gold, edit=Edit(id=uuid.uuid4().hex, changes=changes), author=None)


def test_a_lead_merges_and_decides_without_touching_the_annotators(
    document, lead, second, work, label, client_of
):
    client, before = client_of(lead), [load_markables(annotation) for annotation in work]
    response = client.post(
        f"/documents/{document.pk}/adjudicate/?token=8", {"sources": [annotation.pk for annotation in work]}
    )
    gold = Annotation.objects.get(kind=Kind.GOLD)
    assert response.url == f"/annotations/{gold.pk}/?token=8"
    assert get_functions(gold) == ["event", "none", "pleonastic"]

    [dispute] = client.get(f"/annotations/{gold.pk}/disputes/").json()["disputes"]
    assert [(choice["annotator"], choice["values"]["type"]) for choice in dispute["choices"]] == [
        ("first", "event"),
        ("second", "pleonastic"),
    ]
    decide(client, gold, dispute, "second")
    assert get_functions(gold) == ["event", "pleonastic", "pleonastic"]
    assert "Everything is decided" in client.get(f"/documents/{document.pk}/adjudicate/").text
    assert [load_markables(annotation) for annotation in work] == before
    assert {markable.level for markable in load_markables(gold)} == {"coref"}
    assert client.post(f"/api/annotations/{gold.pk}/finish/", {"finished": True}).json()["status"] == "gold"
    assert "against gold" in client.get(f"/projects/{document.text.project_id}/agreement/").text

    label(second, "event", "extratextual reference")
    assert [dispute.changed for dispute in list_open_disputes(gold.adjudication)] == [True]
    stale = client.get(f"/annotations/{gold.pk}/proposal/", {"dispute": dispute["id"], "annotator": "first"})
    assert stale.status_code == 409


def test_a_single_annotation_is_promoted_as_it_is(document, work):
    gold = start_gold(document, [work[0]])
    assert load_markables(gold) == load_markables(work[0])
    assert list_open_disputes(gold.adjudication) == []
    assert [dispute.span for dispute in list_open_disputes(start_gold(document, work).adjudication)] == [
        ((8, 9),)
    ]


def test_gold_can_take_an_imported_value_from_outside_the_scheme(document, lead, work, client_of):
    row = work[1].markables.get(markable_id="markable_4")
    row.state = row.state.replace("pleonastic", "Expletive")
    row.save()
    gold, client = start_gold(document, work), client_of(lead)
    decide(client, gold, client.get(f"/annotations/{gold.pk}/disputes/").json()["disputes"][0], "second")
    assert get_functions(gold)[1] == "Expletive"


def test_only_gold_holds_decisions(work):
    state = {"id": "decision_1", "level": DECISIONS, "span": [[0, 1]]}
    change = msgspec.convert({"id": "decision_1", "level": DECISIONS, "seen": None, "state": state}, Change)
    with pytest.raises(InputError, match="no level"):
        apply_edit(annotation=work[0], edit=Edit(id="12345678", changes=[change]), author=None)


def test_practice_is_offered_once_a_text_has_gold(document, lead, first, label, client_of):
    client, page = client_of(lead), f"/texts/{document.text_id}/"
    annotation = label(first, "event")
    assert "Use for practice" not in client.get(page).text
    start_gold(document, [annotation])
    assert "Use for practice" in client.get(page).text


def test_a_trainee_sees_gold_only_after_answering_and_the_first_answer_counts(
    document, lead, first, second, label, client_of
):
    teacher, trainee = client_of(lead), client_of(second)
    teacher.post(f"/texts/{document.text_id}/training/", {"training": "on"})
    document.text.refresh_from_db()
    assert not document.text.training

    start_gold(document, [label(first, "event", "pleonastic", "event")])
    path = f"/annotations/{label(second, 'event', 'event').pk}/practice/"
    assert trainee.get(path).status_code == 404
    teacher.post(f"/texts/{document.text_id}/training/", {"training": "on"})
    label(second, "event", "pleonastic")
    answers = trainee.get(path).json()["answers"]
    assert [(answer["labels"], answer["right"]) for answer in answers] == [
        ({"type": "event"}, {"type": True}),
        ({"type": "pleonastic"}, {"type": False}),
    ]
    label(second, "event", "pleonastic", "event")

    teacher.post(f"/texts/{document.text_id}/training/", {"training": "off"})
    page = teacher.get(f"/projects/{document.text.project_id}/agreement/").text
    assert "nothing to compare" in page
    assert "1 edited after its annotator saw gold" in page


def test_gold_with_open_decisions_cannot_be_used_for_practice(document, work):
    start_gold(document, work)
    with pytest.raises(InputError, match="open decision"):
        set_training(document.text, training=True)
