"""Adjudication and practice in the editor, and the lead's pages around them."""

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from annotator.annotations.services.store import add_document, load_document
from annotator.review.services.gold import list_open_disputes, set_training, start_gold
from corpus.antecedents import antecedents
from tests.support.builders import build_noun_phrase, build_pronoun, build_story
from tests.support.editor_page import get_save_indicator, get_selection, open_editor, press_keys
from tests.support.rewrites import annotate


def build_anaphor(number, position, antecedent):
    values = {"agreement": "singular", "position": "subject", "antecedent": f"markable_{antecedent}"}
    return build_pronoun(number, position, type="anaphoric", **values)


@pytest.fixture
def work(document, first, second):
    first_annotation = annotate(
        document, first, build_pronoun(3, 5, type="event"), build_anaphor(4, 8, 1), build_anaphor(5, 12, 1)
    )
    commented_pronoun = replace(build_pronoun(3, 5, type="pleonastic"), comment="Hard to say")
    return first_annotation, annotate(
        document,
        second,
        commented_pronoun,
        build_anaphor(4, 8, 2),
        build_anaphor(5, 12, 9),
        build_noun_phrase(9, (9, 10)),
    )


def read_gold_labels(page, gold):
    expect(get_save_indicator(page)).to_have_text("Saved")
    document = load_document(gold)
    return [
        (
            markable.values["type"],
            [document.tokens.text(antecedent.span) for antecedent in antecedents(document, markable)],
        )
        for markable in document.pronouns
    ]


def test_a_lead_goes_from_a_metric_to_gold(page_of, lead, document, work, check_accessible):
    page = page_of(lead)
    page.goto(f"/projects/{document.text.project_id}/agreement/")
    check_accessible(page)
    page.locator("#kappa").get_by_role("row", name="Function").get_by_role(
        "link", name="1", exact=True
    ).click()
    check_accessible(page)
    page.get_by_role("link", name="Adjudicate").click()
    page.get_by_role("button", name="Start gold").click()
    queue = page.get_by_role("region", name="Adjudication")
    expect(queue).to_contain_text("4 of 4 decisions left")
    expect(queue).to_contain_text("Hard to say")
    expect(get_selection(page)).to_have_text("they")
    check_accessible(page)
    gold = document.annotations.get(kind="gold")

    press_keys(page, "Digit2")
    expect(get_selection(page)).to_have_text("He")
    press_keys(page, "Control+z")
    expect(queue).to_contain_text("4 of 4 decisions left")
    press_keys(page, "t")
    expect(get_selection(page)).to_have_text("He")
    press_keys(page, "Digit1")
    expect(queue.locator("[data-dispute]")).to_contain_text("asked")
    press_keys(page, "Enter")
    expect(get_selection(page)).to_have_text("she")
    press_keys(page, "Shift+A Digit1")
    expect(queue).to_contain_text("Everything is decided")
    assert read_gold_labels(page, gold) == [
        ("extratextual reference", []),
        ("anaphoric", ["John"]),
        ("anaphoric", ["Mary"]),
    ]
    assert list_open_disputes(gold.adjudication) == []

    annotate(document, work[1].annotator, build_pronoun(4, 8, type="event"))
    page.goto(gold.get_absolute_url())
    expect(queue).to_contain_text("an annotator has changed this")
    queue.get_by_role("button", name="second").click()
    expect(queue).to_contain_text("Everything is decided")
    expect(get_selection(page)).to_have_text("He")
    assert read_gold_labels(page, gold)[1] == ("event", [])


def test_a_trainee_sees_gold_after_each_pronoun_and_then_the_score(page_of, document, first, second):
    start_gold(
        document,
        [
            annotate(
                document,
                first,
                build_pronoun(3, 5, type="event"),
                build_anaphor(4, 8, 1),
                build_anaphor(5, 12, 2),
            )
        ],
    )
    set_training(document.text, training=True)
    page = open_editor(page_of(second), document)
    feedback = page.get_by_role("region", name="Practice")
    expect(feedback).to_contain_text("Your first answer counts")
    press_keys(page, "e")
    expect(feedback).to_contain_text("“they” was right")
    press_keys(page, "Digit1 i j")
    expect(feedback).to_contain_text("“He” was not right. Gold: anaphoric")
    expect(feedback).to_contain_text("→ “John”")
    press_keys(page, "Digit1 i j")
    expect(feedback).to_contain_text("Your score: 2 of 3 pronouns right")
    expect(feedback).to_contain_text("antecedent 1 of 2")


def test_a_language_without_gold_promises_no_answers(page_of, project, document, first, second):
    translation = add_document(project, replace(build_story(), language="de"))
    translation.assignments.create(user=second, is_primary=True)
    start_gold(document, [annotate(document, first, build_pronoun(3, 5, type="event"))])
    set_training(document.text, training=True)
    page = page_of(second)
    for opened, panels in ((document, 1), (translation, 0)):
        expect(open_editor(page, opened).get_by_role("region", name="Practice")).to_have_count(panels)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_leads_pages_are_accessible(page_of, lead, project, document, work, check_accessible, theme):
    page = page_of(lead, color_scheme=theme)
    tabs = ("", "people/", "assignments/", "import/", "export/", "settings/", "delete/", "questions/")
    for path in (
        "/",
        "/account/",
        "/bin/",
        f"/texts/{document.text_id}/",
        *(f"/projects/{project.pk}/{tab}" for tab in tabs),
    ):
        assert page.goto(path).ok
        check_accessible(page)
