from annotator.accounts.models import User
from annotator.projects.models import Project
from tests.support.html_forms import create_browser, open_form, parse_forms


def find_form(response, button_label):
    return next(form for form in parse_forms(response) if form.button_label == button_label)


def test_stale_settings_keep_their_input_and_show_what_is_stored(project, lead):
    browser, path = create_browser(lead), f"/projects/{project.pk}/settings/"
    stale_form, other_form = (open_form(browser, path, "Save settings") for _ in range(2))
    other_form.submit(browser, description="Saved first")
    conflict = stale_form.submit(browser, description="Typed later")
    assert "Now stored: Description: “Saved first”." in conflict.text
    assert Project.objects.get().description == "Saved first"
    find_form(conflict, "Save settings").submit(browser)
    assert Project.objects.get().description == "Typed later"


def test_stale_settings_do_not_undo_an_automatic_change(project, lead):
    browser = create_browser(lead)
    form = open_form(browser, f"/projects/{project.pk}/settings/", "Save settings")
    Project.objects.update(assigned_only=True)
    assert "assigned to them: on" in form.submit(browser).text
    assert Project.objects.get().assigned_only


def test_a_stale_member_row_does_not_undo_a_change_of_role(project, lead, first):
    browser = create_browser(lead)
    form = open_form(browser, f"/projects/{project.pk}/people/", "Save")
    first.memberships.update(role="lead")
    conflict = form.submit(browser, languages="German")
    assert "Now stored: Role: “lead”." in conflict.text
    assert first.memberships.values_list("role", "languages").get() == ("lead", [])
    find_form(conflict, "Save").submit(browser, role="lead")
    assert first.memberships.values_list("role", "languages").get() == ("lead", ["de"])


def test_a_stale_account_row_does_not_reopen_a_closed_account(first):
    browser = create_browser(User.objects.create_superuser("admin"))
    form = open_form(browser, "/accounts/", "Save")
    User.objects.filter(pk=first.pk).update(is_active=False)
    assert "Now stored: May sign in: off." in form.submit(browser).text
    assert not User.objects.get(pk=first.pk).is_active
