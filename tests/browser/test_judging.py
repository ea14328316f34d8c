from playwright.sync_api import expect

from annotator.translation.models import Case, Judgement
from annotator.translation.services.judgements import save_judgement
from annotator.translation.services.suites import freeze_suite
from tests.annotator.translation import conftest as mt
from tests.support import mt_fixtures

source, suite = mt.source, mt.suite


def get_answers():
    return list(Judgement.objects.values_list("answer", flat=True))


def press_keys(page, *keys, expected_text):
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#case")).to_contain_text(expected_text)


def test_judging_by_keyboard_loses_nothing(page_of, suite, first, check_accessible):
    page = page_of(first)
    page.goto("/")
    page.get_by_role("link", name="Judging: Suite").click()
    expect(page.locator("td mark.pronoun")).to_have_count(2)
    check_accessible(page)
    press_keys(page, "y", expected_text="1 saved, 2 to do")
    assert get_answers() == ["correct"]

    page.context.set_offline(True)
    press_keys(page, "n", expected_text="“Wrong” is not saved. The server cannot be reached.")
    press_keys(page, "ArrowLeft", expected_text="1 saved, 2 to do")
    check_accessible(page)
    page.context.set_offline(False)
    press_keys(page, "Enter", expected_text="2 saved, 1 to do")
    assert get_answers() == ["correct", "wrong"]

    press_keys(page, "ArrowLeft", expected_text="Wrong your answer")
    press_keys(page, "ArrowLeft", expected_text="Correct your answer")
    press_keys(page, "n", expected_text="2 saved, 1 to do")
    expect(page.get_by_text("your answer")).to_have_count(0)
    press_keys(page, "u", expected_text="Nothing is left")
    assert get_answers() == ["wrong", "wrong", "unsure"]


def test_selecting_french_forms(page_of, sign_in, suite, first, check_accessible):
    page = page_of(first)
    page.goto(f"/mt/suites/{suite.pk}/queue/selection/")
    expect(page.get_by_role("img", name="Gap")).to_have_count(1)
    check_accessible(page)
    press_keys(page, "Enter", expected_text="Pick at least one form")
    page.context.clear_cookies(name="sessionid")
    press_keys(page, "b", expected_text="“Bad translation” is not saved. Sign in again")
    press_keys(page, "1", "5", "Enter", expected_text="Your choice is not saved")
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(2)
    sign_in(page, first)
    press_keys(page, "Enter", expected_text="1 saved")
    press_keys(page, "2", "b", expected_text="2 saved")
    assert get_answers() == ["ce il", "bad"]


def test_the_german_grid_and_the_leads_pages(page_of, source, lead, check_accessible):
    mt.add_reference(source, "de", mt_fixtures.GERMAN)
    german = mt.create_draft_suite(source, "de")
    mt.create_system(source, "Alpha", mt_fixtures.GERMAN, "de")
    page = page_of(lead)
    page.goto(german.get_absolute_url())
    check_accessible(page)
    freeze_suite(german)
    page.goto(german.get_absolute_url())
    check_accessible(page)
    page.get_by_role("link", name="Pronoun selection").click()
    page.get_by_role("link", name="Judge", exact=True).click()
    page.wait_for_load_state()
    page.keyboard.press("e")
    expect(page.get_by_role("checkbox", name="es, neuter-nominative")).to_be_checked()
    check_accessible(page)
    press_keys(page, "4", "Enter", expected_text="1 saved")
    page.goto(f"/mt/suites/{german.pk}/selection/")
    expect(page.locator("#accuracy")).to_contain_text("100.0% (1 of 1")
    check_accessible(page)


def test_a_lead_is_shown_a_vote_that_arrived_before_deciding(page_of, suite, lead, first, check_accessible):
    page = page_of(lead)
    page.goto(f"/mt/suites/{suite.pk}/queue/judging/")
    case = Case.objects.get(key=page.locator("#case").get_attribute("data-case"))
    save_judgement(suite, case, first, ["wrong"])
    press_keys(page, "y", expected_text="first: Wrong")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was saved")
    check_accessible(page)
    press_keys(page, "y", expected_text="1 saved, 2 to do")
    assert case.judgements.get(is_decision=True).answer == "correct"
