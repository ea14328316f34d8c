import pytest
from axes.models import AccessAttempt
from django.test import Client

from annotator.accounts.models import User
from annotator.projects.models import Project
from tests.support.api_client import ApiClient

PASSWORD = "seven herons wading"
CORRECT_PASSWORD, WRONG_PASSWORD = {"password": PASSWORD}, {"password": "guess"}


@pytest.fixture
def admin(db):
    return User.objects.create_superuser("root", password=PASSWORD)


def test_a_token_creates_another_only_with_the_password(admin, first, api_of):
    api, other_api = api_of(admin), api_of(first)
    for body in ({}, WRONG_PASSWORD):
        api("post", "tokens/", {"name": "notebook"} | body, 400)
    new_api = ApiClient(api("post", "tokens/", {"name": "notebook"} | CORRECT_PASSWORD, 201)["token"])
    old_token, new_token = new_api("get", "tokens/")["results"]
    assert (old_token["name"], new_token["name"], new_token.keys()) == (
        "tests",
        "notebook",
        {"id", "name", "created_at"},
    )
    api("delete", f"tokens/{other_api('get', 'tokens/')['results'][0]['id']}/", status=404)
    api("delete", f"tokens/{new_token['id']}/", status=204)
    new_api("get", "tokens/", status=401)


def test_guesses_are_throttled_and_not_stored(admin, api_of):
    api = api_of(admin)
    change = {"old_password": "guess", "new_password1": "my next one", "new_password2": "my next one"}
    status_codes = [api.client.post("/api/accounts/password/", change).status_code for _ in range(5)]
    assert status_codes == [400, 400, 400, 400, 429]
    assert "wrong passwords" in api("post", "tokens/", {"name": "notebook"} | CORRECT_PASSWORD, 429)["detail"]
    stored = AccessAttempt.objects.get().post_data
    assert "guess" not in stored
    assert "next" not in stored


def test_a_password_is_reset_by_link_and_changed_with_the_old_one(admin, first, api_of):
    for user in (admin, first):
        api_of(admin)("post", f"accounts/{user.pk}/password-link/", WRONG_PASSWORD, 400)
    browser, new_password = Client(), "old otter song"
    form = browser.get(
        api_of(admin)("post", f"accounts/{first.pk}/password-link/", CORRECT_PASSWORD)["url"]
    ).url
    browser.post(form, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    change = {"new_password1": new_password, "new_password2": new_password}
    api_of(first)("post", "accounts/password/", change | {"old_password": "guess"}, 400)
    api_of(first)("post", "accounts/password/", change | {"old_password": PASSWORD}, 204)
    first.refresh_from_db()
    assert first.check_password(new_password)


def test_an_admin_changes_one_right_at_a_time_and_never_their_own(admin, first, api_of):
    api, user_api, path = api_of(admin), api_of(first), f"accounts/{first.pk}/rights/"
    api("post", path, {"admin": True} | WRONG_PASSWORD, 400)
    user_api("get", "accounts/", status=403)
    assert api.client.post(f"/api/{path}", {"admin": "true"} | CORRECT_PASSWORD).json()["active"]
    assert [account["admin"] for account in user_api("get", "accounts/")["results"]] == [True, True]
    assert api("post", path, {"active": False} | CORRECT_PASSWORD)["admin"]
    user_api("get", "accounts/", status=401)
    api("post", f"accounts/{admin.pk}/rights/", {"admin": False} | CORRECT_PASSWORD, 400)


def test_invitations_are_listed_and_revoked(project, lead, first, api_of):
    api = api_of(lead)
    link = api("post", f"projects/{project.pk}/invitations/", {"note": "Ada"}, 201)["url"]
    [listed] = api("get", f"invitations/?project={project.pk}")["results"]
    assert (listed["note"], listed.keys()) == ("Ada", {"id", "project", "role", "note", "expires_at"})
    assert api_of(first)("get", "invitations/")["results"] == []
    api("delete", f"invitations/{listed['id']}/", status=204)
    assert Client().get(link).status_code == 404


@pytest.mark.parametrize(
    ("change", "expected_statuses"), [({"admin": False}, [200, 404]), ({"active": False}, [404, 404])]
)
def test_invitations_lapse_with_the_right_to_make_them(
    project, admin, lead, api_of, change, expected_statuses
):
    User.objects.filter(pk=lead.pk).update(is_superuser=True)
    projects = project, Project.objects.create(name="Other")
    links = [
        api_of(lead)("post", f"projects/{project.pk}/invitations/", {}, 201)["url"] for project in projects
    ]
    api_of(admin)("post", f"accounts/{lead.pk}/rights/", change | CORRECT_PASSWORD)
    assert [Client().get(link).status_code for link in links] == expected_statuses
