import re

import pytest
from django.test import Client

from annotator.accounts.models import User
from annotator.accounts.services import create_api_token
from annotator.bin.services import move_to_trash
from annotator.people.selectors import find_invitation
from annotator.people.services.credentials import create_password_link
from annotator.people.services.members import (
    accept_invitation,
    change_account,
    change_member,
    create_invitation,
    remove_member,
)
from annotator.projects.models import Project, Role
from tests.support.api_client import ApiClient

PASSWORD = "seven herons wading"
NEW_PASSWORDS = {"new_password1": PASSWORD, "new_password2": PASSWORD}


@pytest.fixture
def admin(db):
    return User.objects.create_superuser("admin")


@pytest.fixture(autouse=True)
def second_lead(project):
    project.memberships.create(user=User.objects.create_user("second-lead"), role=Role.LEAD)


def is_usable(link):
    return "no longer works" not in Client().get(link, follow=True).text


def create_links(project, creator, member):
    return [
        create_invitation(project=project, role=Role.LEAD, note="", created_by=creator),
        create_password_link(member, created_by=creator),
    ]


REVOCATIONS = {
    "removed": lambda lead, admin: remove_member(lead.memberships.get()),
    "demoted": lambda lead, admin: change_member(lead.memberships.get(), role=Role.ANNOTATOR),
    "closed": lambda lead, admin: change_account(lead, changed_by=admin, admin=None, active=False),
}
UNOBSERVED_REVOCATIONS = {
    "project deleted": lambda lead, admin: move_to_trash(lead.memberships.get().project, admin),
    "membership row deleted": lambda lead, admin: lead.memberships.all().delete(),
    "role row updated": lambda lead, admin: lead.memberships.update(role=Role.ANNOTATOR),
    "account row updated": lambda lead, admin: User.objects.filter(pk=lead.pk).update(is_active=False),
}


@pytest.mark.parametrize("route", REVOCATIONS | UNOBSERVED_REVOCATIONS)
def test_links_lapse_with_their_creators_right(project, lead, first, admin, route):
    links = create_links(project, lead, first)
    assert list(map(is_usable, links)) == [True, True]
    (REVOCATIONS | UNOBSERVED_REVOCATIONS)[route](lead, admin)
    assert list(map(is_usable, links)) == [False, False]


@pytest.mark.parametrize("route", REVOCATIONS)
def test_lapsed_links_stay_invalid_when_the_right_returns(project, lead, first, admin, route):
    links, admin_links = create_links(project, lead, first), create_links(project, admin, first)
    REVOCATIONS[route](lead, admin)
    change_account(lead, changed_by=admin, admin=True, active=True)
    assert list(map(is_usable, links + admin_links)) == [False, False, True, True]


def test_an_admins_links_lapse_when_they_are_demoted(project, first, admin):
    links = create_links(project, admin, first)
    change_account(admin, changed_by=User.objects.create_superuser("root"), admin=False, active=None)
    assert list(map(is_usable, links)) == [False, False]


def test_a_password_link_lapses_when_its_account_gains_rights(lead, first, second, admin):
    links = [create_password_link(user, created_by=lead) for user in (first, second)]
    change_account(first, changed_by=admin, admin=True, active=None)
    path = create_invitation(
        project=Project.objects.create(name="Other"), role=Role.ANNOTATOR, note="", created_by=admin
    )
    accept_invitation(find_invitation(path.split("/")[2]), second)
    assert list(map(is_usable, links)) == [False, False]


def test_a_password_form_that_is_already_open_lapses_too(lead, first):
    browser = Client()
    form_url = browser.get(create_password_link(first, created_by=lead)).url
    remove_member(lead.memberships.get())
    assert "no longer works" in browser.post(form_url, NEW_PASSWORDS).text
    assert not User.objects.get(pk=first.pk).has_usable_password()


def test_a_password_link_needs_its_random_suffix(lead, first):
    link = create_password_link(first, created_by=lead)
    assert not is_usable(re.sub(r"\.[^/]+/$", "/", link))


def test_revoking_a_token_revokes_only_the_links_created_with_it(project, lead, first, client_of):
    lead.set_password(PASSWORD)
    lead.save()
    links = []
    for name in ("leaked", "kept"):
        api = ApiClient(create_api_token(lead, name))
        links.append(api("post", f"projects/{project.pk}/invitations/", {}, 201)["url"])
        links.append(api("post", f"accounts/{first.pk}/password-link/", {"password": PASSWORD})["url"])
    client_of(lead).post(f"/account/tokens/{lead.api_tokens.get(name='leaked').pk}/revoke/")
    assert list(map(is_usable, links)) == [False, False, True, True]


def test_reopening_an_account_does_not_revive_its_tokens(first, admin):
    api = ApiClient(create_api_token(first, "scripts"))
    api("get", "projects/")
    for active in (False, True):
        change_account(first, changed_by=admin, admin=None, active=active)
        api("get", "projects/", status=401)
