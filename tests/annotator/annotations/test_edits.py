from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from msgspec.structs import replace

from annotator.annotations.services.store import (
    add_document,
    count_progress,
    get_or_create_annotation,
    load_document,
    write_annotation,
)
from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_story, build_tokens


def load_markable(annotation, number):
    return load_document(annotation).by_key.get(("coref", f"markable_{number}"))


def test_an_edit_applies_once_however_often_it_is_sent(tab, annotation):
    change = tab.change(3, values={"type": "event"})
    assert tab.send(change, id="first-edit").json() == {"version": 1}
    tab.label(3, type="pleonastic")
    assert tab.send(change, id="first-edit").json() == {"version": 1}
    assert load_markable(annotation, 3).values["type"] == "pleonastic"
    assert annotation.edits.count() == 2


@pytest.mark.parametrize(
    ("invalid_fields", "cause"),
    [
        ({"values": {"type": "verb"}}, "'verb' is not a value of 'type'"),
        ({"values": {"colour": "red"}}, "no attribute 'colour'"),
        ({"values": {"antecedent": "markable_99"}}, "no markable markable_99"),
        ({"values": {"antecedent": "markable_4"}}, "not a value of 'antecedent'"),
        ({"values": {"coref_class": "my chain"}}, "not a value of 'coref_class'"),
        ({"span": [[8, 99]]}, "not a span"),
        ({"span": []}, "not a span"),
        ({"span": "8"}, "Expected `array`"),
        ({"comment": "a\x00b"}, "control character"),
        ({"comment": "a" * 5001}, "at most 5,000"),
        ({"id": "markable_5"}, "another id"),
    ],
)
def test_a_refused_edit_names_the_cause_and_stores_nothing(tab, annotation, invalid_fields, cause):
    response = tab.send(tab.change(3, values={"type": "event"}), tab.change(4, **invalid_fields))
    assert (response.status_code, cause in response.json()["detail"]) == (400, True), response.json()
    assert load_document(annotation).markables == build_story().markables


@pytest.mark.parametrize(
    "body", [b"", b"{", b"\xff", b"[]", b'{"id": "short", "changes": []}', b"[" * 50_000]
)
def test_what_is_not_an_edit_is_refused(tab, body):
    assert tab.post("edits/", body).status_code == 400


def test_an_oversized_edit_is_refused(tab, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 2**20
    response = tab.send(tab.change(3, comment="a" * 2**20))
    assert (response.status_code, response.json()) == (413, {"detail": "an edit may have at most 1 MB"})


def test_two_tabs_conflict_only_on_the_same_markable(tab, tab_of, first, annotation):
    other_tab = tab_of(first, annotation)
    assert tab.label(3, type="event").status_code == other_tab.label(4, type="pleonastic").status_code == 200
    response = other_tab.send(
        other_tab.change(5, values={"type": "event"}), other_tab.change(3, values={"type": "pleonastic"})
    )
    assert response.status_code == 409
    assert [
        (current["id"], current["state"]["values"]["type"]) for current in response.json()["current"]
    ] == [("markable_3", "event")]
    assert "type" not in load_markable(annotation, 5).values
    assert [entry["id"] for entry in tab.get("changes/", since=1).json()["changed"]] == ["markable_4"]


def test_no_tab_leaves_a_dangling_pointer(tab, tab_of, first, annotation):
    other_tab = tab_of(first, annotation)
    tab.send(tab.change(1, deleted=True))
    assert other_tab.label(4, type="anaphoric", antecedent="markable_1").status_code == 409
    other_tab.label(5, type="anaphoric", antecedent="markable_2")
    response = tab.send(tab.change(2, deleted=True))
    assert (response.status_code, [current["id"] for current in response.json()["current"]]) == (
        409,
        ["markable_5"],
    )
    assert (
        other_tab.send(
            other_tab.change(2, deleted=True), other_tab.change(5, values={"antecedent": "empty"})
        ).status_code
        == 200
    )


def test_a_new_markable_can_be_linked_in_the_same_edit_and_deleted_and_brought_back(tab, annotation):
    creation = tab.change(987654321, span=[[0, 1], [2, 3]], values={"mention": "np"})
    assert tab.send(creation, tab.change(3, values={"antecedent": "markable_987654321"})).status_code == 200
    tab.send(tab.change(987654321, deleted=True), tab.change(3, values={"antecedent": "empty"}))
    assert tab.reload().send(creation | {"seen": tab.revisions["markable_987654321"]}).status_code == 200
    assert load_markable(annotation, 987654321).span == ((0, 1), (2, 3))


def test_an_imported_value_outside_the_scheme_can_be_kept_and_restored(project, first, tab_of):
    content = build_document(build_tokens("It rains"), [build_pronoun(1, 0, type="Expletive", mood="grim")])
    tab = tab_of(first, get_or_create_annotation(add_document(project, content), first))
    assert [tab.label(1, type=value).status_code for value in ("event", "Expletive", "other")] == [
        200,
        200,
        400,
    ]


def test_progress_is_updated_by_each_edit(tab, annotation):
    tab.label(3, type="event")
    tab.label(4, type="anaphoric")
    tab.send(
        tab.change(5, deleted=True),
        tab.change(6, span=[[6, 7]], values={"mention": "pronoun", "type": "event"}),
    )
    annotation.refresh_from_db()
    document = load_document(annotation)
    assert (annotation.pronoun_count, annotation.complete_count) == (3, 2)
    assert count_progress(document.markables, document.scheme, document.tokens) == (3, 2)


def test_opening_and_saving_take_as_many_queries_in_any_size_of_document(project, first, tab_of):
    def count_queries(size):
        markables = [
            build_noun_phrase(0, (0, 1)),
            *(build_pronoun(position, position) for position in range(1, size)),
        ]
        document = add_document(
            project, build_document(build_tokens("it " * size), markables, name=str(size))
        )
        with CaptureQueriesContext(connection) as opening:
            tab = tab_of(first, get_or_create_annotation(document, first))
        count = len(opening)
        with CaptureQueriesContext(connection) as saving:
            assert tab.label(1, type="anaphoric", antecedent="markable_0").status_code == 200
        return count, len(saving)

    assert count_queries(3) == count_queries(3000)


def test_an_edit_for_a_replaced_annotation_is_not_applied(tab, annotation):
    write_annotation(annotation, replace(build_story(), markables=build_story().markables[:3]))
    assert tab.label(3, type="event").status_code == 412
    assert tab.get("changes/").json()["basis"] != tab.content["basis"]
    assert tab.reload().label(3, type="event").status_code == 200


@pytest.mark.django_db(transaction=True)
def test_of_simultaneous_edits_to_one_markable_exactly_one_applies(tab_of, first, annotation):
    tabs = [tab_of(first, annotation) for _ in range(4)]

    def send(number):
        try:
            return tabs[number].send(tabs[number].change(3, comment=str(number))).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        statuses = list(pool.map(send, range(4)))
    assert sorted(statuses) == [200, 409, 409, 409]
    assert load_markable(annotation, 3).comment == str(statuses.index(200))
