"""Requests for every URL with invalid values in each field that a page has or a view reads."""

import re
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from lxml import html

INVALID_VALUES = {
    "NUL": "a\0b",
    "huge number": "9" * 30,
    "endless number": "9" * 5000,
    "negative": "-1",
    "superscript digit": "²",
    "lone surrogate": "\ud800",
    "long text": "long " * 4000,
    "line break": "a\r\nb",
    "not a number": "nan",
    "empty": "",
}
Fields = dict[str, str]


def extract_forms(page: bytes, path: str) -> Iterator[tuple[str, str, Fields]]:
    """The method, path and values of each form, filled in and with each of its buttons, and of each link."""
    root = html.fromstring(page)
    for form in root.iter("form"):
        values = {}
        for field in form.iter("input", "select", "textarea"):
            if name := field.get("name"):
                options = [option.get("value", "") for option in field.iter("option")]
                values[name] = field.get("value") or next(filter(None, options), "1")
        target = urlsplit(form.get("action", ""))
        buttons = [
            {name: button.get("value", "")} for button in form.iter("button") if (name := button.get("name"))
        ]
        for button in buttons[:4] or [{}]:
            yield form.get("method", "get").lower(), target.path or path, values | button
    for link in root.iter("a"):
        target = urlsplit(link.get("href", ""))
        if target.query and not target.netloc:
            yield "get", target.path or path, dict(parse_qsl(target.query))


def find_hidden_parameters(view: Any) -> Fields:
    """Return the parameters that the module of `view` reads, which a form may not show."""
    source = Path(str(sys.modules[view.__module__].__file__)).read_text()
    return dict.fromkeys(re.findall(r'(?:GET|POST|query_params)(?:\.get\w*\(|\[)"(\w+)"', source), "1")


def send_invalid_requests(
    ids: dict[str, Any], client: Any, invalid_values: dict[str, str], *, singly: bool
) -> Iterator[str]:
    """Yield one line for each request, which is empty unless the server failed. All changes are rolled
    back.
    """
    from django.db import transaction
    from django.urls import resolve

    from tests.support.routes import fill_route, get_route_parameters, get_routes
    from tests.support.url_fixtures import get_url_values

    session = client.cookies["sessionid"].value

    def send_request(method: str, path: str, values: Fields) -> Any:
        client.cookies.clear()
        client.cookies["sessionid"] = session
        query = urlencode(values, errors="surrogatepass")
        with transaction.atomic():
            if method == "get":
                response = client.get(path, QUERY_STRING=query)
            else:
                response = client.post(path, query, "application/x-www-form-urlencoded")
            transaction.set_rollback(True)
        return response

    def check_request(method: str, path: str, values: Fields, description: str) -> str:
        response = send_request(method, path, values)
        if response.status_code < 500:
            return ""
        error = response.exc_info[1] if response.exc_info else None
        frames = traceback.extract_tb(error.__traceback__ if error else None)
        locations = [
            f"{frame.filename}:{frame.lineno}" for frame in frames if "site-packages" not in frame.filename
        ]
        return f"{method} {path[:60]} with {description}: {error!r:.100} at {locations[-1:]}"

    forms: dict[object, tuple[str, str, Fields]] = {}
    for name, route in get_routes().items():
        parameter_values = get_url_values(name, ids)
        path = fill_route(route, parameter_values)
        for parameter in get_route_parameters(route):
            for label, value in invalid_values.items():
                if f"<int:{parameter}>" in route and label != "huge number":
                    continue
                quoted = urlencode({"": value}, errors="surrogatepass")[1:]
                yield check_request(
                    "get",
                    fill_route(route, parameter_values | {parameter: quoted}),
                    {},
                    f"{label} in the path",
                )
        response = send_request("get", path, {})
        is_page = response.status_code == 200 and "html" in response["Content-Type"]
        page_forms = list(extract_forms(response.content, path)) if is_page else []
        if hidden := find_hidden_parameters(resolve(path).func):
            page_forms += [("get", path, hidden), ("post", path, hidden)]
        for form in page_forms:
            forms.setdefault((form[0], re.sub("[0-9]+", "", form[1]), *form[2]), form)
    for method, path, values in forms.values():
        # Of numbered rows, only the first is tried.
        names = {
            re.sub("[0-9]+", "", name): name for name in reversed(values) if name != "csrfmiddlewaretoken"
        }
        for label, value in invalid_values.items():
            for group in [[name] for name in names.values()] if singly else [list(names.values())]:
                yield check_request(method, path, values | dict.fromkeys(group, value), f"{label} in {group}")


def create_demo_admin() -> tuple[dict[str, Any], Any]:
    from django.test import Client

    from annotator.accounts.models import User
    from annotator.annotations.models import Annotation
    from annotator.demo.services import add_demo
    from tests.support.url_fixtures import create_url_objects

    add_demo()
    annotation = Annotation.objects.filter(document__language="en").exclude(annotator=None).earliest("pk")
    ids = create_url_objects(annotation)
    User.objects.filter(pk=ids["user_id"]).update(is_superuser=True)
    client = Client(raise_request_exception=False, SERVER_NAME="localhost")
    client.force_login(User.objects.get(pk=ids["user_id"]))
    return ids, client
