from itertools import combinations

import pytest

from annotator.accounts.models import User
from annotator.alignments.services.aligning import ensure_word_alignment, load_alignment
from annotator.annotations.models import Annotation, Kind
from annotator.demo import services
from annotator.demo.documents import apply_label_column, build_starting_point
from annotator.demo.services import FIXTURES, LEAFLET, TALK, add_demo
from annotator.demo.source import read_source
from annotator.projects.models import Project
from corpus.antecedents import antecedents
from corpus.edit import check_span, check_state
from corpus.schemes import built_in_scheme

DOCUMENT_PARAMETERS = pytest.mark.parametrize(
    ("text", "language"), [(text, language) for text in (TALK, LEAFLET) for language in ("en", "de")]
)


def build_versions(text, language):
    """The starting point, and the document with each column of labels."""
    side = read_source(FIXTURES / text.file).sides[language]
    start = build_starting_point(
        side, name=text.name, language=language, scheme=built_in_scheme(text.scheme, language)
    )
    return start, apply_label_column(start, side, 1), apply_label_column(start, side, 2)


@DOCUMENT_PARAMETERS
def test_every_function_and_a_split_reference_occur(text, language):
    _, document, _ = build_versions(text, language)
    functions = next(
        attribute for attribute in document.scheme.rules.level.attributes if attribute.name == "type"
    )
    assert {pronoun.values["type"] for pronoun in document.pronouns} == {
        value.name for value in functions.values[1:]
    }
    assert any(len(antecedents(document, pronoun)) == 2 for pronoun in document.pronouns)
    assert len(document.tokens.sentences) >= 40


@DOCUMENT_PARAMETERS
def test_the_labels_are_complete_and_pass_the_schemes_checks(text, language):
    start, *annotated = build_versions(text, language)
    rules, tokens = start.scheme.rules, start.tokens
    for document in (start, *annotated):
        for markable in document.markables:
            check_span(markable.span, len(tokens.words))
            check_state(markable, [], rules=rules, form=tokens.get_form(markable.span))
    for document in annotated:
        for pronoun in document.pronouns:
            form = tokens.get_form(pronoun.span)
            assert rules.get_missing_names(pronoun, form) == []
            assert pronoun.values.keys() <= rules.get_applicable_attributes(pronoun, form).keys()
            for antecedent in antecedents(document, pronoun):
                assert (antecedent.markable.start > pronoun.start) == (pronoun.values["type"] == "cataphoric")


@pytest.mark.parametrize("language", ["en", "de"])
def test_the_talks_annotations_differ_in_function_and_antecedent(language):
    _, first_document, second_document = build_versions(TALK, language)
    for name in ("type", "antecedent", "audience"):
        values = [
            (first.values.get(name), second.values.get(name))
            for first, second in zip(first_document.pronouns, second_document.pronouns, strict=True)
        ]
        assert any(first and second and first != second for first, second in values)


def test_starting_pronouns_have_suggestions_and_no_links():
    start, _, _ = build_versions(LEAFLET, "en")
    it = next(pronoun for pronoun in start.pronouns if start.tokens.text(pronoun.span) == "It")
    assert it.values == {"mention": "pronoun", "agreement": "singular", "position": "subject"}
    assert set(it.origins.values()) == {"automatic"}
    assert not any(antecedents(start, pronoun) for pronoun in start.pronouns)


def test_the_demo_is_added_once_and_needs_no_job(db):
    passwords = add_demo()
    assert list(passwords) == ["lead", "annotator"]
    assert add_demo() == {}
    assert User.objects.get(username="annotator").check_password(passwords["annotator"])
    assert not User.objects.get(username="model-a").has_usable_password()
    project = Project.objects.get()
    assert "model-labelled" in project.description
    annotations = Annotation.objects.filter(kind=Kind.PERSON)
    assert sorted((annotation.document.text.name, str(annotation)) for annotation in annotations) == (
        [(TALK.name, "model-a")] * 2 + [(TALK.name, "model-b")] * 2
    )
    for text in project.texts.all():
        pairs = list(combinations(text.documents.all(), 2))
        assert {ensure_word_alignment(*pair).state for pair in pairs} == {"ready"}
        shapes = {(len(group.source), len(group.target)) for group in load_alignment(*pairs[0]).groups}
        assert shapes >= {(1, 1), (2, 1), (1, 2)}
    assert not project.jobs.exists()


def test_word_links_join_the_right_words():
    source = read_source(FIXTURES / TALK.file)
    english, german = (side.words for side in source.sides.values())
    links = list(source.links.values())[3]
    assert [(english[source_index], german[target_index]) for source_index, target_index in links] == [
        ("toaster", "Toaster"),
        ("it", "er"),
    ]


def test_an_existing_account_is_left_alone(db):
    owner = User.objects.create_user("Lead", password="their own secret")
    assert list(add_demo()) == ["lead-2", "annotator"]
    owner.refresh_from_db()
    assert owner.check_password("their own secret")
    assert not owner.memberships.exists()


def test_a_failure_leaves_nothing(db, monkeypatch):
    monkeypatch.setattr(services, "LEAFLET", LEAFLET._replace(file="missing.txt"))
    with pytest.raises(FileNotFoundError):
        add_demo()
    assert not Project.objects.exists()
    assert not User.objects.exists()
