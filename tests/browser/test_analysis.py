from msgspec.structs import replace
from playwright.sync_api import expect

from annotator.annotations.services.store import add_document
from tests.support.parallel_fixtures import add_parallel_text, build_english_document


def test_from_a_count_to_its_examples_a_relabelling_and_the_editor(page_of, project, lead, check_accessible):
    add_parallel_text(project)
    page = page_of(lead)
    page.goto(project.get_absolute_url())
    page.get_by_role("link", name="Analysis").click()
    expect(page.get_by_text("Based on the imported corpus for 2 documents.")).to_be_visible()
    check_accessible(page)
    page.locator("#functions-by-language tr", has_text="anaphoric").get_by_role("link").first.click()
    expect(page.get_by_role("heading", name="2 results")).to_be_visible()
    page.get_by_label("Translated as").fill("sie")
    page.get_by_role("button", name="Search").click()
    expect(page.locator(".translation mark")).to_have_text("sie")
    check_accessible(page)
    results = page.url

    page.get_by_role("checkbox").check()
    page.get_by_label("Relabel in gold as").select_option("type=event")
    page.get_by_role("button", name="Preview for the ticked").click()
    page.get_by_role("button", name="Preview with gold begun").click()
    page.get_by_role("button", name="Relabel 1").click()
    history = page.url
    page.goto(results)
    expect(page.get_by_role("heading", name="0 results")).to_be_visible()
    page.goto(history)
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Labels restored: 1.")).to_be_visible()

    page.goto(results)
    page.locator(".keyword a").click()
    expect(page.locator("[aria-current=true]").first).to_have_text("it")


def test_results_and_the_conditions_in_use_fit_a_small_screen(page_of, project, lead, check_accessible):
    add_parallel_text(project)
    page = page_of(lead)
    page.goto(f"/projects/{project.pk}/analysis/concordance/")
    page.get_by_text("More conditions").click()
    page.get_by_label("Text", exact=True).select_option("voyage")
    check_accessible(page)
    page.get_by_role("button", name="Search").click()
    condition = page.get_by_role("link", name="Drop the condition Text: voyage")
    for element in (condition, page.locator(".lines li").nth(3)):
        expect(element).to_be_in_viewport(ratio=1)
    assert page.locator(".lines").bounding_box()["y"] < page.viewport_size["height"] / 2

    relabel = page.get_by_role("button", name="Preview for the ticked")
    expect(relabel).not_to_be_in_viewport()
    page.get_by_role("checkbox").first.check()
    expect(relabel).to_be_in_viewport(ratio=1)


def test_statistics_of_four_languages_begin_with_the_counts(page_of, project, lead):
    for language in ("en", "de", "fr", "pt"):
        add_document(project, replace(build_english_document(), language=language))
    page = page_of(lead)
    page.goto(f"/projects/{project.pk}/analysis/")
    expect(page.locator("#functions-by-language tr", has_text="anaphoric")).to_be_in_viewport(ratio=1)


def test_all_texts_get_a_genre_at_once(page_of, project, lead):
    for name in ("one", "two"):
        add_document(project, build_english_document(name))
    page = page_of(lead)
    page.goto(f"/projects/{project.pk}/analysis/")
    page.get_by_role("link", name="Set the texts' genres").click()
    page.get_by_label("Tick all").check()
    page.get_by_label("Genre of the ticked texts").fill("logbook")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("cell", name="logbook")).to_have_count(2)


def test_a_word_link_is_corrected_in_the_reader(page_of, project, lead, check_accessible):
    add_parallel_text(project)
    page = page_of(lead, color_scheme="dark")
    page.goto(f"/projects/{project.pk}/analysis/across/")
    check_accessible(page)
    page.get_by_role("link", name="voyage").click()
    expect(page.locator("#group-2 .matched")).to_have_text(["We", "it", "Wir", "sie"])
    page.locator("#group-2").get_by_role("link", name="sie").click()
    check_accessible(page)
    page.get_by_role("checkbox", name="it").first.uncheck()
    page.get_by_role("button", name="Save the links").click()
    expect(page.locator("#group-2 .matched")).to_have_text(["We", "Wir"])
