import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from annotator.annotations.models import Annotation
from annotator.annotations.services.store import add_document
from corpus.level import Attribute
from tests.support.builders import build_story
from tests.support.editor_page import (
    build_long_document,
    get_save_indicator,
    get_selection,
    get_token,
    load_saved_markables,
    open_editor,
    press_keys,
)


def test_a_document_is_worked_through_by_keyboard(page_of, first, document):
    page = open_editor(page_of(first), document)
    expect(get_selection(page)).to_have_text("they")
    press_keys(page, "Shift+Digit1 Shift+Digit2 l j")
    expect(get_selection(page)).to_have_text("He")
    press_keys(page, "Digit2 i j p")
    markables = load_saved_markables(page, first)
    assert markables["markable_3"].values == {
        "mention": "pronoun",
        "type": "anaphoric",
        "antecedent": "markable_2;markable_1",
        "split": "split reference",
        "agreement": "plural",
        "position": "subject",
    }
    assert markables["markable_4"].values["antecedent"] == "markable_1"
    assert markables["markable_5"].values == {"mention": "pronoun", "type": "pleonastic"}
    expect(page.get_by_text("0 of 3 left")).to_be_visible()
    open_editor(page, document, "?markable=markable_2")
    expect(get_selection(page)).to_have_text("Mary")
    open_editor(page, document, "?token=8")
    press_keys(page, "ArrowRight")
    expect(get_selection(page)).to_have_text("she")


def test_a_copied_link_opens_a_colleagues_own_annotation_at_that_markable(page_of, first, second, document):
    page = open_editor(
        page_of(first, permissions=["clipboard-read", "clipboard-write"]), document, "?token=2"
    )
    page.get_by_role("button", name="copy link").click()
    expect(page.get_by_text("The link is copied.")).to_be_visible()
    colleague_page = page_of(second)
    colleague_page.goto(page.evaluate("navigator.clipboard.readText()"))
    expect(get_selection(colleague_page)).to_have_text("Mary")


def test_a_distant_antecedent_is_found_by_typing_and_quoted(page_of, first, project):
    page = open_editor(page_of(first), add_document(project, build_long_document()))
    expect(get_selection(page)).to_be_in_viewport()
    expect(get_token(page, 1)).to_have_count(0)
    press_keys(page, "Digit0 l i g Enter")
    assert load_saved_markables(page, first)["markable_2"].values["antecedent"] == "markable_1"
    expect(page.get_by_role("region", name="Antecedent")).to_contain_text("The lighthouse stood")
    expect(get_selection(page)).to_be_in_viewport()


def test_words_are_found_and_marked_without_the_mouse(page_of, first, project):
    page = open_editor(page_of(first), add_document(project, build_long_document()))
    press_keys(page, "Control+f t h e r e")
    expect(page.get_by_role("search")).to_contain_text("1 of 300")
    press_keys(page, "Enter Control+Enter Control+Shift+ArrowLeft Digit3")
    expect(get_selection(page)).to_have_text("happened there")
    created_markables = [
        markable for markable in load_saved_markables(page, first).values() if markable.span == ((11, 13),)
    ]
    assert [markable.values for markable in created_markables] == [{"mention": "np"}]


@pytest.mark.parametrize(
    ("key", "code", "shift", "expected"),
    [("é", "Digit2", False, "John"), ("!", "Digit1", True, "Mary")],
    ids=["French", "German"],
)
def test_keys_work_on_other_layouts(page_of, first, document, key, code, shift, expected):
    page = open_editor(page_of(first), document)
    keyboard = page.context.new_cdp_session(page)
    keyboard.send(
        "Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code, "modifiers": 8 * shift}
    )
    expect(page.locator(".source .antecedent")).to_have_text(expected)
    keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": "?", "code": "Minus", "modifiers": 8})
    expect(page.get_by_role("dialog")).to_contain_text("Fills a slot that the grammar needs")


