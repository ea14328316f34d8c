from playwright.sync_api import expect

from tests.support.editor_page import get_save_indicator, load_saved_markables, open_editor, press_keys


def click(page, role, name):
    page.get_by_role(role, name=name, exact=True).click()


def test_a_lead_adapts_a_scheme_while_an_annotator_is_offline(
    page_of, first, lead, project, document, check_accessible
):
    editor = open_editor(page_of(first), document)
    press_keys(editor, "e")
    load_saved_markables(editor, first)
    editor.context.set_offline(True)
    press_keys(editor, "e")
    expect(get_save_indicator(editor)).to_contain_text("1 edit kept")

    page = page_of(lead)
    page.goto(project.get_absolute_url())
    for link in ("Schemes", "parcor-spoken", "Copy"):
        click(page, "link", link)
    page.get_by_label("Name").fill("ours")
    click(page, "button", "Add the scheme")
    for link in ("Schemes", "parcor-spoken", "Move documents"):
        click(page, "link", link)
    click(page, "button", "Show what this affects")
    expect(page.get_by_text("No stored value is affected")).to_be_visible()
    click(page, "button", "Apply the change")

    click(page, "link", "ours")
    click(page, "link", "Edit type")
    check_accessible(page)
    page.get_by_label("Value 4", exact=True).fill("abstract")
    page.get_by_label("Key 4", exact=True).fill("p")
    click(page, "button", "Show what this affects")
    expect(page.get_by_role("alert")).to_contain_text("the key p would stand for both")
    page.get_by_label("Key 4", exact=True).fill("b")
    click(page, "button", "Show what this affects")
    expect(page.locator(".effect")).to_contain_text("1 markable in 1 annotation")
    expect(page.locator(".effect mark")).to_have_text("they")
    check_accessible(page)
    click(page, "button", "Apply the change")

    click(page, "link", "Guidelines")
    click(page, "link", "Edit the guidelines")
    page.get_by_role("textbox").fill("Use **abstract** for facts.")
    click(page, "button", "Save the guidelines")
    check_accessible(page)

    editor.context.set_offline(False)
    load_saved_markables(editor, first)
    press_keys(editor, "b")
    functions = [markable.values.get("type") for markable in load_saved_markables(editor, first).values()]
    assert functions == [None, None, "abstract", "abstract", "abstract"]
    with editor.context.expect_page() as opened:
        click(editor, "link", "Guidelines")
    expect(opened.value.locator("article strong")).to_have_text("abstract")
    expect(opened.value.get_by_role("row", name="abstract b")).to_be_visible()
