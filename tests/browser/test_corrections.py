from playwright.sync_api import expect

from annotator.corrections.services import correct_text
from corpus.corrections import Rewording
from tests.support.editor_page import (
    get_save_indicator,
    get_selection,
    get_token,
    load_saved_markables,
    open_editor,
    press_keys,
)


def test_edits_made_offline_land_on_their_words_after_a_split(
    page_of, first, lead, document, check_accessible
):
    page = open_editor(page_of(first), document)
    page.context.set_offline(True)
    press_keys(page, "e p")
    expect(get_save_indicator(page)).to_contain_text("2 edits kept")

    lead_page = page_of(lead)
    lead_page.goto(document.text.get_absolute_url())
    lead_page.get_by_role("link", name="Correct the text").click()
    lead_page.get_by_role("link", name="Mary", exact=True).click()
    check_accessible(lead_page)
    lead_page.get_by_label("Token", exact=True).fill("Mary Ann")
    lead_page.keyboard.press("Enter")
    expect(lead_page.get_by_role("status").first).to_contain_text("Split “Mary” into “Mary” “Ann”")

    page.context.set_offline(False)
    expect(get_token(page, 3)).to_contain_text("Ann")
    markables = load_saved_markables(page, first)
    labels = {markable.span: markable.values.get("type") for markable in markables.values()}
    assert labels == {
        ((0, 1),): None,
        ((2, 4),): None,
        ((6, 7),): "event",
        ((9, 10),): "pleonastic",
        ((13, 14),): None,
    }

    press_keys(page, "Control+z")
    expect(get_selection(page)).to_have_text("He")
    undone = load_saved_markables(page, first)["markable_4"]
    assert (undone.span, undone.values) == (((9, 10),), {"mention": "pronoun"})


def test_edits_left_in_a_closed_tab_follow_too(page_of, first, document):
    page = open_editor(page_of(first), document)
    context = page.context
    context.set_offline(True)
    press_keys(page, "e")
    expect(get_save_indicator(page)).to_contain_text("1 edit kept")
    page.close()
    correct_text(
        document=document,
        correction=Rewording(0, 2, ("Ask",)),
        seen=document.tokens_digest,
        author=None,
        widen=True,
    )

    context.set_offline(False)
    they = load_saved_markables(open_editor(context.new_page(), document), first)["markable_3"]
    assert (they.span, they.values["type"]) == (((4, 5),), "event")
