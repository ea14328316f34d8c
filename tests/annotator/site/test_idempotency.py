import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.contrib.auth import get_user
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotator.accounts.models import User
from annotator.bin.services import move_to_trash
from annotator.people.models import Invitation
from annotator.people.services.members import create_invitation
from annotator.projects import views as project_views
from annotator.projects.models import Project
from annotator.site import idempotency
from annotator.site.models import FormSubmission
from tests.support.html_forms import copy_browser, create_browser, open_form

pytestmark = pytest.mark.slow

PASSWORD = "seven herons wading"
CONLLU = b"# sent_id = 1\n1\tIt\tit\tPRON\t_\t_\t0\troot\t_\t_\n\n"


@pytest.fixture
def browser(lead):
    return create_browser(lead)


@pytest.fixture
def invitation_form(browser, project):
    return open_form(browser, f"/projects/{project.pk}/people/", "Make an invitation link")


def get_secret(response):
    return re.search(r'id="secret" readonly value="(.*?)"', response.text)[1]


def submit_concurrently(form, browser, monkeypatch, **overrides):
    """Send the form twice. Neither view starts before both requests have looked for a stored submission."""
    barrier = threading.Barrier(2, timeout=30)
    monkeypatch.setattr(
        idempotency.IdempotentFormMiddleware,
        "process_view",
        lambda *_: barrier.wait() and None,
        raising=False,
    )
    clients = [copy_browser(browser), copy_browser(browser)]

    def submit(client):
        try:
            return form.submit(client, **overrides)
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        responses = list(pool.map(submit, clients))
    monkeypatch.undo()
    return [copy_browser(client) for client in clients], responses


def test_a_reload_shows_the_same_invitation_and_stores_no_secret(browser, invitation_form):
    link = get_secret(invitation_form.submit(browser))
    assert get_secret(invitation_form.submit(browser)) == link
    assert Invitation.objects.count() == 1
    row = FormSubmission.objects.get()
    assert link.split("/")[-2].encode() not in bytes(row.encrypted_outcome)
    assert invitation_form.fields["csrfmiddlewaretoken"][0] not in row.key


def test_other_values_or_a_new_page_act_again(browser, invitation_form):
    invitation_form.submit(browser, note="Ada")
    invitation_form.submit(browser, note="Bo")
    open_form(browser, invitation_form.url, invitation_form.button_label).submit(browser, note="Bo")
    assert [invitation.note for invitation in Invitation.objects.all()] == ["Ada", "Bo", "Bo"]


def test_a_duplicate_gets_the_first_message(browser, document, lead):
    move_to_trash(document.text, lead)
    form = open_form(browser, "/bin/", "Restore")
    form.submit(copy_browser(browser))
    page = browser.get(form.submit(browser).url)
    assert page.text.count("is back, with all its annotations") == 1


def test_an_outdated_response_is_not_replayed(browser, invitation_form):
    link = get_secret(invitation_form.submit(browser))
    open_form(browser, invitation_form.url, "Revoke").submit(browser)
    page = invitation_form.submit(browser).text
    assert ("already sent" in page, link in page, Invitation.objects.count()) == (True, False, 0)


def test_pruning_removes_the_response_before_the_submission(browser, invitation_form):
    invitation_form.submit(browser)
    FormSubmission.objects.update(completed_at=timezone.now() - timedelta(minutes=6))
    idempotency.prune_submissions()
    assert FormSubmission.objects.get().encrypted_outcome is None
    assert "already sent" in invitation_form.submit(browser).text
    assert Invitation.objects.count() == 1
    FormSubmission.objects.update(created_at=timezone.now() - timedelta(days=31))
    idempotency.prune_submissions()
    assert not FormSubmission.objects.exists()


def test_a_submission_whose_server_died_after_the_commit_is_not_repeated(browser, invitation_form):
    invitation_form.submit(browser)
    created_at = timezone.now() - idempotency.WAIT_TIMEOUT
    FormSubmission.objects.update(created_at=created_at, completed_at=None, encrypted_outcome=None)
    assert "has not reported its result" in invitation_form.submit(browser).text
    assert Invitation.objects.count() == 1


def test_a_response_is_not_replayed_after_sign_out_or_to_another_user(browser, invitation_form, first):
    link = get_secret(invitation_form.submit(browser))
    old_cookies = copy_browser(browser)
    open_form(browser, "/", "Sign out").submit(browser)
    for client in (browser, old_cookies, create_browser(first)):
        assert link not in invitation_form.submit(client).text


