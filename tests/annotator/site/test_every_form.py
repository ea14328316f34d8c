"""Sends each form of each page twice."""

import re
from urllib.parse import urlsplit

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.urls import resolve

from annotator.accounts.models import User
from annotator.annotations.models import Annotation
from annotator.demo.services import add_demo
from annotator.site.models import FormSubmission
from tests.support.access_rules import build_request_bodies
from tests.support.html_forms import HtmlForm, copy_browser, create_browser, parse_forms
from tests.support.routes import fill_route, get_routes
from tests.support.url_fixtures import create_url_objects, get_url_values

pytestmark = pytest.mark.slow

# The walk must get at least these to change something, or it would prove little.
EXPECTED_CHANGING_FORMS = """
    account new-project project-settings members change-member remove-member withdraw-invitation password-link
    change-account invitation revoke-token delete-project delete-text restore destroy import add-text
    preview-text export spread assignments new-scheme edit-guidelines mt-upload mt-new-suite mt-freeze
    mt-delete-suite mt-delete-system
"""
WRITE_STATEMENT = re.compile(r'(INSERT( OR IGNORE)? INTO|UPDATE|DELETE FROM) "(?!django_session)')


def build_inputs(ids):
    conllu = b"1\tIt\tit\tPRON\t_\t_\t0\troot\t_\t_\n\n"
    return build_request_bodies(ids) | {
        "account": {"name": "notebook"},
        "new-project": {"name": "News"},
        "import": {"archive": SimpleUploadedFile("note.conllu", conllu), "language": "en"},
        "add-text": {"name": "note", "text_0": "It rains."},
    }


def collect_forms(browser, ids):
    """Return the forms of all pages by URL name and button, and an empty form for each other URL."""
    forms, paths = {}, {}
    for name, route in get_routes().items():
        if not route.startswith("/api/"):
            paths[name] = fill_route(route, get_url_values(name, ids))
            response = browser.get(paths[name])
            if response.status_code == 200 and response["Content-Type"].startswith("text/html"):
                for form in parse_forms(response):
                    assert "csrfmiddlewaretoken" in form.fields, form.url
                    forms.setdefault((resolve(urlsplit(form.url).path).url_name, form.button_label), form)
    token_field = forms["sign-out", "Sign out"].fields
    for name in paths.keys() - {name for name, _ in forms}:
        forms[name, ""] = HtmlForm(paths[name], "", token_field)
    return forms


def test_every_form_acts_once_and_repeats_its_response(db):
    add_demo()
    annotation = Annotation.objects.filter(document__language="en").exclude(annotator=None).earliest("pk")
    ids = create_url_objects(annotation)
    annotation.document.text.project.drafts.update(owner=ids["user_id"])
    User.objects.filter(pk=ids["user_id"]).update(is_superuser=True)
    browser = create_browser(User.objects.get(pk=ids["user_id"]))
    inputs, changing_forms = build_inputs(ids), set()

    for (name, button_label), form in collect_forms(browser, ids).items():
        with transaction.atomic():
            response = form.submit(copy_browser(browser), **inputs.get(name, {}))
            with CaptureQueriesContext(connection) as queries:
                duplicate = form.submit(copy_browser(browser), **inputs.get(name, {}))
            if FormSubmission.objects.exists():
                changing_forms.add(name)
                assert describe_response(duplicate) == describe_response(response), (name, button_label)
            writes = [query["sql"] for query in queries if WRITE_STATEMENT.match(query["sql"])]
            assert not writes, (name, button_label)
            transaction.set_rollback(True)
    assert changing_forms >= set(EXPECTED_CHANGING_FORMS.split())


def describe_response(response):
    messages = response.cookies["messages"].value if "messages" in response.cookies else ""
    return response.status_code, response.get("Location"), response.content, messages