def test_undo_redo_and_history(page_of, first, document):
    page = open_editor(page_of(first), document)
    press_keys(page, "p x Control+z Control+z")
    assert list(load_saved_markables(page, first).values()) == build_story().mentions
    press_keys(page, "Control+Shift+Z Control+y")
    assert "markable_4" not in load_saved_markables(page, first)
    page.reload()
    expect(get_selection(page)).to_have_text("she")
    press_keys(page, "Shift+H")
    page.get_by_role("listitem").filter(has_text="As it began").get_by_role("button").click()
    expect(page.get_by_text("3 of 3 left")).to_be_visible()
    assert list(load_saved_markables(page, first).values()) == build_story().mentions
    press_keys(page, "Control+z")
    assert load_saved_markables(page, first)["markable_3"].values["type"] == "pleonastic"


def test_finishing_lists_what_is_left_and_can_be_reopened(page_of, first, document):
    page = open_editor(page_of(first), document)
    remark = "<img src=x onerror=alert(1)> who?"
    press_keys(page, "q Shift+C")
    page.keyboard.type(remark)
    press_keys(page, "Escape Digit1 l j Digit1 c i j")
    expect(page.get_by_role("alert")).to_have_text("Cataphoric, but the antecedent comes first.")
    press_keys(page, "Shift+F")
    for expected_text in ("1 pronoun to do, and 1 link to check", "needs function", f"not sure: {remark}"):
        expect(page.get_by_role("dialog")).to_contain_text(expected_text)
    page.get_by_role("button", name="Finish as it is").click()
    expect(page.get_by_text("This document is finished.")).to_be_visible()
    assert Annotation.objects.get(annotator=first).finished_at
    press_keys(page, "ArrowRight p")
    assert "type" not in load_saved_markables(page, first)["markable_5"].values
    page.get_by_role("button", name="Reopen").click()
    expect(page.get_by_role("button", name="Finish")).to_be_visible()
    press_keys(page, "p")
    assert load_saved_markables(page, first)["markable_5"].values["type"] == "pleonastic"


def test_a_lead_can_only_look_at_an_annotators_work(page_of, first, lead, document):
    open_editor(page_of(first), document)
    annotation = Annotation.objects.get(annotator=first)
    page = open_editor(page_of(lead), annotation)
    press_keys(page, "p x ArrowRight")
    expect(get_selection(page)).to_have_text("He")
    expect(get_save_indicator(page)).to_have_text("Read-only")
    expect(page.get_by_text("3 of 3 left")).to_be_visible()


def test_assisted_mode_orders_the_digits_and_records_what_is_accepted(page_of, first, project, document):
    project.assisted = True
    project.save()
    page = page_of(first)
    suggested = {
        "markable_3": {"function": "event", "antecedents": []},
        "markable_4": {"function": "anaphoric", "antecedents": ["markable_1"]},
    }
    page.route("**/suggestions/", lambda route: route.fulfill(json={"pronouns": suggested}))
    open_editor(page, document)
    expect(page.locator(".value.suggested")).to_contain_text("event")
    press_keys(page, "Enter Digit1")
    markables = load_saved_markables(page, first)
    assert markables["markable_3"].origins == {"type": "accepted"}
    assert markables["markable_4"].values["antecedent"] == "markable_1"
    assert markables["markable_4"].origins == {"type": "accepted", "antecedent": "accepted"}


def test_assisted_mode_suggests_by_rules_in_a_new_project(page_of, first, project, document):
    project.assisted = True
    project.save()
    page = open_editor(page_of(first), document, "?markable=markable_4")
    expect(page.locator(".option.suggested")).to_be_visible()
    press_keys(page, "Digit1")
    assert load_saved_markables(page, first)["markable_4"].get_origin("antecedent") == "accepted"


def test_a_relation_other_than_coreference_is_edited_too(page_of, first, project, check_accessible):
    content = build_story()
    coref, *other_levels = content.scheme.levels
    bridge = Attribute(id="bridge", name="bridge", label="Bridge", kind="pointer")
    levels = (replace(coref, attributes=(*coref.attributes, bridge)), *other_levels)
    document = add_document(project, replace(content, scheme=replace(content.scheme, levels=levels)))
    page = open_editor(page_of(first), document)
    page.get_by_label("Add to Bridge").press_sequentially("mary")
    check_accessible(page)
    page.get_by_role("region", name="Bridge").get_by_role("button", name="add").click()
    assert load_saved_markables(page, first)["markable_3"].values == {
        "mention": "pronoun",
        "bridge": "markable_2",
    }
