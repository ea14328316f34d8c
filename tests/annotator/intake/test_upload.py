import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from annotator.intake.forms import DraftForm
from annotator.intake.models import Draft
from annotator.intake.services.drafts import start_import
from annotator.projects.models import Role
from annotator.texts.models import Document
from annotator.texts.selectors import load_tokens
from tests.support.builders import run_jobs
from tests.support.html_forms import open_form
from tests.support.raw_texts import ENGLISH, GERMAN, PAIRS, encode_csv, encode_lines, encode_xlsx

LANGUAGES = {"name": "bridge", "language_0": "English", "language_1": "de"}
PASTED = LANGUAGES | {"text_0": " ".join(ENGLISH), "text_1": " ".join(GERMAN)}


@pytest.fixture
def browser(client_of, lead):
    return client_of(lead)


@pytest.fixture
def upload(browser, project):
    return lambda data: browser.post(f"/projects/{project.pk}/add-text/", data, follow=True)


def click_button(browser, button, **fields):
    return browser.post(Draft.objects.get().get_absolute_url(), fields | {button: ""}, follow=True)


def test_the_preview_comes_before_anything_is_added(upload, browser, project):
    german = SimpleUploadedFile("b.txt", encode_lines(GERMAN).decode().encode("cp1252"))
    page = upload(LANGUAGES | {"text_0": "It is <b>shut</b>. Wait.", "file_1": german})
    assert page.context["previews"][0].rows[1] == [("en", "Wait."), ("de", GERMAN[1])]
    assert "Windows-1252" in page.text
    assert "&lt;b&gt;shut" in page.text
    assert not project.texts.exists()
    assert not project.jobs.exists()

    click_button(browser, "import", **LANGUAGES)
    run_jobs()
    assert list(map(str, Document.objects.all())) == ["bridge (EN)", "bridge (DE)"]
    assert [line["kind"] for line in project.jobs.get().report] == ["done", "done"]
    assert not Draft.objects.exists()


def test_a_corrected_encoding_reaches_the_job(upload, browser):
    upload({"language_0": "de", "file_0": SimpleUploadedFile("price.txt", "Es kostet 5 €.".encode("latin9"))})
    assert "5 €." in click_button(browser, "update", language_0="de", encoding_0="iso8859-15").text
    click_button(browser, "import", language_0="de", encoding_0="iso8859-15")
    run_jobs()
    assert "€" in load_tokens(Document.objects.get(text__name="price")).words


def test_swapped_languages_are_corrected_with_one_button(upload, browser, project):
    page = upload(PASTED | {"text_0": PASTED["text_1"], "text_1": PASTED["text_0"]})
    assert "are the languages swapped?" in page.text
    click_button(browser, "import", **LANGUAGES)
    assert not project.jobs.exists()
    assert click_button(browser, "swap", **LANGUAGES).context["previews"][0].rows[0][0] == ("de", GERMAN[0])


def test_a_workbook_is_previewed_in_pairs_and_can_be_discarded(upload, browser):
    page = upload({"parallel": SimpleUploadedFile("pairs.xlsx", encode_xlsx(one=PAIRS))})
    assert [tuple(text for _, text in row) for row in page.context["previews"][0].rows] == PAIRS
    click_button(browser, "discard")
    assert not Draft.objects.exists()


def test_a_failed_job_leaves_nothing_and_can_be_retried(upload, browser, project, monkeypatch):
    upload(PASTED)
    click_button(browser, "import", **LANGUAGES)
    with monkeypatch.context() as patch:
        patch.setenv("PARCOR_SPACY_MODEL_DE", "no_such_model")
        run_jobs()
    job = project.jobs.get()
    assert job.failed
    assert "no_such_model could not be loaded" in job.message
    assert not project.texts.exists()
    browser.post(f"/jobs/{job.pk}/retry/")
    run_jobs()
    assert Document.objects.count() == 2


def test_a_translation_joins_its_text(browser, document):
    browser.post(f"/texts/{document.text_id}/add-translation/", {"language_0": "de", "text_0": GERMAN[0]})
    click_button(browser, "import", name=Draft.objects.get().name, language_0="de")
    run_jobs()
    assert [member.language for member in document.text.documents.all()] == ["en", "de"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (LANGUAGES, "Choose a file or paste a text."),
        (PASTED | {"name": ""}, "A pasted text needs a name."),
        (PASTED | {"language_1": ""}, "Name the language of this text."),
        (PASTED | {"language_1": "Elvish"}, "is not a language"),
        (PASTED | {"language_1": "en"}, "are both English"),
        (LANGUAGES | {"file_0": SimpleUploadedFile("a.txt", b"")}, "a.txt: the file is empty"),
    ],
)
def test_invalid_input_gets_an_error_message(upload, data, message):
    assert message in upload(data).text


def test_old_drafts_are_cleared(upload):
    upload(PASTED)
    Draft.objects.update(created_at=timezone.now() - timedelta(days=2))
    upload(PASTED | {"name": "newer"})
    assert Draft.objects.get().name == "newer"


