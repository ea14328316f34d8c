"""`is_question` is derived from the state and the scheme's roles on every kind of write."""

from importlib import import_module

import pytest
from django.apps import apps
from msgspec.structs import replace

from annotator.annotations.services.store import add_document, get_or_create_annotation
from annotator.schemes.changing import apply
from annotator.schemes.proposals import RoleChange, RoleProposal
from corpus.role_assignment import AttributeRoles, get_assignment
from corpus.roles import NOT_SURE
from tests.support.builders import build_pronoun, build_story

migration = import_module("annotator.annotations.migrations.0006_derive_question_flag")


def get_question_ids(annotation):
    return sorted(annotation.markables.filter(is_question=True).values_list("markable_id", flat=True))


def assign_not_sure_role(project_scheme, value_name):
    assignment = get_assignment(project_scheme.scheme.rules.level)
    function = assignment.attributes["type"]
    function = AttributeRoles(function.roles, function.values | {value_name: NOT_SURE})
    assignment = replace(assignment, attributes=assignment.attributes | {"type": function})
    apply(RoleProposal(project_scheme, RoleChange(project_scheme.digest, assignment, apply=True)))


@pytest.fixture
def document(project):
    markables = [
        replace(build_pronoun(3, 5), unsure=True),
        build_pronoun(4, 8, type="Not sure. HELP!"),
        replace(build_pronoun(5, 12, type="event"), comment=NOT_SURE),
    ]
    scheme = replace(build_story().scheme, name="custom")
    return add_document(project, replace(build_story(), scheme=scheme, markables=markables))


def test_an_import_and_its_copy_have_the_flag(document, first):
    for annotation in (document.annotations.get(), get_or_create_annotation(document, first)):
        assert get_question_ids(annotation) == ["markable_3", "markable_4"]


def test_an_edit_sets_and_clears_the_flag(tab, annotation):
    tab.send(tab.change(3, deleted=True), tab.change(4, values={"type": "event"}), tab.change(5, unsure=True))
    assert get_question_ids(annotation) == ["markable_5"]


def test_a_role_change_updates_the_flag(annotation):
    assign_not_sure_role(annotation.scheme, "event")
    assert get_question_ids(annotation) == ["markable_3", "markable_4", "markable_5"]


def test_the_migration_derives_the_same_flags(annotation):
    annotation.markables.update(is_question=False)
    migration.derive_question_flags(apps, None)
    assert get_question_ids(annotation) == ["markable_3", "markable_4"]
    assign_not_sure_role(annotation.scheme, "event")
    annotation.markables.update(is_question=False)
    migration.derive_question_flags(apps, None)
    assert get_question_ids(annotation) == ["markable_3", "markable_4", "markable_5"]
