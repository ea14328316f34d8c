"""Reads and submits the forms of a rendered page, as a browser does."""

from typing import NamedTuple
from urllib.parse import urljoin

import lxml.html
from django.test import Client
from django.test.client import MULTIPART_CONTENT


class HtmlForm(NamedTuple):
    url: str
    button_label: str
    fields: dict

    def submit(self, client, **overrides):
        values = self.fields | overrides
        for upload in values.values():
            if hasattr(upload, "seek"):
                upload.seek(0)
        return client.post(self.url, values, content_type=MULTIPART_CONTENT)


def parse_forms(response):
    """Return one HtmlForm for each submit button of each POST form."""
    page = lxml.html.fromstring(response.content)
    page_url = response.wsgi_request.get_full_path()
    forms = []
    for form in page.xpath("//form[@method='post']"):
        controls = form.xpath(".//*[not(@form)] | //*[@form=$id]", id=form.get("id", ""))
        fields = {}
        for control in controls:
            if control.get("name") and (value := _get_value(control)) is not None:
                fields.setdefault(control.get("name"), []).append(value)
        for button in controls:
            if button.tag == "button" and button.get("type", "submit") == "submit":
                url = urljoin(page_url, button.get("formaction") or form.get("action", ""))
                button_field = {button.get("name"): button.get("value", "")} if button.get("name") else {}
                forms.append(HtmlForm(url, button.text_content().strip(), fields | button_field))
    return forms


def _get_value(control):
    if control.tag == "input":
        is_omitted = control.type == "file" or (control.checkable and not control.checked)
        return None if is_omitted else control.value or ""
    if control.tag == "textarea":
        return control.value.removeprefix("\n")
    return control.value if control.tag == "select" and not control.multiple else None


def open_form(client, path, button_label, index=0):
    forms = parse_forms(client.get(path, follow=True))
    return [form for form in forms if form.button_label == button_label][index]


def create_browser(user=None):
    client = Client(enforce_csrf_checks=True)
    if user:
        client.force_login(user)
    return client


def copy_browser(client):
    """Return a client with the same cookies, which does not see the responses that `client` gets."""
    duplicate = create_browser()
    duplicate.cookies.load({name: cookie.value for name, cookie in client.cookies.items()})
    return duplicate
