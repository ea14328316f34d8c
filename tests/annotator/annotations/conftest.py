import uuid

import pytest

from annotator.annotations.services.store import get_or_create_annotation


class Tab:
    """An open editor, reduced to its requests."""

    def __init__(self, client, annotation):
        self.client, self.url = client, annotation.get_absolute_url()
        self.reload()

    def reload(self):
        self.content = self.get("content/").json()
        changed = self.content["changed"]
        self.states = {entry["id"]: entry for entry in self.content["markables"]}
        self.revisions = dict.fromkeys(self.states, self.content["revision"])
        self.states |= {entry["id"]: entry["state"] for entry in changed}
        self.revisions |= {entry["id"]: entry["revision"] for entry in changed}
        return self

    def get(self, path, **query):
        return self.client.get(self.url + path, query)

    def post(self, path, body, **options):
        return self.client.post(self.url + path, body, content_type="application/json", **options)

    def change(self, number, /, *, deleted=False, values=None, **fields):
        markable_id = f"markable_{number}"
        old_state = self.states.get(markable_id) or {"id": markable_id}
        state = old_state | {"values": old_state.get("values", {}) | (values or {})} | fields
        return {
            "id": markable_id,
            "seen": self.revisions.get(markable_id),
            "state": None if deleted else state,
        }

    def send(self, *changes, id=None):
        id = id or uuid.uuid4().hex
        response = self.post(f"edits/?basis={self.content['basis']}", {"id": id, "changes": changes})
        for change in changes if response.status_code == 200 else ():
            self.states[change["id"]], self.revisions[change["id"]] = change["state"], id
        return response

    def label(self, number, **values):
        return self.send(self.change(number, values=values))


@pytest.fixture
def annotation(document, first):
    return get_or_create_annotation(document, first)


@pytest.fixture
def tab_of(client_of):
    return lambda user, annotation: Tab(client_of(user), annotation)


@pytest.fixture
def tab(tab_of, first, annotation):
    return tab_of(first, annotation)
