import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from annotator.alignments.services.aligning import store_sentence_groups
from annotator.alignments.services.store import get_or_create_pair, store_automatic_links
from annotator.annotations.services.store import add_document
from corpus.alignment import Group
from corpus.formats.mmax2 import read_document
from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_story, build_tokens
from tests.support.editor_page import get_selection, get_token, load_saved_markables, open_editor, press_keys

GROUPS = [Group((0,), (0,)), Group((1,), (1,))]


@pytest.fixture
def arabic(project, document):
    tokens = build_tokens("قابل جون ماري ، وتحدثا .", "سأل هو ، وأجابت هي 👩‍🔬 .")
    translated = add_document(
        project, build_document(tokens, [build_noun_phrase(1, (1, 2)), build_pronoun(2, 7)], language="ar")
    )
    store_sentence_groups(document, translated, GROUPS)
    return translated


def align_words(document, arabic):
    store_automatic_links(
        get_or_create_pair(document, arabic), zip(GROUPS, [[(0, 1), (2, 2)], [(8, 7)]], strict=True)
    )


def test_the_translation_stands_beside_its_sentence_and_is_highlighted_once_aligned(
    page_of, first, document, arabic
):
    page = open_editor(page_of(first), document)
    expect(page.locator(".line").nth(1).locator(".translated")).to_contain_text("سأل هو")
    expect(page.get_by_text("aligning words")).to_be_visible()
    press_keys(page, "p Digit2")
    align_words(document, arabic)
    expect(page.locator(".translated .aligned")).to_have_text("هو")
    expect(page.locator(".translated .antecedent")).to_have_text("جون")
    press_keys(page, "Shift+T")
    expect(page.locator(".translated")).to_have_count(0)


def test_a_digit_stays_with_its_phrase_wherever_the_line_breaks(page_of, first, project):
    tokens = build_tokens("a thing and " * 9 + "then it fell .")
    noun_phrases = [build_noun_phrase(index, (3 * index, 3 * index + 2)) for index in range(9)]
    document = add_document(project, build_document(tokens, [*noun_phrases, build_pronoun(9, 28)]))
    page = open_editor(page_of(first), document)
    expect(page.locator("[data-digit]")).to_have_count(9)
    for width in range(820, 960, 20):
        page.set_viewport_size({"width": width, "height": 720})
        for index in range(9):
            digit, word = (
                page.locator(f'[data-digit="{9 - index}"]').bounding_box(),
                get_token(page, 3 * index).bounding_box(),
            )
            assert (digit["x"], digit["y"]) == pytest.approx((word["x"], word["y"]), abs=15), (width, index)


def test_right_to_left_text_runs_and_is_resized_the_right_way(page_of, first, document, arabic):
    page = open_editor(page_of(first), arabic)
    expect(get_selection(page)).to_have_text("هو")
    assert get_token(page, 0).bounding_box()["x"] > get_token(page, 1).bounding_box()["x"]
    press_keys(page, "Digit1 Shift+ArrowLeft")
    assert load_saved_markables(page, first)["markable_1"].span == ((1, 3),)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_view_is_accessible_and_fits_a_small_screen(
    page_of, first, document, arabic, check_accessible, theme
):
    align_words(document, arabic)
    page = open_editor(page_of(first, color_scheme=theme), document)
    expect(page.locator(".translated").first).to_be_visible()
    for keys in ("ArrowRight", "Digit2 i", "Digit0", "Escape Control+f a", "Escape ?", "Escape Shift+F"):
        press_keys(page, keys)
        check_accessible(page)
    for keys, expected_text in (
        ("Escape Shift+L", "Take out"),
        ("Escape Shift+H", "As it began"),
        ("Escape Shift+C", "Save"),
    ):
        press_keys(page, keys)
        expect(page.get_by_role("dialog")).to_contain_text(expected_text)
        check_accessible(page)
    press_keys(page, "Escape")
    for name in ("Finish", "not a pronoun", "O non-subject"):
        expect(page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("path", ["pcc/maz-10374.mmax", "parcorfull/TED/EN/000_779.mmax"])
def test_an_imported_corpus_is_edited_in_its_own_scheme(page_of, first, project, real_data, path):
    content = read_document(real_data / "mmax2" / path)
    last = content.pronouns[-1]
    page = open_editor(page_of(first), add_document(project, content), f"?markable={last.id}")
    expect(get_selection(page)).to_have_text(content.tokens.text(last.span))
    press_keys(page, "Backspace a Digit1")
    expect(page.locator(".source .antecedent").first).to_be_visible()
    assert any(
        markable != content.by_key[markable.key] for markable in load_saved_markables(page, first).values()
    )
    press_keys(page, "Control+z Control+z Control+z")
    assert all(
        markable == content.by_key[markable.key] for markable in load_saved_markables(page, first).values()
    )


@pytest.mark.parametrize("width", [768, 1000, 1130])
def test_a_narrow_window_shows_every_control_and_a_readable_translation(
    page_of, first, project, document, width
):
    translated = add_document(project, replace(build_story(), language="de"))
    store_sentence_groups(document, translated, GROUPS)
    page = open_editor(page_of(first, viewport={"width": width, "height": 720}), document)
    assert page.locator(".translated").first.bounding_box()["width"] > 240
    for control in page.get_by_role("navigation", name="Editor").get_by_role("button").all():
        expect(control).to_be_in_viewport(ratio=1)