def test_a_refused_form_can_be_sent_again_unchanged(browser):
    namesake = Project.objects.create(name="News")
    form = open_form(browser, "/projects/new/", "Create project")
    assert "already exists" in form.submit(browser, name="News").text
    namesake.delete()
    assert form.submit(browser, name="News").url == Project.objects.get(name="News").get_absolute_url()


@pytest.mark.django_db(transaction=True)
def test_a_form_that_was_rolled_back_can_be_sent_again(browser, monkeypatch):
    def fail_after_write(project, lead):
        project.save()
        raise RuntimeError

    form = open_form(browser, "/projects/new/", "Create project")
    browser.raise_request_exception = False
    with monkeypatch.context() as patch:
        patch.setattr(project_views, "create_project", fail_after_write)
        assert form.submit(browser, name="News").status_code == 500
    assert form.submit(browser, name="News").url == Project.objects.get(name="News").get_absolute_url()


def test_an_upload_is_identified_by_its_content(browser, project):
    form = open_form(browser, f"/projects/{project.pk}/import/", "Import")
    contents = [CONLLU, CONLLU, CONLLU.replace(b"It", b"He")]
    urls = [form.submit(browser, archive=SimpleUploadedFile("a.conllu", content)).url for content in contents]
    assert urls[0] == urls[1] != urls[2]
    assert project.jobs.count() == 2


@pytest.mark.django_db(transaction=True)
def test_concurrent_duplicates_create_one_project(browser, monkeypatch):
    form = open_form(browser, "/projects/new/", "Create project")
    _, responses = submit_concurrently(form, browser, monkeypatch, name="News")
    expected_url = Project.objects.get(name="News").get_absolute_url()
    assert [response.get("Location") for response in responses] == [expected_url] * 2


@pytest.mark.django_db(transaction=True)
def test_concurrent_duplicates_show_one_invitation(browser, invitation_form, monkeypatch):
    _, responses = submit_concurrently(invitation_form, browser, monkeypatch)
    assert len(set(map(get_secret, responses))) == Invitation.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_a_duplicate_that_waited_for_a_row_lock_reports_the_success(browser, document, lead, monkeypatch):
    move_to_trash(document.text, lead)
    clients, responses = submit_concurrently(open_form(browser, "/bin/", "Restore"), browser, monkeypatch)
    for client, response in zip(clients, responses, strict=True):
        assert client.get(response["Location"]).text.count("is back") == 1


@pytest.mark.django_db(transaction=True)
def test_concurrent_duplicates_both_sign_in_to_one_new_account(project, lead, monkeypatch):
    browser = create_browser()
    path = create_invitation(project=project, role="annotator", note="", created_by=lead)
    form = open_form(browser, path, "Create account and join")
    account = {"username": "third", "password1": PASSWORD, "password2": PASSWORD}
    clients, _ = submit_concurrently(form, browser, monkeypatch, **account)
    assert [get_user(client).username for client in clients] == ["third", "third"]
    assert all("Welcome to Talks" in client.get("/").text for client in clients)


@pytest.mark.parametrize("has_new_cookies", [True, False])
def test_a_repeated_sign_in_or_password_change_leaves_the_user_signed_in(first, has_new_cookies):
    first.set_password(PASSWORD)
    first.save()
    browser = create_browser()
    new_passwords = {"new_password1": "eight otters diving", "new_password2": "eight otters diving"}
    for path, button_label, values, expected_url in [
        ("/sign-in/", "Sign in", {"username": "first", "password": PASSWORD}, "/"),
        ("/account/", "Change password", {"old_password": PASSWORD, **new_passwords}, "/account/"),
    ]:
        form = open_form(browser, path, button_label)
        form.submit(browser if has_new_cookies else copy_browser(browser), **values)
        assert form.submit(browser, **values)["Location"] == expected_url
        assert get_user(browser) == first
    assert User.objects.get(pk=first.pk).check_password("eight otters diving")


def test_another_browser_cannot_be_signed_in_by_a_replay(first):
    first.set_password(PASSWORD)
    first.save()
    browser, other_browser = create_browser(), create_browser()
    form = open_form(browser, "/sign-in/", "Sign in")
    for client in (browser, other_browser):
        form.submit(client, username="first", password=PASSWORD)
    assert not get_user(other_browser).is_authenticated


def test_a_json_request_costs_no_query(lead, client_of):
    client = client_of(lead)
    with CaptureQueriesContext(connection) as queries:
        client.post("/projects/new/", {"csrfmiddlewaretoken": "a" * 64}, content_type="application/json")
    assert not [query for query in queries if FormSubmission._meta.db_table in query["sql"]]
