"""Every URL, with every role, and with ids from another project in paths and bodies."""

import re
from typing import NamedTuple

import pytest
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from msgspec.structs import replace

from annotator.accounts.models import User
from annotator.annotations.models import Annotation
from annotator.annotations.services.edits import revise_annotation
from annotator.demo.services import PROJECT, add_demo
from annotator.projects.models import Project
from tests.support.access_rules import (
    DISABLED_URLS,
    LEADS_WRITE,
    OWNER_WRITES,
    ROLES,
    RULES,
    build_request_bodies,
)
from tests.support.routes import fill_route, get_route_parameters, get_routes
from tests.support.url_fixtures import create_url_objects, get_url_values

pytestmark = pytest.mark.slow

SECRET = "only the owner and leads may read this"
SCRIPT_TAG = "<script>alert(1)</script>"


class Site(NamedTuple):
    own_ids: dict
    foreign_ids: dict
    users: dict


class RequestResult(NamedTuple):
    status: int
    text: str
    wrote: bool
    policy: str

    @property
    def is_denied(self):
        return self.status in (401, 403, 404) or self.text.startswith("/sign-in/?next=")


def add_project(name):
    lead, colleague = (User.objects.get(username=username) for username in add_demo())
    Project.objects.filter(name=PROJECT).update(name=name, description=SCRIPT_TAG, assisted=True)
    annotation = (
        Annotation.objects.filter(document__text__project__name=name, document__language="en")
        .exclude(annotator=None)
        .earliest("pk")
    )
    annotation.document.text.project.texts.filter(pk=annotation.document.text_id).update(name=f"{name} talk")
    revise_annotation(
        annotation=annotation,
        author=annotation.annotator,
        new_states=lambda document: {
            markable.key: replace(markable, comment=SECRET + SCRIPT_TAG, unsure=True)
            for markable in document.pronouns
        },
    )
    return create_url_objects(annotation), {
        "colleague": colleague,
        "owner": annotation.annotator,
        "lead": lead,
    }


@pytest.fixture(scope="module")
def site(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        (own_ids, users), (foreign_ids, foreign_users) = (
            add_project(f"Ours {SCRIPT_TAG}"),
            add_project("Theirs"),
        )
        yield Site(
            own_ids,
            foreign_ids,
            users | {"outsider": foreign_users["lead"], "admin": User.objects.create_superuser("root")},
        )
        transaction.set_rollback(True)


@pytest.fixture
def send_request(site, db):
    """Sends one request, and rolls back its writes."""
    sessions = {}
    for role, user in site.users.items():
        client = Client()
        client.force_login(user)
        sessions[role] = client.cookies["sessionid"].value

    def send(role, method, path, body=None):
        client.cookies.clear()
        client.cookies["sessionid"] = sessions.get(role, "")
        encoding = (
            {"content_type": "application/json"} if path.startswith("/api/") and method != "get" else {}
        )
        with transaction.atomic(), CaptureQueriesContext(connection) as queries:
            response = getattr(client, method)(path, body or {}, **encoding)
            text = response.get("Location") or response.getvalue().decode(errors="replace")
            transaction.set_rollback(True)
        wrote = any(
            re.match(r'(INSERT INTO|UPDATE|DELETE FROM) "(?!django_session)', query["sql"])
            for query in queries
        )
        is_page = response.get("Content-Type", "").startswith("text/html") and response.status_code == 200
        assert not (is_page and SCRIPT_TAG in text), path
        return RequestResult(response.status_code, text, wrote, response["Content-Security-Policy"])

    return send


def test_every_url_has_a_rule():
    assert get_routes().keys() == RULES.keys()


@pytest.mark.parametrize("name", RULES)
def test_only_authorized_roles_have_access(site, send_request, name):
    path = fill_route(get_routes()[name], get_url_values(name, site.own_ids))
    min_role_index = ROLES.index(RULES[name])
    methods = ["get", "post", "patch", "delete"] if name.startswith("api-") else ["get", "post"]
    for method in methods:
        required_index = ROLES.index("lead") if name in LEADS_WRITE and method != "get" else min_role_index
        denied_roles = [
            *ROLES[:required_index],
            *(["lead", "admin"] if name in OWNER_WRITES and method == "post" else []),
        ]
        for role in denied_roles:
            result = send_request(role, method, path)
            assert result.is_denied or result.status == 405, (role, method)
            assert not result.wrote, (role, method)
            assert role not in ("anonymous", "outsider") or "Ours" not in result.text

    # The refusals above mean something only if the same request works for the right person.
    role = ROLES[min_role_index]
    result = next(
        candidate for method in methods if (candidate := send_request(role, method, path)).status != 405
    )
    assert result.is_denied == (name in DISABLED_URLS)
    assert result.policy.startswith("default-src 'self';")
    assert "unsafe" not in result.policy


@pytest.mark.parametrize("role", ["colleague", "outsider"])
def test_no_route_shows_anothers_work(site, send_request, role):
    filters = {
        "project": site.own_ids["project_id"],
        "document": site.own_ids["document_id"],
        "page_size": 1000,
    }
    for name, route in get_routes().items():
        if ROLES.index(RULES[name]) <= ROLES.index(role) and name not in (
            "set-password",
            "invitation",
            "api-schema",
        ):
            for query in ({}, filters):
                text = send_request(role, "get", fill_route(route, site.own_ids), query).text
                assert SECRET not in text, name
                assert f'"{site.own_ids["owner_name"]}"' not in text, name
                assert role == "colleague" or "Ours" not in text, name
    assert (
        SECRET
        in send_request("owner", "get", fill_route(get_routes()["annotation-content"], site.own_ids)).text
    )


def test_an_annotator_begins_from_nobodys_work(site, db):
    client = Client()
    client.force_login(site.users["colleague"])
    annotation = client.post(f"/api/documents/{site.own_ids['document_id']}/begin/").json()
    for name in (
        name for name, role in RULES.items() if role == "owner" and "annotation_id" in get_routes()[name]
    ):
        text = client.get(fill_route(get_routes()[name], {"annotation_id": annotation["id"]})).text
        assert SECRET not in text, name
        assert '"antecedent":"markable' not in text, name


@pytest.mark.parametrize("name", [name for name, route in get_routes().items() if route.count("_id>") > 1])
def test_one_id_from_another_project_invalidates_a_path(site, send_request, name):
    own_values, foreign_values = get_url_values(name, site.own_ids), get_url_values(name, site.foreign_ids)
    for parameter in (
        parameter for parameter in get_route_parameters(get_routes()[name]) if parameter.endswith("_id")
    ):
        for method in ("get", "post"):
            result = send_request(
                "lead",
                method,
                fill_route(get_routes()[name], own_values | {parameter: foreign_values[parameter]}),
            )
            assert result.status in (404, 405), (parameter, method)
            assert not result.wrote


def test_one_id_from_another_project_invalidates_a_body(site, send_request):
    foreign = build_request_bodies(site.foreign_ids | {"digests": site.own_ids["digests"]})
    for name, body in build_request_bodies(site.own_ids).items():
        path = fill_route(get_routes()[name], site.own_ids)
        assert send_request("lead", "post", path, body).wrote, name
        for field in (field for field in body if field != "text" and foreign[name][field] != body[field]):
            mixed = build_request_bodies(site.own_ids)[name] | {field: foreign[name][field]}
            assert not send_request("lead", "post", path, mixed).wrote, (name, field)
