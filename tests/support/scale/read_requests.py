"""A GET request for every URL, by the least privileged role that may make it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.core.files import File
from django.test import Client
from django.utils.http import urlencode

from annotator.accounts.models import User
from annotator.review.models import Adjudication
from annotator.review.services.gold import list_disputes
from tests.support.access_rules import DISABLED_URLS, ROLES, RULES
from tests.support.routes import fill_route, get_routes
from tests.support.url_fixtures import get_url_values

# The heavier uses of some URLs.
QUERIES = {
    "agreement-cases": ["attribute=type&outcome=disagree"],
    "site-agreement-cases": ["attribute=type&outcome=disagree"],
    "agreement": ["", "work=finished"],
    "concordance": ["", "words=*ing", "words=it&function=anaphoric&translation=sie"],
    "mt-sentences": ["system=one"],
    "mt-answers": ["system=one&judge={lead}"],
    "api-project-agreement": ["", "document={document_id}&by_document=true"],
}
# These are measured on the long document too.
BY_DOCUMENT = """
    annotation annotation-content annotation-translation suggestions adjudicate disputes proposal
    alignment reader correct-text api-annotation-markables api-document-tokens
    mt-source mt-system mt-repair-review
""".split()  # noqa: SIM905


class SiteRequest(NamedTuple):
    name: str
    title: str
    # The username; empty for an anonymous request.
    user: str
    # Whether it is an annotator's own page.
    is_annotator_page: bool
    path: str
    method: str = "get"
    body: dict[str, Any] = {}

    def create_client(self) -> Client:
        client = Client(headers={"host": "localhost"})
        if self.user:
            client.force_login(User.objects.get(username=self.user))
        return client

    def send(self, client: Client) -> int:
        has_files = any(
            isinstance(element, File) for value in self.body.values() for element in _as_list(value)
        )
        is_json = self.method != "get" and self.path.startswith(("/api/", "/annotations/")) and not has_files
        encoding = {"content_type": "application/json"} if is_json and self.name != "reopen" else {}
        response = getattr(client, self.method)(self.path, self.body, **encoding)
        response.getvalue()
        return int(response.status_code)


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def build_read_requests(ids: dict[str, dict[str, Any]]) -> Iterator[SiteRequest]:
    """Yield a GET request for each URL. Those that need preparation are among the writes."""
    for name, route in get_routes().items():
        if name not in DISABLED_URLS:
            yield from _build_get_requests(name, route, merge_parameters(ids, "usual"))
        if "long" in ids and name in BY_DOCUMENT:
            yield from _build_get_requests(name, route, merge_parameters(ids, "long"), ", long")


def merge_parameters(ids: dict[str, dict[str, Any]], text: str) -> dict[str, Any]:
    return ids["demo"] | ids["suites"] | ids[text]


def _build_get_requests(
    name: str, route: str, values: dict[str, Any], suffix: str = ""
) -> Iterator[SiteRequest]:
    role = RULES[name]
    is_own = ROLES.index(role) <= ROLES.index("owner")
    path = fill_route(route, get_url_values(name, values))
    if name == "proposal":
        dispute = list_disputes(Adjudication.objects.get(gold=values["gold_id"]))[-1]
        choice = {"dispute": dispute.id, "annotator": values["owner_name"], "token": dispute.span[0][0]}
        path += f"?{urlencode(choice)}"
    for query in QUERIES.get(name, [""]):
        query_string = query and f"?{query}"
        yield SiteRequest(
            name,
            name + query_string + suffix,
            values["owner_name" if is_own else role],
            is_own,
            path + query_string.format(**values),
        )
    if name == "suggestions" and "translation_id" in values:
        translation = fill_route(route, {"annotation_id": values["translation_id"]})
        yield SiteRequest(name, f"{name}, projected{suffix}", values["translator_name"], True, translation)
    # These show a lead more.
    if role == "outsider":
        yield SiteRequest(name, f"{name}, as lead", values["lead"], False, path)
