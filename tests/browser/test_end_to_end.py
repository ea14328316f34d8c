"""From raw text to an export, on a real `parcor start`, by browser alone."""

import json
import zipfile

from playwright.sync_api import expect

from corpus.antecedents import antecedents
from corpus.formats.mmax2 import open_corpus
from tests.support.editor_page import get_save_indicator, get_selection, press_keys
from tests.support.mmax_files import check_mmax2_can_open

ENGLISH = "The baker bought an oven. It was expensive. She liked it. It is raining."
GERMAN = "Die Bäckerin kaufte einen Ofen. Er war teuer. Sie mochte ihn. Es regnet."
PASSWORD = "seven herons wading"


def follow_link(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name, exact=True).last.click()


def click_button(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def invite_member(inviter, newcomer, name, role):
    follow_link(inviter, "People")
    inviter.locator("#id_role").select_option(role)
    click_button(inviter, "Make an invitation link")
    newcomer.goto(inviter.locator("#secret").input_value())
    newcomer.get_by_label("Username").fill(name)
    newcomer.get_by_label("Password", exact=True).fill(PASSWORD)
    newcomer.get_by_label("Password confirmation").fill(PASSWORD)
    click_button(newcomer, "Create account and join")
    return newcomer


def link_antecedent(page, pronoun, words):
    expect(get_selection(page)).to_have_text(pronoun)
    press_keys(page, "Digit0")
    page.keyboard.type(words)
    press_keys(page, "Enter Enter")


def annotate_document(page, last_function):
    follow_link(page, "The oven (EN)")
    link_antecedent(page, "It", "an oven")
    link_antecedent(page, "She", "the baker")
    link_antecedent(page, "it", "an oven")
    press_keys(page, last_function)
    expect(page.get_by_text("0 of 4 left")).to_be_visible()
    expect(get_save_indicator(page)).to_have_text("Saved")


def download_export(lead, path, annotation_label):
    follow_link(lead, "Export")
    lead.get_by_label("Annotation", exact=True).select_option(label=annotation_label)
    click_button(lead, "Export")
    with lead.expect_download() as download:
        lead.get_by_role("link", name="Download").click()
    download.value.save_as(path)
    return path


def test_a_team_gets_from_raw_text_to_an_export(server, new_page, tmp_path):
    admin = new_page()
    server.start().sign_in(admin, "admin")
    admin.goto(f"{server.url}/projects/new/")
    admin.get_by_label("Name").fill("Bakery")
    click_button(admin, "Create project")
    lead = invite_member(admin, new_page(), "lead", "lead")

    follow_link(lead, "Bakery")
    follow_link(lead, "Add raw text")
    lead.get_by_label("Name", exact=True).fill("The oven")
    for group, text in (("Text 1", ENGLISH), ("Text 2", GERMAN)):
        upload = {"name": f"{group}.txt", "mimeType": "text/plain", "buffer": text.encode()}
        lead.get_by_role("group", name=group).get_by_label("Text or subtitle file").set_input_files(upload)
    click_button(lead, "Preview")
    click_button(lead, "Import")
    expect(lead.get_by_text("The oven (DE): 4 sentences")).to_be_visible(timeout=180_000)

    annotate_document(invite_member(lead, new_page(), "first", "annotator"), "p")
    annotate_document(invite_member(lead, new_page(), "second", "annotator"), "e")

    # Observed agreement is 3/4 and chance agreement 9/16, so kappa is 3/7.
    follow_link(admin, "Agreement")
    expect(admin.locator("#kappa").get_by_role("row", name="Function")).to_contain_text("0.429")
    expect(admin.locator("#antecedents tbody td").nth(1)).to_have_text("3")

    archive = download_export(lead, tmp_path / "first.zip", "first")
    [document] = open_corpus(archive)
    links = [
        [document.tokens.text(antecedent.span) for antecedent in antecedents(document, pronoun)]
        for pronoun in document.pronouns
    ]
    assert links == [["an oven"], ["The baker"], ["an oven"], []]
    zipfile.ZipFile(archive).extractall(tmp_path / "first")
    check_mmax2_can_open(tmp_path / "first/EN/The oven.mmax", strict=True)

    follow_link(lead, "Texts")
    follow_link(lead, "Import a corpus")
    lead.get_by_label("Or a folder").set_input_files(tmp_path / "first")
    lead.get_by_label("Import as").select_option("lead")
    click_button(lead, "Import")
    expect(lead.get_by_text("Finished.")).to_be_visible(timeout=30_000)
    [reimported] = open_corpus(download_export(lead, tmp_path / "again.zip", "lead"))
    assert (reimported.tokens, reimported.scheme, reimported.markables) == (
        document.tokens,
        document.scheme,
        document.markables,
    )
    metrics = json.loads(
        server.run("agreement", "--project", "Bakery", "--annotators", "first", "lead", "--json")
    )
    assert (metrics["attributes"]["type"]["kappa"], metrics["antecedent"]["exact"]) == (1, 3)
