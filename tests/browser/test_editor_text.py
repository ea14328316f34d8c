"""A text field or dialog saves against the revision that it opened with."""

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from annotator.annotations.models import Annotation
from annotator.annotations.services.edits import revise_annotation
from annotator.annotations.services.lifecycle import set_finished
from annotator.annotations.services.store import add_document
from corpus.level import Attribute
from tests.support.builders import build_pronoun, build_story
from tests.support.editor_page import get_save_indicator, load_saved_markables, open_editor, press_keys


@pytest.fixture
def note_document(project):
    content = build_story()
    coref, *other_levels = content.scheme.levels
    note = Attribute(id="note", name="note", label="Note", kind="freetext")
    levels = (replace(coref, attributes=(*coref.attributes, note)), *other_levels)
    return add_document(project, replace(content, scheme=replace(content.scheme, levels=levels)))


def save_elsewhere(page, user, state):
    """Store `state` for "they", which must complete or delete it, and wait until `page` shows that."""
    annotation = Annotation.objects.get(annotator=user)
    revise_annotation(
        annotation=annotation, author=user, new_states=lambda _: {("coref", "markable_3"): state}
    )
    page.evaluate("dispatchEvent(new Event('online'))")
    expect(page.locator("[data-left]")).to_contain_text("2 of")


def test_a_field_keeps_its_text_and_focus_and_then_shows_both_versions(page_of, first, note_document):
    page = open_editor(page_of(first), note_document)
    page.get_by_label("Note").press_sequentially("mi")
    save_elsewhere(page, first, build_pronoun(3, 5, type="event", note="theirs"))
    page.keyboard.type("x")
    expect(page.get_by_label("Note")).to_have_value("mix")
    assert load_saved_markables(page, first)["markable_3"].values["note"] == "theirs"
    press_keys(page, "Enter")
    expect(page.get_by_role("row", name="Note mix theirs")).to_be_visible()
    page.get_by_role("button", name="Keep mine").click()
    assert load_saved_markables(page, first)["markable_3"].values == {
        "mention": "pronoun",
        "type": "event",
        "note": "mix",
    }


def test_a_field_without_input_follows_the_stored_value(page_of, first, note_document):
    page = open_editor(page_of(first), note_document)
    page.get_by_label("Note").click()
    save_elsewhere(page, first, build_pronoun(3, 5, type="event", note="theirs"))
    expect(page.get_by_label("Note")).to_have_value("theirs")
    page.keyboard.type("!")
    page.get_by_role("button", name="not sure", exact=False).last.click()
    markable = load_saved_markables(page, first)["markable_3"]
    assert (markable.values["note"], markable.unsure) == ("theirs!", True)


def test_a_field_keeps_its_text_when_the_markable_is_deleted(page_of, first, note_document):
    page = open_editor(page_of(first), note_document)
    page.get_by_label("Note").press_sequentially("mine")
    save_elsewhere(page, first, None)
    expect(page.get_by_role("row", name="Note mine not marked")).to_be_visible()


def test_a_comment_shows_both_versions_and_a_discarded_one_cannot_be_undone(page_of, first, document):
    page = open_editor(page_of(first), document)
    press_keys(page, "Shift+C")
    page.keyboard.type("mine")
    save_elsewhere(page, first, replace(build_pronoun(3, 5, type="event"), comment="theirs"))
    press_keys(page, "Enter")
    expect(page.get_by_role("row", name="Comment mine theirs")).to_be_visible()
    page.get_by_role("button", name="Keep the saved one").click()
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    assert load_saved_markables(page, first)["markable_3"].comment == "theirs"


def test_a_comment_is_kept_when_the_document_is_finished_elsewhere(page_of, first, document):
    page = open_editor(page_of(first), document)
    press_keys(page, "Shift+C")
    page.keyboard.type("mine")
    set_finished(Annotation.objects.get(annotator=first), finished=True)
    page.evaluate("dispatchEvent(new Event('online'))")
    expect(page.get_by_text("This document is finished.")).to_be_visible()
    press_keys(page, "Enter")
    expect(page.get_by_role("row", name="Comment mine")).to_be_visible()
    expect(get_save_indicator(page)).to_have_text("1 edit not saved")
    page.get_by_role("button", name="Reopen and keep mine").click()
    assert load_saved_markables(page, first)["markable_3"].comment == "mine"


def test_a_restore_does_not_revert_an_edit_that_the_history_did_not_show(page_of, first, document):
    page = open_editor(page_of(first), document, "?markable=markable_4")
    press_keys(page, "q Shift+H")
    expect(page.get_by_text("not sure: yes")).to_be_visible()
    save_elsewhere(page, first, build_pronoun(3, 5, type="event"))
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_role("alert")).to_contain_text("edited elsewhere")
    expect(page.get_by_text("function: event")).to_be_visible()
    assert load_saved_markables(page, first)["markable_3"].values["type"] == "event"
    page.get_by_role("button", name="Restore").last.click()
    expect(page.get_by_text("3 of 3 left")).to_be_visible()
