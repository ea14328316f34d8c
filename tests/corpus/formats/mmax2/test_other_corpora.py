"""Corpora that follow other projects' conventions."""

import re

import pytest

from corpus.antecedents import antecedents
from corpus.chains import chains
from corpus.errors import InputError
from corpus.formats import conllu
from corpus.formats.mmax2 import open_corpus, write_documents
from tests.support.builders import build_tokens
from tests.support.mmax_files import (
    LEVEL_FILE,
    WORDS_FILE,
    build_markables_xml,
    build_mmax_files,
    build_words_xml,
    write_files,
)

ENGLISH = build_tokens("The gardener forgot her gloves at the station , and she never saw them again .").words
GERMAN = build_tokens("Die Gärtnerin vergaß ihre Handschuhe am Bahnhof , und sie sah sie nie wieder .").words


def build_document_files(name, words):
    files = build_mmax_files(**{WORDS_FILE: build_words_xml(*words)})
    return {
        path.replace("fox", name): content.replace("fox_words", f"{name}_words")
        for path, content in files.items()
    }


def read_only_document(directory, language=None):
    reader = open_corpus(directory)
    [path] = reader.paths
    return reader.read(path, language)


def test_a_bridging_link_on_the_same_pointer_joins_no_chain(tmp_path):
    level = build_markables_xml(
        'id="markable_1" span="word_1..word_2" ref="empty"',
        'id="markable_2" span="word_4..word_5" ref="markable_1" type="bridge"',
        'id="markable_3" span="word_7" ref="markable_1" type="ident"',
    )
    words = build_words_xml(*["De", "tuin", "mist", "het", "hek", ",", "hij", "verwildert", "."])
    document = read_only_document(
        write_files(tmp_path, {WORDS_FILE: words, LEVEL_FILE: level}), "nl"
    ).document
    assert [[member.id for member in chain] for chain in chains(document)] == [["markable_1", "markable_3"]]
    assert antecedents(document, document.by_key["coref", "markable_2"]) == []


def test_a_pointer_called_ref_leads_to_the_antecedent(tmp_path):
    level = build_markables_xml(
        'id="markable_1" span="word_1..word_2" ref="empty"',
        'id="markable_2" span="word_4..word_5" ref="empty"',
        'id="markable_3" span="word_7" ref="markable_1" type="ident"',
    )
    words = build_words_xml(*["De", "tuinman", "zocht", "een", "schop", ",", "hij", "groef", "."])
    document = read_only_document(
        write_files(tmp_path, {WORDS_FILE: words, LEVEL_FILE: level}), "nl"
    ).document
    for copy in (
        document,
        read_only_document(write_files(tmp_path / "out", write_documents([document]))).document,
    ):
        [pronoun] = copy.pronouns
        assert [copy.tokens.text(antecedent.span) for antecedent in antecedents(copy, pronoun)] == [
            "De tuinman"
        ]


@pytest.mark.parametrize(
    ("english", "german", "expected"),
    [
        ("en/gardenen", "de/gardende", ["garden", "garden"]),
        ("EN/KE02ENC", "DE/KE02DEC", ["KE02C", "KE02C"]),
        ("flat/talk.en", "flat/talk.de", ["talk", "talk"]),
        ("flat/en_talk", "flat/de_talk", ["talk", "talk"]),
        ("en/garden", "de/garden", ["garden", "garden"]),
        ("en/garden", "de/parade", ["garden", "parade"]),
    ],
)
def test_names_that_differ_in_the_language_code_are_one_text(tmp_path, english, german, expected):
    for path, words in ((english, ENGLISH), (german, GERMAN)):
        directory, name = path.split("/")
        write_files(tmp_path / directory, build_document_files(name, words))
    names = {document.language: document.name for document in open_corpus(tmp_path)}
    assert [names["en"], names["de"]] == expected


@pytest.mark.parametrize("attribute", ["sent", "alpsent", "sentence_id"])
def test_sentence_numbers_on_words_divide_the_sentences(tmp_path, attribute):
    numbered = zip(["THE", "FOX", "Dr", ".", "Fox", "ran", "."], "0011111", strict=True)
    lines = [
        f'<word id="word_{word_number}" {attribute}="s.{number}">{word}</word>'
        for word_number, (word, number) in enumerate(numbered, 1)
    ]
    document = read_only_document(
        write_files(tmp_path / "EN", build_mmax_files(**{WORDS_FILE: f"<words>{''.join(lines)}</words>"}))
    ).document
    assert document.tokens.sentences == [(0, 2), (2, 7)]


@pytest.mark.parametrize(
    ("directory", "words", "expected"), [("mt", ENGLISH, "en"), ("EN", GERMAN, "de"), ("DE", GERMAN, "de")]
)
def test_a_directory_name_does_not_outweigh_the_text(tmp_path, directory, words, expected):
    write_files(tmp_path / directory, build_document_files("gloves", words))
    lines = "".join(f"{number}\t{word}" + "\t_" * 8 + "\n" for number, word in enumerate(words, 1))
    write_files(tmp_path / directory, {"gloves.conllu": lines})
    reading = read_only_document(tmp_path)
    assert reading.document.language == expected
    assert any("its path suggests" in note for note in reading.notes) == (directory != "DE")
    assert [document.language for document in conllu.open_corpus(tmp_path)] == [expected]


def test_markables_without_words_name_the_missing_file(tmp_path):
    with pytest.raises(InputError, match=re.escape("the words file old_fox_words.xml is missing")):
        open_corpus(write_files(tmp_path, {"old_fox_entity_level.xml": build_mmax_files()[LEVEL_FILE]}))


def test_markable_files_that_are_left_out_are_named(tmp_path):
    extra_files = ("fox_entity_level.xml", "fox_2_entity_level.xml", "wolf_coref_level.xml")
    write_files(tmp_path / "EN", build_mmax_files() | build_document_files("fox_2", ENGLISH))
    write_files(tmp_path / "EN/Markables", dict.fromkeys(extra_files, build_markables_xml()))
    reader = open_corpus(tmp_path)
    assert reader.read(reader.paths[0]).notes == [
        "fox_entity_level.xml: left out, as common_paths.xml has no such level"
    ]
    assert reader.notes == ["wolf_coref_level.xml cannot be read, as there is no wolf.mmax"]


@pytest.mark.parametrize(
    ("levels", "cause"),
    [
        ([f"l{number}" for number in range(101)], "1 to 100 levels, not 101"),
        (["x" * 200], "at most 150 characters"),
    ],
)
def test_levels_found_by_their_file_names_have_the_same_limits(tmp_path, levels, cause):
    files = {f"Markables/fox_{level}_level.xml": build_markables_xml() for level in levels}
    with pytest.raises(InputError, match=cause):
        read_only_document(write_files(tmp_path, files | {WORDS_FILE: build_mmax_files()[WORDS_FILE]}))
