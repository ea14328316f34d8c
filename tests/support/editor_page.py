"""Helpers that drive the editor in a browser, and read the saved state."""

from playwright.sync_api import expect

from annotator.annotations.models import Annotation
from annotator.annotations.services.store import load_document
from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_tokens


def open_editor(page, target, query=""):
    page.goto(target.get_absolute_url() + query)
    page.locator("[data-token]").first.wait_for()
    return page


def press_keys(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def get_selection(page):
    return page.locator('[aria-current="true"]')


def get_token(page, position):
    return page.locator(f'[data-token="{position}"]')


def drag_between(page, start, end):
    start.hover()
    page.mouse.down()
    box = end.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=4)
    page.mouse.up()


def get_save_indicator(page):
    return page.locator("[data-saved]")


def load_saved_markables(page, user):
    """The user's markables by id in text order, once the editor says that they are saved."""
    expect(get_save_indicator(page)).to_have_text("Saved")
    return {mention.id: mention for mention in load_document(Annotation.objects.get(annotator=user)).mentions}


def build_long_document(sentence_count=300):
    """A lighthouse (1), then a thing in each further sentence, and at the very end "It" (2)."""
    tokens = build_tokens(
        "The lighthouse stood .", *["A thing happened there ."] * sentence_count, "It fell ."
    )
    noun_phrases = [
        build_noun_phrase(10 + index, (4 + 5 * index, 6 + 5 * index)) for index in range(sentence_count)
    ]
    return build_document(
        tokens,
        [build_noun_phrase(1, (0, 2)), *noun_phrases, build_pronoun(2, len(tokens.words) - 3)],
        name="long",
    )
