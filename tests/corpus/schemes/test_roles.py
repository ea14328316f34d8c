import msgspec
import pytest
from msgspec.structs import replace

from corpus.antecedents import antecedents
from corpus.assist.model import SuggestionModel, compute_suggestions
from corpus.assist.training import extract_examples
from corpus.document import Document
from corpus.errors import InputError
from corpus.level import Attribute, Level, Value
from corpus.markable import Markable
from corpus.role_assignment import (
    AttributeRoles,
    RoleAssignment,
    assign_roles,
    get_assignment,
    inherit_roles,
    validate_assignment,
)
from corpus.role_proposal import describe_roles, propose_import_roles
from corpus.roles import ensure_roles, index_roles, strip_roles
from corpus.scheme import Scheme
from corpus.schemes import BUILT_IN_SCHEMES, built_in_scheme
from corpus.standing import standing
from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_story, build_tokens
from tests.support.renaming import get_new_name, rename_document, rename_level

SPOKEN = built_in_scheme("parcor-spoken", "en").rules.level


def build_list(name, *value_names):
    return Attribute(id=name, name=name, values=tuple(Value(name=value_name) for value_name in value_names))


def build_pointer(name):
    return Attribute(id=name, name=name, kind="pointer", values=(Value(name="not_set"), Value(name="set")))


def build_level(*attributes):
    return Level(name="coref", attributes=attributes)


def test_renamed_labels_have_their_canonical_names():
    markables = [
        build_noun_phrase(1, (0, 1)),
        build_pronoun(
            2, 2, type="Anaphoric", agreement="singular", position="subject", antecedent="markable_1"
        ),
        build_pronoun(3, 3, type="cataphoric"),
    ]
    document = rename_document(build_document(build_tokens("Ida said she it"), markables))
    rules, (linked, unlinked) = document.scheme.rules, document.pronouns
    assert rules.roles.canonicalize_labels(document.labels(linked)) == {
        "mention": "pronoun",
        "type": "anaphoric",
        "split": "simple antecedent",
        "agreement": "singular",
        "position": "subject",
    }
    assert rules.get_missing_names(linked, "she") == []
    assert rules.get_missing_names(unlinked, "it") == [
        get_new_name("agreement"),
        get_new_name("position"),
        "antecedent",
    ]


def test_a_value_without_a_role_is_not_taken_for_the_canonical_value_of_its_name():
    level = build_level(build_list("use", "back", "pleonastic"))
    assignment = RoleAssignment({"use": AttributeRoles(("type",), {"back": "anaphoric"})})
    roles = index_roles(assign_roles(level, assignment))
    assert roles.canonicalize_labels({"use": "pleonastic"}) == {"type": "other:pleonastic"}
    assert roles.get_value_name("type", "pleonastic") is None


def test_a_level_whose_roles_were_all_removed_gets_none_from_its_names():
    assert index_roles(ensure_roles(assign_roles(SPOKEN, RoleAssignment({})))).attributes == {}


@pytest.mark.parametrize("name", BUILT_IN_SCHEMES)
def test_an_assignment_holds_all_roles_of_a_level(name):
    level = rename_level(built_in_scheme(name, "de").rules.level)
    validate_assignment(level, get_assignment(level))
    assert assign_roles(strip_roles(level), get_assignment(level)) == level


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"colour": {"roles": ["type"]}}, "no attribute 'colour'"),
        ({"type": {"roles": ["use"]}}, "no role 'use'"),
        ({"type": {"roles": ["antecedent"]}}, "needs a pointer attribute"),
        ({"type": {"roles": ["type"], "values": {"dummy": "pleonastic"}}}, "no value 'dummy'"),
        ({"type": {"roles": ["type"], "values": {"event": "plural"}}}, "cannot have the role 'plural'"),
        ({"type": {"roles": ["type"]}, "split": {"roles": ["type"]}}, "only one attribute"),
        ({"mention": {"roles": ["mention"], "values": {"np": "np"}}}, "needs the role pronoun"),
    ],
)
def test_impossible_roles_are_refused(attributes, message):
    with pytest.raises(InputError, match=message):
        validate_assignment(SPOKEN, msgspec.convert({"attributes": attributes}, RoleAssignment))


