"""The data migrations, run on rows as the release before stored roles wrote them."""

import hashlib
from importlib import import_module
from itertools import product

import msgspec
import pytest
from django.apps import apps
from msgspec.structs import replace

from annotator.annotations.services.store import add_document
from annotator.projects.services import store_scheme
from corpus.level import Attribute, Level, Value
from corpus.roles import strip_roles
from corpus.scheme import Scheme
from corpus.schemes import BUILT_IN_SCHEMES, built_in_scheme
from tests.cases import build_case_scheme, read_cases
from tests.support.builders import build_document, build_pronoun, build_tokens
from tests.support.rewrites import reload_annotation

store_roles = import_module("annotator.projects.migrations.0002_store_roles").store_roles
count_generic_you = import_module("annotator.schemes.migrations.0002_count_generic_you").count_generic_you


def store_without_roles(project, scheme):
    scheme = replace(scheme, levels=tuple(map(strip_roles, scheme.levels)))
    return project.schemes.create(
        language="de", name=scheme.name, definition=msgspec.json.encode(scheme).decode()
    )


@pytest.mark.parametrize(
    "scheme",
    [
        *(built_in_scheme(name, "de") for name in BUILT_IN_SCHEMES),
        *map(build_case_scheme, read_cases("schemes")),
    ],
    ids=lambda scheme: scheme.name,
)
def test_a_stored_scheme_keeps_its_roles_its_digest_and_its_imports(project, scheme):
    stored = store_without_roles(project, scheme)
    released_digest = hashlib.sha256(msgspec.json.encode(stored.scheme.levels)).hexdigest()[:12]
    side_file_scheme = stored.scheme
    store_roles(apps, None)
    stored.refresh_from_db()
    assert all(level.has_roles for level in stored.scheme.levels)
    assert (stored.scheme.rules.roles, stored.digest) == (side_file_scheme.rules.roles, released_digest)
    assert store_scheme(project, "de", side_file_scheme) == stored


def test_a_stored_scheme_gains_no_role_that_only_an_import_proposes(project):
    pointer = Attribute(
        id="ref", name="ref", kind="pointer", values=(Value(name="not_set"), Value(name="set"))
    )
    level = Level(name="coref", attributes=(pointer,))
    store_without_roles(project, Scheme(name="imported", levels=(level,), level="coref"))
    store_roles(apps, None)
    roles = project.schemes.get().scheme.rules.roles
    assert (roles.pointer, roles.distinguishes_pronouns) == (None, False)


def test_a_generic_you_that_lacked_only_a_number_becomes_complete(project):
    markables = [
        build_pronoun(
            index,
            index,
            type="addressee reference",
            type_of_pronoun="personal",
            audience=audience,
            agreement=number,
            position=position,
        )
        for index, (audience, number, position) in enumerate(
            product(("Generic you", "deictic you"), ("none", "you (pl.)"), ("none", "you (subject)"))
        )
    ]
    content = build_document(build_tokens("you " * len(markables)), markables, scheme="parcorfull")
    start = add_document(project, content).annotations.get()
    assert start.complete_count == 3
    # Until then, only the two with a number and a position were complete.
    start.document.annotations.update(complete_count=2)
    count_generic_you(apps, None)
    assert reload_annotation(start).complete_count == 3
