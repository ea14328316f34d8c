"""The editor's part in finishing gold, adjudicating a cataphor and scoring practice."""

from playwright.sync_api import expect

from annotator.annotations.services.store import add_document
from annotator.review.services.gold import set_training, start_gold
from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_story, build_tokens
from tests.support.editor_page import open_editor, press_keys
from tests.support.rewrites import annotate


def test_gold_can_be_finished_only_without_open_decisions(page_of, lead, document, first, second):
    sources = [
        annotate(document, first, build_pronoun(3, 5, type="event")),
        annotate(document, second, build_pronoun(3, 5, type="pleonastic")),
    ]
    page = open_editor(page_of(lead), start_gold(document, sources))
    queue, dialog = page.get_by_role("region", name="Adjudication"), page.get_by_role("dialog")
    expect(queue).to_contain_text("1 of 1 decision left")
    press_keys(page, "Shift+F")
    expect(dialog).to_contain_text("Gold cannot be finished with 1 decision")
    expect(dialog.get_by_role("button", name="Finish")).to_have_count(0)
    press_keys(page, "Escape Digit1")
    expect(queue).to_contain_text("Everything is decided")
    press_keys(page, "Shift+F")
    dialog.get_by_role("button", name="Finish").click()
    expect(page.get_by_text("This document is finished.")).to_be_visible()


def test_a_cataphoric_choice_names_its_antecedent(page_of, lead, project, first, second):
    markables = [build_noun_phrase(1, (0, 1)), build_pronoun(2, 3), build_noun_phrase(3, (6, 7))]
    content = build_document(
        build_tokens("Ida left .", "She woke , Eva did ."), markables, scheme="parcorfull"
    )
    document = add_document(project, content)
    chain = {"coref_class": "set_1"}
    sources = [
        annotate(
            document,
            first,
            build_noun_phrase(1, (0, 1), **chain),
            build_pronoun(2, 3, type="anaphoric", **chain),
        ),
        annotate(
            document,
            second,
            build_noun_phrase(3, (6, 7), **chain),
            build_pronoun(2, 3, type="cataphoric", **chain),
        ),
    ]
    page = open_editor(page_of(lead), start_gold(document, sources), "?token=3")
    choice = page.get_by_role("region", name="Adjudication").get_by_role("button", name="second")
    expect(choice).to_contain_text("→ “Eva”")
    expect(choice).not_to_contain_text("no earlier mention")


def test_the_practice_score_counts_the_pronouns_that_were_missed(page_of, project, first, second):
    document = add_document(project, build_document(build_story().tokens, [build_pronoun(3, 5)]))
    labelled = [build_pronoun(number, index, type="event") for number, index in ((3, 5), (4, 8), (5, 12))]
    start_gold(document, [annotate(document, first, *labelled)])
    set_training(document.text, training=True)
    page = open_editor(page_of(second), document)
    feedback = page.get_by_role("region", name="Practice")
    press_keys(page, "e")
    expect(feedback).to_contain_text("Your score: 1 of 3 pronouns right")
    press_keys(page, "Shift+F")
    page.get_by_role("button", name="Finish now").click()
    expect(feedback.get_by_role("button")).to_contain_text(["He asked", "she answered"])
