from playwright.sync_api import expect

from tests.support.builders import run_jobs
from tests.support.raw_texts import ENGLISH, GERMAN, PAIRS, encode_csv


def test_a_lead_uploads_corrects_and_imports_a_text(page_of, lead, project, check_accessible):
    page = page_of(lead)
    page.goto(project.get_absolute_url())
    page.get_by_role("link", name="Add raw text").click()
    check_accessible(page)

    # The German file goes where the English should, and is not in UTF-8.
    german = {"name": "bridge.txt", "mimeType": "text/plain", "buffer": " ".join(GERMAN).encode("mac-roman")}
    page.get_by_label("Name", exact=True).fill("The bridge")
    page.get_by_role("group", name="Text 1").get_by_label("Text or subtitle file").set_input_files(german)
    page.get_by_role("group", name="Text 2").get_by_label("Or paste the text").fill(" ".join(ENGLISH))
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("alert")).to_contain_text("are the languages swapped?")

    page.get_by_role("button", name="Swap the languages").click()
    expect(page.get_by_role("columnheader").first).to_contain_text("Mac Roman")
    expect(page.get_by_role("row").nth(1).get_by_role("cell")).to_have_text([GERMAN[0], ENGLISH[0]])
    check_accessible(page)

    # Enter in a field updates the preview, and imports nothing.
    page.get_by_label("Name", exact=True).fill("The old bridge")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="The old bridge")).to_be_visible()
    assert not project.jobs.exists()

    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    page.get_by_role("link", name="The old bridge (DE): 4 sentences").click()
    expect(page.locator("body")).to_contain_text("Brücke")


def test_a_lead_keeps_a_file_after_a_typo_and_chooses_its_columns(page_of, lead, project, check_accessible):
    rows = [("id", "en", "de", "MT"), *((index, *pair, f"Ja. {pair[1]}") for index, pair in enumerate(PAIRS))]
    page = page_of(lead)
    page.goto(f"/projects/{project.pk}/add-text/")
    table = {"name": "bridge.csv", "mimeType": "text/csv", "buffer": encode_csv(rows)}
    page.get_by_label("Table, TMX or zip").set_input_files(table)
    page.get_by_role("group", name="Text 2").get_by_label("Language").fill("Gemran")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_label("Use bridge.csv")).to_be_checked()
    check_accessible(page)

    page.get_by_role("group", name="Text 2").get_by_label("Language").fill("German")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_label("Language of column 3")).to_have_value("German")
    check_accessible(page)

    page.get_by_label("Language of column 3").fill("")
    page.get_by_label("Language of column 4").fill("de")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("The settings have changed")).to_be_visible()
    expect(page.get_by_role("row").nth(1).get_by_role("cell")).to_have_text([ENGLISH[0], f"Ja. {GERMAN[0]}"])
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
