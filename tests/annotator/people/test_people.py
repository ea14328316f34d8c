import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from annotator.accounts.models import User
from annotator.annotations.services.lifecycle import set_finished
from annotator.annotations.services.store import add_document, get_or_create_annotation
from annotator.people.models import Invitation
from annotator.people.services.members import change_member, remove_member
from annotator.projects.models import Project, Role
from tests.support.builders import build_story

PASSWORD = "seven herons wading"
NEW_ACCOUNT = {"username": "third", "password1": PASSWORD, "password2": PASSWORD}


def extract_link(response):
    return re.search(r'id="secret" readonly value="http://testserver(.*?)"', response.text)[1]


@pytest.fixture
def invitation(project, lead, client_of):
    return extract_link(client_of(lead).post(f"/projects/{project.pk}/people/", {"role": "annotator"}))


def test_an_invitation_works_once(project, document, invitation):
    assert invitation.split("/")[2] not in Invitation.objects.get().digest
    assert "story (EN)" in Client().post(invitation, NEW_ACCOUNT, follow=True).text
    assert project.memberships.get(user__username="third").role == Role.ANNOTATOR
    assert Client().post(invitation, NEW_ACCOUNT | {"username": "fourth"}).status_code == 404
    assert not User.objects.filter(username="fourth").exists()


def test_an_invitation_expires(invitation):
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert Client().post(invitation, NEW_ACCOUNT).status_code == 404


@pytest.mark.parametrize("change", [{"username": "LEAD"}, {"password1": "1234", "password2": "1234"}])
def test_a_refused_account_does_not_use_the_invitation_up(invitation, change):
    assert "errorlist" in Client().post(invitation, NEW_ACCOUNT | change).text
    assert Invitation.objects.exists()


def test_an_existing_account_joins_and_a_lead_stays_one(project, lead, invitation, client_of):
    client_of(lead).post(invitation)
    assert project.memberships.get(user=lead).role == Role.LEAD
    assert not Invitation.objects.exists()


def test_a_password_link_works_once(lead, first, client_of):
    link, browser = extract_link(client_of(lead).post(f"/accounts/{first.pk}/password-link/")), Client()
    browser.post(browser.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert Client().post("/sign-in/", {"username": "first", "password": PASSWORD}).url == "/"
    assert "no longer works" in Client().get(link).text


def test_a_lead_cannot_take_over_an_account_that_reaches_further(lead, first, second, client_of):
    Project.objects.create(name="Other").memberships.create(user=first)
    User.objects.filter(pk=second.pk).update(is_superuser=True)
    for user in (first, second):
        assert client_of(lead).post(f"/accounts/{user.pk}/password-link/").status_code == 404


def test_changing_a_password_needs_the_old_one(first, client_of):
    first.set_password("old otter song")
    first.save()
    change = {"action": "password", "new_password1": PASSWORD, "new_password2": PASSWORD}
    assert client_of(first).post("/account/", change | {"old_password": "guess"}).status_code == 200
    client_of(first).post("/account/", change | {"old_password": "old otter song"})
    assert User.objects.get(pk=first.pk).check_password(PASSWORD)


def test_sign_in_is_throttled_for_that_name_alone(first, second):
    for user in (first, second):
        user.set_password(PASSWORD)
        user.save()

    def try_sign_in(name, password):
        return Client().post("/sign-in/", {"username": name, "password": password}).status_code

    assert [try_sign_in("first", "guess") for _ in range(5)] == [200, 200, 200, 200, 429]
    assert (try_sign_in("first", PASSWORD), try_sign_in("second", PASSWORD)) == (429, 302)


def test_removing_a_person_keeps_their_annotations_and_frees_the_rest(
    project, document, lead, first, client_of
):
    annotation = get_or_create_annotation(document, first)
    set_finished(annotation, finished=True)
    for assigned_document in (document, add_document(project, build_story(name="untouched"))):
        assigned_document.assignments.create(user=first)
    client_of(lead).post(f"/members/{first.memberships.get().pk}/remove/")
    assert client_of(first).get(annotation.get_absolute_url()).status_code == 404
    assert client_of(lead).get(annotation.get_absolute_url()).status_code == 200
    assert [assignment.document for assignment in first.assignments.all()] == [document]


def test_the_last_lead_stays_and_a_former_leads_invitations_lapse(lead, first, invitation, client_of):
    client, member_path = client_of(lead), f"/members/{lead.memberships.get().pk}/"
    assert "needs a lead" in client.post(f"{member_path}remove/", follow=True).text
    client.post(f"/members/{first.memberships.get().pk}/", {"role": "lead", "languages": "German, EN"})
    assert first.memberships.get().languages == ["de", "en"]
    client.post(member_path, {"role": "annotator"})
    assert lead.memberships.get().role == Role.ANNOTATOR
    assert client.post(invitation).status_code == 404


def test_a_change_that_overlaps_a_removal_does_not_bring_the_member_back(lead, first):
    stale_member = first.memberships.get()
    remove_member(first.memberships.get())
    change_member(stale_member, role=Role.LEAD, languages=[])
    assert not first.memberships.exists()


@pytest.mark.parametrize(
    ("public_url", "peer_address", "expected_status"),
    [
        ("https://parcor.example", "192.0.2.9", 302),
        ("http://parcor.example", "127.0.0.1", 302),
        # Without a proxy, the client wrote the header itself.
        ("http://parcor.example", "192.0.2.9", 429),
        ("", "127.0.0.1", 429),
    ],
)
def test_a_sign_in_lock_applies_to_the_clients_address(
    first, settings, public_url, peer_address, expected_status
):
    settings.PUBLIC_URL = public_url
    first.set_password(PASSWORD)
    first.save()

    def sign_in(password, forwarded_for):
        client = Client(REMOTE_ADDR=peer_address, headers={"X-Forwarded-For": forwarded_for})
        return client.post("/sign-in/", {"username": "first", "password": password}).status_code

    assert [sign_in("guess", f"192.0.2.{100 + index}, 192.0.2.1") for index in range(5)][-1] == 429
    assert sign_in(PASSWORD, "192.0.2.1") == 429
    assert sign_in(PASSWORD, "192.0.2.2") == expected_status
    assert sign_in(PASSWORD, "not an address") == expected_status


def test_a_password_change_does_not_undo_a_concurrent_closure(first, client_of, monkeypatch):
    first.set_password("old otter song")
    first.save()
    client, set_password = client_of(first), User.set_password

    def close_while_hashing(user, password):
        User.objects.filter(pk=user.pk).update(is_active=False)
        set_password(user, password)

    monkeypatch.setattr(User, "set_password", close_while_hashing)
    passwords = {"old_password": "old otter song", "new_password1": PASSWORD, "new_password2": PASSWORD}
    client.post("/account/", {"action": "password", **passwords})
    first.refresh_from_db()
    assert (first.check_password(PASSWORD), first.is_active) == (True, False)
