from playwright.sync_api import expect

from annotator.alignments.services.aligning import load_alignment
from annotator.texts.services import create_document
from tests.support.alignment_fixtures import ENGLISH, GERMAN, get_group_sides
from tests.support.builders import build_tokens


def test_a_lead_corrects_the_sentences_and_imports_links(page_of, lead, project, check_accessible):
    english = create_document(project=project, name="trip", language="en", tokens=build_tokens(*ENGLISH))
    german = create_document(project=project, name="trip", language="de", tokens=build_tokens(*GERMAN))
    page = page_of(lead)
    page.goto(english.text.get_absolute_url())
    page.get_by_role("link", name="Alignment EN–DE").click()
    page.get_by_role("navigation", name="Alignment").get_by_text("All sentences").click()
    page.get_by_role("button", name="Move DE 3 down").click()
    expect(page.get_by_text("Fixed", exact=True)).to_have_count(2)
    assert get_group_sides(load_alignment(english, german).groups)[1:3] == [((1,), (1,)), ((2,), (2, 3))]

    page.get_by_role("button", name="Release").last.click()
    expect(page.get_by_text("Fixed", exact=True)).to_have_count(1)
    page.get_by_role("link", name="To check").click()
    expect(page.locator("tr[aria-current]")).to_contain_text("Tomas")
    expect(page.get_by_role("button", name="Confirm and go to the next")).to_be_focused()
    check_accessible(page)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert load_alignment(english, german).groups[2].fixed

    page.get_by_role("link", name="Word links").click()
    file = {"name": "own.align", "mimeType": "text/plain", "buffer": b"0-0\n1-1\n\n\n\n"}
    page.get_by_label("Links", exact=True).set_input_files(file)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Imported 2 links for 5 sentence pairs")).to_be_visible()
    check_accessible(page)
