import pytest
from django.core.management import CommandError, call_command

from annotator.alignments.services.aligning import load_alignment
from annotator.annotations.services.store import load_document
from annotator.corrections.services import correct_text
from annotator.projects.models import Project
from annotator.texts.models import Document
from annotator.texts.selectors import load_tokens
from corpus.corrections import Boundary
from corpus.errors import InputError
from tests.support.raw_texts import ENGLISH, GERMAN, PAIRS, encode_csv, encode_lines, encode_zip

pytestmark = [pytest.mark.model, pytest.mark.django_db]


@pytest.fixture
def run_import(tmp_path):
    """Imports files that are given by language, or by name if they hold all languages."""

    def import_text(files, *flags):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else encode_lines(content))
        paths = [str(tmp_path / name) if "." in name else f"{name}={tmp_path / name}" for name in files]
        call_command("import_text", "--project", "New", "--name", "bridge", *flags, *paths)
        return list(Document.objects.all())

    return import_text


def format_groups(source, target):
    return [str(group) for group in load_alignment(source, target).groups]


def test_a_pair_is_split_premarked_and_aligned(run_import, capsys):
    english, german = run_import({"en": [" ".join(ENGLISH)], "de": GERMAN}, "--scheme", "parcor-written")
    assert english.pairs_as_source.get().groups.count() == 4
    assert format_groups(english, german) == ["[0]:[0]", "[1]:[1]", "[2]:[2]", "[3]:[3]"]
    start = load_document(english.annotations.get())
    assert start.scheme.name == "parcor-written"
    assert [start.tokens.text(pronoun.span) for pronoun in start.pronouns] == [
        "It",
        "who",
        "it",
        "they",
        "it",
    ]
    urls = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert urls == [f"/documents/{english.pk}/", f"/documents/{german.pk}/"]


def test_own_tokens_and_sentences_are_kept(run_import):
    (document,) = run_import({"en": ["It's shut. Really !", "we wait"]}, "--segmented", "--tokenized")
    tokens = load_tokens(document)
    assert (tokens.words, tokens.sentences) == (
        ["It's", "shut.", "Really", "!", "we", "wait"],
        [(0, 4), (4, 6)],
    )


def test_a_table_gives_the_alignment(run_import):
    rows = [("en", "de"), (" ".join(ENGLISH[::3]), GERMAN[0]), ("", GERMAN[1]), PAIRS[2]]
    assert format_groups(*run_import({"a.csv": encode_csv(rows)})) == ["[0, 1]:[0]", "[]:[1]", "[2]:[2]"]


def test_a_translation_is_added_later_under_the_same_scheme(run_import):
    run_import({"en": ENGLISH}, "--scheme", "parcor-written")
    with pytest.raises(CommandError, match=r"each of the 4 sentences of bridge \(EN\), but this has 3"):
        run_import({"de": GERMAN[:3]}, "--aligned")
    english, german = run_import({"de": [GERMAN[0], "", *GERMAN[2:]]}, "--aligned")
    assert format_groups(english, german) == ["[0]:[0]", "[1]:[]", "[2]:[1]", "[3]:[2]"]
    assert german.annotations.get().scheme.name == "parcor-written"


def test_a_language_without_rules_imports_unmarked(run_import, capsys):
    (document,) = run_import({"nl": ["De oude brug is dicht. Zij is te zwak."]})
    assert (document.sentence_count, document.annotations.get().markables.count()) == (2, 0)
    assert "Dutch is not pre-marked" in capsys.readouterr().err


def test_nothing_is_ever_replaced(run_import):
    before = run_import({"en": ENGLISH})
    assert run_import({"en": ENGLISH}) == before
    with pytest.raises(CommandError, match="already has bridge"):
        run_import({"de": GERMAN, "en": ENGLISH[:2]})
    assert list(Document.objects.all()) == before


def test_a_named_encoding(run_import):
    (document,) = run_import({"de": "Sie kostet 5 €.".encode("iso8859-15")}, "--encoding", "de=latin9")
    assert "€" in load_tokens(document).words


def test_a_zip_with_a_broken_text_fails_but_brings_the_others(run_import):
    with pytest.raises(CommandError, match=r"b\.en: the file is empty"):
        run_import(
            {
                "all.zip": encode_zip(
                    {"a.en": encode_lines(ENGLISH), "a.de": encode_lines(GERMAN), "b.en": b""}
                )
            }
        )
    assert list(map(str, Document.objects.all())) == ["a (EN)", "a (DE)"]


@pytest.mark.parametrize(
    ("files", "flags", "message"),
    [
        ({"en": GERMAN, "de": ENGLISH}, [], "are the languages swapped"),
        ({"en": ENGLISH, "de": []}, [], "the file is empty"),
        ({"en": ENGLISH, "de": GERMAN[:2]}, ["--aligned"], "same number of lines"),
        ({"en": ENGLISH}, ["--scheme", "other"], "there is no scheme 'other'"),
        ({"xx": ENGLISH}, [], "'xx' is not a language"),
        ({}, ["en=missing.txt"], "missing.txt: No such file"),
    ],
)
def test_bad_input_stores_nothing(run_import, files, flags, message):
    with pytest.raises(CommandError, match=message):
        run_import(files, *flags)
    assert not Project.objects.exists()


def test_a_failure_in_the_second_language_stores_nothing(run_import, monkeypatch):
    def fail_on_german(document, progress):
        if document.language == "de":
            raise InputError("no model")
        return document

    monkeypatch.setattr("annotator.intake.services.importing.premark", fail_on_german)
    with pytest.raises(CommandError, match="no model"):
        run_import({"en": ENGLISH, "de": GERMAN})
    assert not Project.objects.exists()


def test_lines_are_not_paired_with_sentences_that_were_corrected_meanwhile(run_import, monkeypatch):
    [english] = run_import({"en": ENGLISH}, "--segmented")

    def correct_meanwhile(document, progress):
        correct_text(document=english, correction=Boundary(None, 1), seen=english.tokens_digest, author=None)
        return document

    monkeypatch.setattr("annotator.intake.services.importing.premark", correct_meanwhile)
    with pytest.raises(CommandError, match="corrected in the meantime"):
        run_import({"de": GERMAN}, "--segmented", "--aligned")
    assert list(Document.objects.all()) == [english]


def test_the_output_says_when_it_creates_the_project(run_import, capsys):
    run_import({"nl": ["De oude brug is dicht."]})
    assert "created the project 'New'" in capsys.readouterr().err
    run_import({"nl": ["De oude brug is dicht."]})
    assert "created the project" not in capsys.readouterr().err


def test_columns_languages_and_header_are_options(run_import):
    rows = [("left", "middle", "right"), *((german, german, english) for english, german in PAIRS)]
    english, german = run_import(
        {"a.csv": encode_csv(rows)}, "--columns", "3,1", "--languages", "en,de-AT", "--header"
    )
    assert [(document.language, load_tokens(document).words[0]) for document in (english, german)] == [
        ("en", "The"),
        ("de", "Die"),
    ]


def test_typographic_hyphens_and_apostrophes_hide_no_pronoun(run_import):
    (document,) = run_import({"fr": ["Part\u2011elle ce soir ? Il dit qu\u02bcelle l\u02bcaime."]})
    start = load_document(document.annotations.get())
    forms = [start.tokens.text(pronoun.span) for pronoun in start.pronouns]
    assert forms == ["\u2011elle", "Il", "elle", "l\u02bc"]
