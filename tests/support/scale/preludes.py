"""Steps that precede a request, for the requests that work only as the second step of a flow."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from django.contrib.auth import get_user
from django.test import Client
from django.urls import reverse

from annotator.accounts.models import User
from annotator.people.services.credentials import create_password_link
from tests.support.scale.preconditions import Ids
from tests.support.scale.read_requests import SiteRequest

PreparedRequest = tuple[SiteRequest, Client]
Prelude = Callable[[SiteRequest, Ids], AbstractContextManager[PreparedRequest]]


@contextmanager
def send_directly(visit: SiteRequest, ids: Ids) -> Iterator[PreparedRequest]:
    yield visit, visit.create_client()


@contextmanager
def open_password_link(visit: SiteRequest, ids: Ids) -> Iterator[PreparedRequest]:
    user, client = User.objects.get(username=ids["owner_name"]), visit.create_client()
    link = create_password_link(user, created_by=User.objects.filter(is_superuser=True).earliest("pk"))
    yield visit._replace(path=client.get(link)["Location"]), client
    assert get_user(client) == user


@contextmanager
def start_provider(visit: SiteRequest, ids: Ids) -> Iterator[PreparedRequest]:
    from tests.support.oidc_provider import run_provider

    with run_provider():
        yield visit, visit.create_client()


@contextmanager
def sign_in_at_provider(visit: SiteRequest, ids: Ids) -> Iterator[PreparedRequest]:
    from tests.support.oidc_provider import SUBJECT, run_provider

    with run_provider() as provider:
        User.objects.filter(username=ids["owner_name"]).update(single_sign_on=f"{provider.url} {SUBJECT}")
        client = visit.create_client()
        yield visit._replace(body=provider.approve(client.get(reverse("sso-start"))["Location"])), client
    assert get_user(client).get_username() == ids["owner_name"]