def test_only_leads_add_text_and_only_owners_see_drafts(upload, client_of, project, document, first, second):
    upload(PASTED)
    draft = Draft.objects.get().get_absolute_url()
    for url in (
        f"/projects/{project.pk}/add-text/",
        f"/texts/{document.text_id}/add-translation/",
        f"/documents/{document.pk}/premark/",
        draft,
    ):
        assert client_of(first).post(url, PASTED).status_code == 404
    second.memberships.update(role=Role.LEAD)
    assert client_of(second).get(draft).status_code == 404


def test_a_second_click_that_overlaps_the_first_imports_nothing_more(upload, browser, project, monkeypatch):
    upload(PASTED)
    is_valid = DraftForm.is_valid

    def import_then_validate(form):
        start_import(Draft.objects.get())
        return is_valid(form)

    monkeypatch.setattr(DraftForm, "is_valid", import_then_validate)
    assert click_button(browser, "import", **LANGUAGES).status_code == 404
    assert (project.jobs.count(), Draft.objects.count()) == (1, 0)


def submit_preview(browser, button, **fields):
    """Submit the preview's form with the values that the page holds."""
    return open_form(browser, Draft.objects.get().get_absolute_url(), button).submit(browser, **fields)


def get_first_pair(browser):
    return browser.get(Draft.objects.get().get_absolute_url()).context["previews"][0].rows[0]


def test_a_lead_chooses_columns_and_header_of_a_refused_table(upload, browser, project):
    rows = [("one", "two", "three"), *((english, german, f"Ja. {german}") for english, german in PAIRS)]
    assert (
        "two columns are in German"
        in upload({"parallel": SimpleUploadedFile("a.csv", encode_csv(rows))}).text
    )
    submit_preview(browser, "Update the preview", column_0="English", column_2="de", header="true")
    assert get_first_pair(browser) == [("en", ENGLISH[0]), ("de", f"Ja. {GERMAN[0]}")]
    submit_preview(browser, "Import")
    options = project.jobs.get().arguments["options"]
    assert (options["columns"], options["languages"], options["header"]) == (["1", "3"], ["en", "de"], True)


def test_import_with_changed_settings_shows_their_preview_first(upload, browser, project):
    upload(PASTED)
    submit_preview(browser, "Import", segmented="on")
    assert not project.jobs.exists()
    assert get_first_pair(browser)[0] == ("en", " ".join(ENGLISH))
    submit_preview(browser, "Import")
    assert project.jobs.get().arguments["options"]["segmented"]


def test_import_does_not_use_settings_from_another_tab(upload, browser, project):
    upload({"parallel": SimpleUploadedFile("a.csv", encode_csv(PAIRS))})
    first_tab = open_form(browser, Draft.objects.get().get_absolute_url(), "Import")
    submit_preview(browser, "Update the preview", column_1="")
    first_tab.submit(browser)
    assert not project.jobs.exists()
    assert get_first_pair(browser) == [("en", ENGLISH[0]), ("de", GERMAN[0])]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"language_0": "en", "text_0": ENGLISH[0]}, "with other words or sentences"),
        ({"language_0": "de", "text_0": "\n".join(GERMAN * 9), "aligned": "on"}, "needs a line for each"),
        (
            {"name": "new", "language_0": "en", "text_0": "it " * 5001, "segmented": "on"},
            "sentence 1 has 5,001",
        ),
    ],
    ids=["other words", "line count", "sentence length"],
)
def test_the_preview_offers_no_import_that_would_fail(upload, document, data, message):
    page = upload({"name": document.text.name} | data)
    assert message in page.text
    assert 'name="import"' not in page.text


def test_a_mistyped_language_keeps_the_chosen_files(upload, browser, client_of, project, second):
    files = {
        f"file_{slot}": SimpleUploadedFile(f"{slot}.txt", encode_lines(lines))
        for slot, lines in enumerate([ENGLISH, GERMAN])
    }
    page = upload(LANGUAGES | files | {"language_1": "Gemran"})
    kept_files = dict(re.findall(r'name="(kept_\w+)" value="(\d+)" checked', page.text))
    assert "Use 1.txt, which you chose before" in page.text

    second.memberships.update(role=Role.LEAD)
    other_page = client_of(second).post(f"/projects/{project.pk}/add-text/", LANGUAGES | kept_files)
    assert "Choose a file or paste a text." in other_page.text

    upload(LANGUAGES | kept_files)
    assert get_first_pair(browser) == [("en", ENGLISH[0]), ("de", GERMAN[0])]


def test_a_draft_without_the_column_options_opens_and_imports(upload, browser, project):
    upload({"parallel": SimpleUploadedFile("a.csv", encode_csv([("en", "de"), *PAIRS]))})
    flags = dict.fromkeys(["segmented", "tokenized", "aligned", "trust_languages"], False)
    Draft.objects.update(options=flags | {"languages": ["de"]}, scheme="parcor-spoken")
    assert get_first_pair(browser) == [("de", GERMAN[0])]
    submit_preview(browser, "Import")
    assert project.jobs.get().arguments["options"]["languages"] == ["de"]