def test_unknown_roles_and_roles_of_the_wrong_kind_in_a_file_are_ignored():
    attribute = replace(build_pointer("link"), roles=("mention", "invented", "antecedent"))
    assert index_roles(replace(build_level(attribute), has_roles=True)).attributes == {"antecedent": "link"}


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("nl", "Anna zingt , zij lacht"),
        ("de", "Anna singt , sie lacht"),
        ("fr", "Anna chante , -elle rit"),
        ("es", "Anna canta , ella ríe"),
        ("nb", "Anna synger , hun ler"),
    ],
)
def test_without_a_pronoun_value_the_forms_of_the_language_decide(language, sentence):
    level = propose_import_roles(build_level(build_pointer("ref"), build_list("type", "ident")), language)
    name = Markable(id="markable_1", span=((0, 1),))
    anaphor = Markable(id="markable_2", span=((3, 4),), values={"ref": "markable_1"})
    scheme = Scheme(name="theirs", levels=(level,), level="coref")
    document = Document(
        name="text",
        language=language,
        tokens=build_tokens(sentence),
        scheme=scheme,
        markables=[name, anaphor],
    )
    assert document.pronouns == [anaphor]
    assert [antecedent.markable for antecedent in antecedents(document, anaphor)] == [name]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["bridging_antecedent", "refers_to"], "refers_to"),
        (["ref", "direct_antecedent"], "direct_antecedent"),
        (["verwijzing"], "verwijzing"),
        (["bridge"], None),
        (["source", "target"], None),
    ],
)
def test_the_pointer_to_the_antecedent_is_proposed(names, expected):
    assert (
        index_roles(propose_import_roles(build_level(*map(build_pointer, names)), "en")).pointer == expected
    )


def test_another_spelling_of_pronoun_counts_if_it_is_in_use():
    level = build_level(build_list("form", "proper", "nominal", "non-pronoun", "pers-pro", "Pronomen"))
    used, unused = ([Markable(id="1", span=((0, 1),), values={"form": value})] for value in ("pers-pro", ""))
    roles = index_roles(propose_import_roles(level, "en", used))
    assert (roles.pronoun_values, roles.np_value, roles.pronoun_forms) == (
        ("pers-pro", "pronomen"),
        "nominal",
        (),
    )
    assert "she" in index_roles(propose_import_roles(level, "en", unused)).pronoun_forms


def test_the_roles_are_described():
    assert describe_roles(propose_import_roles(build_level(build_pointer("ref")), "sw"))[:3] == [
        "pronouns: every markable",
        "link to the antecedent: ref",
        "chain: no attribute",
    ]
    assert describe_roles(SPOKEN)[0] == "pronouns: markables whose mention is pronoun"


def test_a_scheme_file_inherits_the_roles_of_its_names_but_not_of_a_mere_namesake():
    renamed = rename_level(SPOKEN)
    assert inherit_roles(strip_roles(renamed), renamed) == renamed
    foreign = build_level(build_list("type", "ident", "bridge"), build_list("use", "anaphoric"))
    assert index_roles(inherit_roles(foreign, SPOKEN)).attributes == {"type": "use", "relation": "type"}


@pytest.mark.parametrize(("audience", "missing"), [("generic you", []), ("deictic you", ["agreement"])])
def test_only_a_deictic_you_needs_a_number(audience, missing):
    values = {"type": "addressee reference", "position": "you (subject)", "type_of_pronoun": "personal"}
    document = build_document(
        build_tokens("you"), [build_pronoun(1, 0, audience=audience, **values)], scheme="parcorfull"
    )
    renamed = rename_document(document)
    assert document.scheme.rules.get_missing_names(document.pronouns[0], "you") == missing
    assert renamed.scheme.rules.get_missing_names(renamed.pronouns[0], "you") == [*map(get_new_name, missing)]


@pytest.mark.parametrize(
    ("automatic_names", "certain", "expected"),
    [
        (["mention", "type", "position"], False, {"type": None}),
        (
            ["mention", "position"],
            False,
            {"type": "anaphoric", "split": "simple antecedent", "agreement": None, "position": None},
        ),
        (
            ["mention", "type", "position"],
            True,
            {"type": "anaphoric", "split": None, "agreement": None, "position": "subject"},
        ),
    ],
)
def test_labels_are_confirmed_values_unless_suggestions_are_requested(automatic_names, certain, expected):
    origins = dict.fromkeys(automatic_names, "automatic")
    markable = replace(
        build_pronoun(1, 0, type="anaphoric", position="subject"), origins=origins, certain=certain
    )
    document = build_document(build_tokens("It"), [markable])
    labels = document.labels(markable)
    assert labels == {"mention": "pronoun"} | expected
    assert {name: value for name, value in labels.items() if value} == standing(document, markable).values
    assert document.labels(markable, suggestions=True)["position"] == "subject"


def test_suggestions_and_training_examples_follow_the_roles():
    original = build_story()
    labelled = [
        build_pronoun(3, 5, type="not sure. help!"),
        build_pronoun(4, 8, type="anaphoric", antecedent="markable_1"),
    ]
    renamed = rename_document(replace(original, markables=[*original.markables[:2], *labelled]))
    suggestion = compute_suggestions(renamed, SuggestionModel())["markable_4"]
    assert (suggestion.function, set(suggestion.antecedents)) == (
        get_new_name("anaphoric"),
        {"markable_1", "markable_2"},
    )
    examples = extract_examples(renamed)
    assert ([function for _, function in examples.labels], len(examples.links)) == (["anaphoric"], 1)
