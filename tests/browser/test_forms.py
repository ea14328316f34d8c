from playwright.sync_api import expect

from annotator.people.models import Invitation


def test_a_reload_and_the_second_click_of_a_double_click_do_not_act(project, lead, page_of):
    page = page_of(lead)
    page.goto(f"/projects/{project.pk}/people/")
    page.get_by_role("button", name="Make an invitation link").dblclick()
    link = page.locator("#secret").input_value()
    page.reload()
    expect(page.locator("#secret")).to_have_value(link)

    # The second click of a double click arrives here if this page loads between the two.
    page.get_by_role("button", name="Revoke").dispatch_event("click", {"detail": 2})
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("lead is lead in Talks.")).to_be_visible()
    assert Invitation.objects.count() == 1
