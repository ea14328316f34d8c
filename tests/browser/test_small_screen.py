"""What a person comes to a page for is on its first screen, at 1280 by 720."""

from playwright.sync_api import expect

from annotator.projects.models import Role
from tests.annotator.conftest import add_member


def test_texts_can_be_added_however_large_the_team(page_of, project, lead, document):
    for number in range(12):
        document.assignments.create(
            user=add_member(project, f"ida{number}", Role.ANNOTATOR), is_primary=not number
        )
    page = page_of(lead)
    page.goto(project.get_absolute_url())
    for name in ("Add raw text", "Import a corpus"):
        expect(page.get_by_role("link", name=name)).to_be_in_viewport(ratio=1)


def test_an_invitation_shows_both_ways_to_join(page_of, new_page, project, lead):
    page, guest = page_of(lead), new_page()
    page.goto(f"/projects/{project.pk}/people/")
    page.get_by_label("For whom").fill("Ida")
    page.get_by_role("button", name="Make an invitation link").click()
    guest.goto(page.locator("[data-select-on-focus]").input_value())
    for label in ("Sign in first", "Create account and join"):
        expect(guest.get_by_text(label)).to_be_in_viewport(ratio=1)


def test_the_fields_of_a_filter_line_up(page_of, first, document):
    page = page_of(first)
    page.goto("/")
    name, status = (page.get_by_label(label).bounding_box() for label in ("Name", "Status"))
    assert abs(name["y"] - status["y"]) < 0.5
