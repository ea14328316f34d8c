from msgspec.structs import replace
from playwright.sync_api import expect

from annotator.annotations.models import Annotation
from annotator.annotations.services.store import add_document
from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_story, build_tokens
from tests.support.editor_page import (
    build_long_document,
    drag_between,
    get_selection,
    get_token,
    load_saved_markables,
    open_editor,
    press_keys,
)


def get_bracket(page, markable_id, side, part=0):
    return page.locator(f'[data-markable="{markable_id}"][data-side="{side}"][data-part="{part}"]')


def test_labelling_and_linking(page_of, first, document):
    page = open_editor(page_of(first), document)
    get_token(page, 0).click()
    get_token(page, 2).click(modifiers=["Shift"])
    for value in ("L plural", "J subject"):
        page.get_by_role("button", name=value).click()
    expect(get_selection(page)).to_have_text("He")
    # A clicked button must not keep the focus and swallow Enter.
    press_keys(page, "Enter")
    expect(page.get_by_text("Still needed: function")).to_be_visible()
    values = load_saved_markables(page, first)["markable_3"].values
    assert (values["antecedent"], values["agreement"]) == ("markable_1;markable_2", "plural")


def test_creating_resizing_adding_a_part_and_deleting(page_of, first, document):
    page = open_editor(page_of(first), document)
    drag_between(page, get_token(page, 4), get_token(page, 3))
    page.get_by_role("button", name="New NP").click()
    (markable_id,) = load_saved_markables(page, first).keys() - {
        markable.id for markable in build_story().markables
    }
    drag_between(page, get_bracket(page, markable_id, "start"), get_token(page, 1))
    assert load_saved_markables(page, first)[markable_id].span == ((1, 5),)
    get_token(page, 9).dblclick()
    page.get_by_role("button", name="Add as a part").click()
    assert load_saved_markables(page, first)[markable_id].span == ((1, 5), (9, 10))
    drag_between(page, get_bracket(page, markable_id, "end", 1), get_token(page, 6))
    assert load_saved_markables(page, first)[markable_id].span == ((1, 5),)
    page.get_by_role("button", name="delete").click()
    assert markable_id not in load_saved_markables(page, first)


def test_every_stored_markable_can_be_selected(page_of, first, project):
    spans = [[(0, 4)], [(0, 4)], [(1, 2)], [(2, 6)], [(1, 3), (7, 9)]]
    markables = [
        build_noun_phrase(index, *span, coref_class=f"set_{index}") for index, span in enumerate(spans)
    ]
    document = add_document(project, build_document(build_tokens("a b c d e .", "g h i j"), markables))
    page = open_editor(page_of(first), document)
    for position, row in [(0, 0), (0, 1), (1, 0), (3, 2), (2, 2)]:
        get_token(page, position).click()
        page.locator(".popup .option").nth(row).click()
        press_keys(page, "q")
    assert [markable.unsure for markable in load_saved_markables(page, first).values()] == [True] * 5
    open_editor(page, document, "?markable=markable_0")
    press_keys(page, "q Shift+ArrowDown " * 5)
    assert [markable.unsure for markable in load_saved_markables(page, first).values()] == [False] * 5


def test_a_distant_antecedent_is_linked_after_scrolling(page_of, first, project):
    page = open_editor(page_of(first), add_document(project, build_long_document()))
    page.get_by_role("img", name="Where pronouns are left").click(position={"x": 5, "y": 0})
    get_token(page, 1).click()
    assert load_saved_markables(page, first)["markable_2"].values["antecedent"] == "markable_1"
    expect(get_selection(page)).to_be_in_viewport()
    page.mouse.wheel(0, -4000)
    expect(get_selection(page)).to_have_count(0)
    assert page.evaluate("document.elementFromPoint(400, 300).closest('.line') !== null")


def test_chains_are_listed_merged_and_split(page_of, first, project):
    markables = [
        build_noun_phrase(1, (0, 1), coref_class="set_1"),
        build_pronoun(2, 1, coref_class="set_1"),
        build_noun_phrase(3, (2, 3), coref_class="set_2"),
        build_pronoun(4, 3, coref_class="set_2"),
    ]
    content = build_document(build_tokens("Ida she Doctor her"), markables, scheme="parcorfull")
    page = open_editor(page_of(first), add_document(project, content))
    page.get_by_role("button", name="Chains").click()
    for name in ("Merge Ida", "Merge Doctor"):
        page.get_by_label(name).check()
    page.get_by_role("button", name="Merge the ticked").click()
    assert {markable.values["coref_class"] for markable in load_saved_markables(page, first).values()} == {
        "set_1"
    }
    page.get_by_role("button", name="Split here").last.click()
    assert [markable.values["coref_class"] for markable in load_saved_markables(page, first).values()] == [
        "set_1"
    ] * 3 + ["empty"]


def test_a_double_click_acts_once(page_of, first, project):
    suggested = {"origins": {"type": "automatic"}}
    markables = [
        build_noun_phrase(1, (0, 1)),
        *(replace(build_pronoun(index + 1, index, type="pleonastic"), **suggested) for index in range(1, 5)),
        *(build_pronoun(index + 1, index, type="event", coref_class="set_1") for index in range(5, 9)),
    ]
    document = add_document(project, build_document(build_tokens("Ida" + " it" * 8), markables))
    page = open_editor(page_of(first), document)

    def double_click(locator, expected_edit_count):
        locator.dblclick()
        load_saved_markables(page, first)
        assert Annotation.objects.get(annotator=first).edits.count() == expected_edit_count

    for edit_count, name in enumerate(("P pleonastic", "not a pronoun", "Accept"), 1):
        double_click(page.get_by_role("button", name=name), edit_count)
    double_click(get_bracket(page, "markable_1", "end"), 4)
    expect(get_selection(page)).to_have_text("it")
    page.get_by_role("button", name="Chains").click()
    page.get_by_role("button", name="4 mentions").dblclick()
    double_click(page.get_by_role("button", name="Take out").first, 5)
    expect(page.get_by_role("button", name="Take out")).to_have_count(3)
    press_keys(page, "Escape")
    double_click(page.get_by_role("button", name="Undo"), 7)
