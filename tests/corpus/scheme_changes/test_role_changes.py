import pytest
from msgspec.structs import replace

from corpus.level import Level
from corpus.markable import Markable
from corpus.role_proposal import propose_import_roles
from corpus.roles import index_roles
from corpus.scheme import Scheme
from corpus.scheme_changes.checks import check_level
from corpus.scheme_changes.editing import (
    AttributeDraft,
    ValueDraft,
    build_attribute_draft,
    with_attribute,
    without_attribute,
)
from corpus.scheme_changes.effects import find_transitions
from corpus.scheme_changes.languages import adapt_to_language
from corpus.scheme_changes.role_changes import describe_role_changes
from corpus.schemes import BUILT_IN_SCHEMES, built_in_scheme
from tests.support.builders import build_pronoun
from tests.support.renaming import get_new_name, rename_scheme, rename_values

SCHEME = built_in_scheme("parcor-spoken", "en")
LEVEL = SCHEME.rules.level
INDEXES = {attribute.id: index for index, attribute in enumerate(LEVEL.attributes)}


def change_attribute(attribute_id, **changes):
    return with_attribute(
        LEVEL, INDEXES[attribute_id], replace(build_attribute_draft(LEVEL, INDEXES[attribute_id]), **changes)
    )


def change_values(attribute_id, new_names, added=()):
    """`new_names` maps a value's name to its new one, or to None to remove it."""
    drafts = build_attribute_draft(LEVEL, INDEXES[attribute_id]).values
    values = [
        replace(value, name=name) for value in drafts if (name := new_names.get(value.name, value.name))
    ]
    return change_attribute(attribute_id, values=[*values, *(ValueDraft(name=name) for name in added)])


def replace_level(level):
    return replace(SCHEME, levels=(level, *SCHEME.levels[1:]))


@pytest.mark.parametrize("attribute_id", INDEXES)
def test_a_rename_changes_no_role(attribute_id):
    drafts = build_attribute_draft(LEVEL, INDEXES[attribute_id]).values
    values = [replace(value, name=get_new_name(value.name)) for value in drafts]
    change = change_attribute(attribute_id, name="renamed", values=values)
    old, new = (level.attributes[INDEXES[attribute_id]] for level in (LEVEL, change.new))
    assert (new.roles, [value.role for value in new.values]) == (
        old.roles,
        [value.role for value in old.values],
    )
    assert describe_role_changes(change) == []


def test_one_of_two_namesakes_keeps_its_role_under_another_name():
    roles = index_roles(change_attribute("audience_you", name="hearer").new)
    assert roles.canonicalize_labels({"hearer": "generic you"}) == {"audience": "generic you"}
    assert roles.canonicalize_labels({"audience": "exclusive we"}) == {"audience": "exclusive we"}


def test_a_new_value_gets_the_role_of_its_name_only_if_that_is_vacant():
    change = change_values("type", {"pleonastic": "dummy"}, added=["pleonastic", "generic"])
    roles = index_roles(change.new)
    assert [roles.get_value_role("type", name) for name in ("dummy", "pleonastic")] == ["pleonastic", None]
    assert describe_role_changes(change) == ["The value “generic” of type will have the role “generic”."]


def test_a_new_attribute_gets_the_role_of_its_name_only_if_that_is_vacant():
    draft = AttributeDraft(name="second_antecedent", kind="pointer")
    assert index_roles(with_attribute(LEVEL, None, draft).new).pointer == "antecedent"
    without_pointer = without_attribute(LEVEL, INDEXES["antecedent"]).new
    assert index_roles(with_attribute(without_pointer, None, draft).new).pointer == "second_antecedent"


def test_removing_the_holder_of_a_role_is_described():
    [sentence] = describe_role_changes(change_values("type", {"pleonastic": None}))
    assert sentence.startswith("No value of type will have the role “pleonastic”, so pre-marking")
    [sentence] = describe_role_changes(without_attribute(LEVEL, INDEXES["antecedent"]))
    assert sentence.startswith("No attribute will have the role “Link to the antecedent”")


def test_removing_what_says_pronoun_is_described_as_it_will_be():
    level = with_attribute(
        LEVEL, INDEXES["type"], replace(build_attribute_draft(LEVEL, INDEXES["type"]), parents=[])
    ).new
    draft = build_attribute_draft(level, INDEXES["mention"])
    without_value = replace(draft, values=[value for value in draft.values if value.name != "pronoun"])
    for change, expected, is_pronoun in (
        (with_attribute(level, INDEXES["mention"], without_value), "no markable", False),
        (without_attribute(level, INDEXES["mention"]), "every markable", True),
    ):
        assert describe_role_changes(change)[0] == f"Pronouns will be: {expected}."
        assert replace_level(change.new).rules.is_pronoun(build_pronoun(1, 0), "it") == is_pronoun


@pytest.mark.parametrize(
    "values",
    [
        {"type": "anaphoric", "agreement": "plural", "position": "none", "antecedent": "markable_2"},
        {"type": "addressee reference", "audience": "generic you", "coref_class": "set_1"},
    ],
)
def test_a_move_maps_values_by_role(values):
    [change] = find_transitions(SCHEME, rename_scheme(SCHEME))
    markable = build_pronoun(1, 0, **values)
    assert change.build_mapping({}).apply(markable, "you").values == rename_values(markable.values, SCHEME)
    assert describe_role_changes(change) == []


@pytest.mark.parametrize("name", BUILT_IN_SCHEMES)
@pytest.mark.parametrize(
    ("source", "target"), [("en", "de"), ("de", "en"), ("de", "fr"), ("es", "de"), ("en", "es")]
)
def test_an_unchanged_copy_becomes_the_built_in_scheme_of_the_other_language(name, source, target):
    assert adapt_to_language(built_in_scheme(name, source), source, target).scheme == built_in_scheme(
        name, target
    )


def test_a_copy_to_another_language_keeps_the_changes_and_the_roles():
    level = change_values("type", {"anaphoric": "back"}, added=["bridging"]).new
    bridging = (INDEXES["type"], len(level.attributes[INDEXES["type"]].values) - 1)
    position = build_attribute_draft(level, INDEXES["position"])
    level = with_attribute(
        level, INDEXES["position"], replace(position, parents=[*position.parents, bridging])
    ).new
    level = with_attribute(level, None, AttributeDraft(name="note", kind="freetext", forms=["it"])).new

    german, notes = adapt_to_language(replace_level(level), "en", "de")

    def get_applicable(function, form):
        return list(german.rules.get_applicable_attributes(build_pronoun(1, 0, type=function), form))[2:-2]

    check_level(german.rules.level, before=LEVEL)
    assert get_applicable("back", "er") == ["antecedent", "split", "agreement", "case"]
    assert get_applicable("bridging", "er") == ["case"]
    assert get_applicable("speaker reference", "uns") == ["audience", "personal_or_reflexive"]
    assert get_applicable("speaker reference", "we") == []
    assert german.rules.roles.get_value_role("type", "back") == "anaphoric"
    assert notes == [
        "note applies to every word until you list its German words",
        "case is added",
        "personal_or_reflexive is added",
        "position is left out",
    ]


def test_a_copy_to_another_language_gets_its_pronoun_forms():
    dutch = Scheme(name="theirs", levels=(propose_import_roles(Level(name="coref"), "nl"),), level="coref")
    rules, markable = adapt_to_language(dutch, "nl", "de").scheme.rules, Markable(id="1", span=((0, 1),))
    assert [rules.is_pronoun(markable, form) for form in ("zij", "sie")] == [False, True]
