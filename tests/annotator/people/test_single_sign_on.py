import pytest
from django.contrib.auth import get_user
from django.test import Client, override_settings
from joserfc.jwk import RSAKey

from annotator.accounts.models import User
from annotator.people.services.members import create_invitation
from tests.support.oidc_provider import run_provider

OTHER_KEY = RSAKey.generate_key(parameters={"kid": "one"})


@pytest.fixture
def sign_on(db):
    with run_provider() as provider:

        def sign_in_through_provider(client, query=None, **claims):
            client.get("/sso/return/", provider.approve(client.get("/sso/", query).url, **claims))
            return get_user(client).username

        sign_in_through_provider.provider = provider
        yield sign_in_through_provider


def test_only_an_invitation_makes_an_account_and_never_takes_a_namesakes(project, lead, sign_on):
    assert sign_on(Client(), preferred_username="lead") == ""
    secret = create_invitation(project=project, role="annotator", note="", created_by=lead).split("/")[2]
    assert sign_on(Client(), {"invitation": secret}, preferred_username="lead") == "lead-2"
    assert sign_on(Client()) == "lead-2"
    assert project.memberships.get(user__username="lead-2").role == "annotator"
    User.objects.filter(username="lead-2").update(is_active=False)
    assert sign_on(Client()) == ""


@pytest.mark.parametrize("fault", [{"key": OTHER_KEY}, {"aud": "other"}, {"nonce": "old"}, {"exp": 1}])
def test_an_account_can_be_connected_and_a_faulty_token_is_refused(first, client_of, sign_on, fault):
    sign_on(client_of(first), {"connect": 1})
    assert sign_on(Client(), **fault) == ""
    assert sign_on(Client()) == "first"


@pytest.mark.parametrize("issuer", ["", "https://login.example"])
def test_pages_name_the_provider_only_where_it_is_set_up(project, lead, client_of, settings, issuer):
    settings.OIDC_ISSUER, settings.OIDC_NAME = issuer, "campus login"
    invitation_path = create_invitation(project=project, role="annotator", note="", created_by=lead)
    pages = Client().get("/sign-in/"), Client().get(invitation_path), client_of(lead).get("/account/")
    assert ["campus login" in page.text for page in pages] == [bool(issuer)] * 3


def test_a_provider_that_accepts_only_a_posted_secret_works(first, client_of, sign_on):
    sign_on.provider.auth_method = "client_secret_post"
    sign_on(client_of(first), {"connect": 1})
    assert sign_on(Client()) == "first"


def test_a_failure_is_logged_with_its_cause_and_without_the_secret(sign_on, caplog):
    with override_settings(OIDC_CLIENT_SECRET="mistyped"):
        assert sign_on(Client()) == ""
    assert ("invalid_client" in caplog.text, "mistyped" in caplog.text) == (True, False)
