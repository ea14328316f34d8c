import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from lxml import html

from annotator.alignments.services import aligning
from annotator.alignments.services.aligning import load_alignment, store_sentence_groups
from annotator.alignments.services.store import get_or_create_pair
from annotator.texts.services import create_document
from corpus.alignment import Group
from tests.support.alignment_fixtures import GROUPS, get_group_sides
from tests.support.builders import build_tokens, run_jobs
from tests.support.html_forms import open_form

pytestmark = pytest.mark.slow


@pytest.fixture
def browser(client_of, lead):
    return client_of(lead)


def get_page(browser, pair, path=""):
    return html.fromstring(browser.get(pair.get_absolute_url() + path).text)


def click_button(browser, tree, label, row=None):
    """Submit the form of the button with `label` as a browser would, and return the resulting page."""
    scope = tree if row is None else tree.xpath("//tbody/tr")[row]
    [button] = scope.xpath(".//button[@aria-label=$label or normalize-space()=$label]", label=label)
    form = (
        tree.get_element_by_id(button.get("form"))
        if button.get("form")
        else next(button.iterancestors("form"))
    )
    data = dict(form.form_values())
    if button.get("name"):
        data[button.get("name")] = button.get("value", "")
    return html.fromstring(browser.post(form.action, data, follow=True).text)


def load_groups(pair):
    return load_alignment(pair.source, pair.target).groups


@pytest.mark.parametrize(
    ("label", "row", "fixed"),
    [
        ("Confirm", 1, [((1,), (1, 2))]),
        ("Merge ↓", 0, [((0, 1), (0, 1, 2))]),
        ("Move DE 2 up", 1, [((0,), (0, 1)), ((1,), (2,))]),
        ("Move DE 3 down", 1, [((1,), (1,)), ((2,), (2, 3))]),
        ("Move EN 5 up", 4, [((3, 4), (4,)), ((), (5,))]),
        ("EN 2 with DE 2", 1, [((1,), (1,)), ((), (2,))]),
        ("EN 4 alone", 3, [((3,), ()), ((), (4,))]),
    ],
)
def test_a_correction_is_fixed_and_survives_aligning_again(browser, pair, label, row, fixed):
    tree = click_button(browser, get_page(browser, pair, "groups/"), label, row)
    assert get_group_sides(group for group in load_groups(pair) if group.fixed) == fixed
    click_button(browser, tree, "Align again around fixed groups")
    assert get_group_sides(group for group in load_groups(pair) if group.fixed) == fixed
    assert [index for group in load_groups(pair) for index in group.target] == list(range(6))


def test_a_released_group_goes_back_to_the_aligner(browser, pair):
    tree = click_button(browser, get_page(browser, pair, "groups/"), "Merge ↓", 0)
    click_button(browser, click_button(browser, tree, "Release", 0), "Align again around fixed groups")
    assert get_group_sides(load_groups(pair)) == GROUPS


@pytest.mark.parametrize("newer", ["Confirm", "Move DE 3 down"])
def test_a_stale_page_changes_nothing(browser, pair, newer):
    stale = get_page(browser, pair, "groups/")
    click_button(browser, stale, newer, 1)
    before = load_groups(pair)
    assert "nothing was saved" in click_button(browser, stale, "Merge ↓", 0).text_content()
    assert load_groups(pair) == before
    click_button(browser, stale, "Confirm", 4)
    assert load_groups(pair)[4].fixed


def test_checking_goes_from_the_least_certain_group(browser, pair):
    for row, confidence in zip(pair.groups.all(), [0.8, 0.99, 0.2, 0.95, 0.5], strict=True):
        pair.groups.filter(pk=row.pk).update(confidence=confidence)
    tree = get_page(browser, pair)
    for word in ("Tomas", "Barcelona", "Anna"):
        assert word in tree.xpath("string(//tr[@aria-current])")
        tree = click_button(browser, tree, "Confirm and go to the next")
    assert "No doubtful groups" in tree.text_content()
    assert [group.fixed for group in load_groups(pair)] == [True, False, True, False, True]


def test_impossible_corrections_are_refused(browser, pair):
    first, _, third, *_ = pair.groups.values_list("pk", flat=True)
    url = pair.get_absolute_url() + "correct/"
    assert "Only neighbouring" in browser.post(url, {"group": first, "neighbour": third}, follow=True).text
    assert "lies outside" in browser.post(url, {"group": first, "cut": "2,0"}, follow=True).text
    assert browser.post(url, {"group": first, "cut": "-1,0"}).status_code == 400
    assert get_group_sides(load_groups(pair)) == GROUPS


@pytest.mark.parametrize(
    "path", ["", "groups/", "correct/", "again/", "words/", "words/align/", "words/remove/", "download/"]
)
def test_only_leads_reach_an_alignment(client_of, first, pair, path):
    assert client_of(first).post(pair.get_absolute_url() + path).status_code == 404


def test_documents_of_different_texts_have_no_alignment(browser, english, document):
    assert browser.get(f"/alignments/{english.pk}/{document.pk}/").status_code == 404


def test_a_long_text_is_paged_and_stays_text(browser, project, django_assert_max_num_queries):
    tokens = build_tokens(*(f"<b>{index}</b> ." for index in range(120)))
    source, target = (
        create_document(project=project, name="long", language=code, tokens=tokens) for code in ("en", "ar")
    )
    store_sentence_groups(source, target, [Group((index,), (index,)) for index in range(120)])
    pair = get_or_create_pair(source, target)
    with django_assert_max_num_queries(14):
        tree = get_page(browser, pair, "groups/?page=2")
    assert tree.xpath("//span[@dir='rtl']/text()") == [f"<b>{index}</b> ." for index in range(50, 100)]
    click_button(browser, tree, "Move AR 51 up")
    assert get_group_sides(load_groups(pair))[49:51] == [((49,), (49, 50)), ((50,), ())]


def test_a_book_shows_progress_instead_of_waiting(browser, english, german, monkeypatch):
    monkeypatch.setattr(aligning, "MAX_INLINE_TOKENS", 10)
    pair = get_or_create_pair(english, german)
    assert pair.get_absolute_url() in browser.get(english.text.get_absolute_url()).text
    assert get_page(browser, pair, "groups/").xpath("//*[@data-progress-url]")
    run_jobs()
    assert "Tomas" in get_page(browser, pair, "groups/").text_content()


def test_a_failed_word_job_is_retried_from_the_page(browser, pair, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setenv("PARCOR_WORD_MODEL", str(tmp_path))
        click_button(browser, get_page(browser, pair, "words/"), "Align words now")
        run_jobs()
    tree = get_page(browser, pair, "words/")
    assert "lacks config.json" in tree.text_content()
    click_button(browser, tree, "Try again")
    run_jobs()
    assert "All sentence pairs are word-aligned" in get_page(browser, pair, "words/").text_content()


def test_links_are_uploaded_and_downloaded_in_either_direction(browser, pair):
    def upload(content):
        data = {"links": SimpleUploadedFile("own.align", content), "first": "target"}
        return browser.post(pair.get_absolute_url() + "words/", data, follow=True).text

    assert "own.align, line 4: the link 7-0 lies outside" in upload(b"0-0\n\n\n7-0\n\n")
    assert "Imported 2 links for 5 sentence pairs" in upload(b"3-4\n7-9\n\n\n\n")
    response = browser.get(pair.get_absolute_url() + "download/")
    archive = zipfile.ZipFile(io.BytesIO(response.getvalue()))
    assert archive.read("trip.en-de.align") == b"4-3\n9-7\n\n\n\n"
    click_button(browser, get_page(browser, pair, "words/"), "Remove the imported links")
    assert load_alignment(pair.source, pair.target).links == []


def test_an_outdated_page_neither_replaces_nor_removes_imported_links(client_of, lead, pair):
    client, url = client_of(lead), pair.get_absolute_url() + "words/"

    def upload(form, links):
        return form.submit(client, first="source", links=SimpleUploadedFile("own.align", links + b"\n" * 5))

    upload(open_form(client, url, "Import"), b"0-0")
    replace, remove = (
        open_form(client, url, label)
        for label in ("Import, replacing the last import", "Remove the imported links")
    )
    upload(open_form(client, url, "Import, replacing the last import"), b"1-1")
    assert "changed after you opened the page" in upload(replace, b"2-2").text
    assert "changed after you opened the page" in client.get(remove.submit(client).url).text
    assert load_alignment(pair.source, pair.target).links == [(1, 1)]
