import textwrap
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.edit import INVALID_XML_CHARACTER
from corpus.formats.raw.characters import normalize_text
from corpus.formats.raw.model import RawReadOptions, RawSource
from corpus.formats.raw.reader import read_texts
from tests.support.raw_texts import (
    ENGLISH,
    GERMAN,
    encode_lines,
    get_error_message,
    get_pieces,
    read_raw_file,
)

FIRST, SECOND = " ".join(GERMAN[:3]), " ".join([GERMAN[3], GERMAN[0]])


def read_paragraphs(text, language="de", **options):
    (raw_text,) = read_raw_file("a.txt", text.encode(), language, **options).texts
    return raw_text.versions[0].paragraphs


@pytest.mark.parametrize("gap", ["\n", "\n\n", "\r\n \r\n", "\r"])
def test_running_text_has_a_paragraph_a_line(gap):
    assert read_paragraphs(FIRST + gap + SECOND) == [[FIRST], [SECOND]]


@pytest.mark.parametrize("width", range(25, 85, 3))
def test_hard_wraps_are_undone(width):
    wrapped = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in ("Die Brücke", FIRST, SECOND))
    assert read_paragraphs(wrapped) == [["Die Brücke"], [FIRST], [SECOND]]


def test_wrapped_text_without_empty_lines_keeps_headings_and_indented_paragraphs():
    body = [textwrap.fill(paragraph, 50, initial_indent="  ") for paragraph in (FIRST, SECOND)]
    assert read_paragraphs("\n".join(["Die Brücke", *body])) == [["Die Brücke"], [FIRST], [SECOND]]


@pytest.mark.parametrize(
    ("language", "wrapped", "whole"),
    [
        ("de", "Sie war bei der Stadt-\nverwaltung tätig.", "Sie war bei der Stadtverwaltung tätig."),
        ("de", "Sie sah den neuen Ein-\nund Ausgang.", "Sie sah den neuen Ein- und Ausgang."),
        ("de", "Sie kannte die neue EU-\nRegel schon.", "Sie kannte die neue EU-Regel schon."),
        ("en", "It was a very well-\nknown bridge.", "It was a very well-known bridge."),
        ("en", "A cyclist met a cy-\nclist there.", "A cyclist met a cyclist there."),
        ("en", "Then she met a cy\u00ad\nclist there.", "Then she met a cyclist there."),
    ],
)
def test_words_that_are_broken_at_a_line_end(language, wrapped, whole):
    assert read_paragraphs(wrapped, language) == [[whole]]


def test_lines_of_one_sentence_are_never_joined():
    lines = ["Die Brücke", *GERMAN[:2], "(Beifall)", "", *GERMAN[2:]]
    assert read_paragraphs("\n".join(lines)) == [lines[:4], lines[5:]]


def test_segmented_lines_stay_even_if_they_look_wrapped():
    lines = ["sie ist zu schwach und", "er ist\u2028zu schwer"]
    assert read_paragraphs("\n".join(lines), segmented=True) == [[lines[0], "er ist zu schwer"]]


def test_invisible_characters_are_normalized():
    unnormalized = unicodedata.normalize(
        "NFD", "\ufeffDie\u00a0Brü\u00adcke \x00ist\x0c\x1b[1mschön\x1b[0m.\x1a"
    )
    assert read_paragraphs(unnormalized) == [["Die Brücke ist schön."]]


@given(st.text(st.characters()), st.booleans())
def test_clean_text_is_fit_for_xml(text, tokenized):
    assert not INVALID_XML_CHARACTER.search(normalize_text(text + "\x00\x0b\uffff", tokenized=tokenized))


def read_pair(english, german, **options):
    sources = [RawSource("a.en", encode_lines(english), "en"), RawSource("a.de", encode_lines(german), "de")]
    return read_texts(sources, options=RawReadOptions(**options))


@pytest.mark.parametrize(
    ("german", "rows"),
    [
        (GERMAN, [0, 1, 2, 3]),
        ([*GERMAN, "", ""], [0, 1, 2, 3]),
        ([GERMAN[0], "", *GERMAN[2:]], [0, 2, 3]),
        ([*GERMAN[:3], ""], [0, 1, 2]),
        ([GERMAN[0], "", *GERMAN[1:]], [0, 1, 2, 3]),
    ],
)
def test_aligned_lines(german, rows):
    (text,) = read_pair(ENGLISH, german, aligned=True).texts
    assert [version.rows for version in text.versions] == [[0, 1, 2, 3], rows]


def test_unequal_line_counts_are_named():
    assert "a.en has 4, a.de has 3" in get_error_message(read_pair(ENGLISH, GERMAN[:3], aligned=True))


@pytest.mark.parametrize("count", [1, 4])
def test_swapped_languages_are_refused_unless_trusted(count):
    message = get_error_message(read_pair(GERMAN[:count], ENGLISH[:count]))
    assert "a.en is given as English but reads as German" in message
    assert get_pieces(read_pair(GERMAN, ENGLISH, trust_languages=True))["en"] == GERMAN


def test_a_third_language_is_a_note():
    reading = read_pair(
        ENGLISH, ["Le vieux pont a été fermé en mai, mais il est de nouveau ouvert aux cyclistes."]
    )
    assert len(reading.texts) == 1
    assert reading.notes == ["a.de is given as German but reads as French"]


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("a.txt", b"", "a.txt: the file is empty"),
        ("a.txt", b"\xef\xbb\xbf \r\n\r\n", "a.txt: the file is empty"),
        ("a.docx", b"PK", ".docx files are not read"),
        ("a.txt", b"{\\rtf1 Hello}", "save it as plain text"),
        ("a.csv", b"en,de", "give it without a language"),
    ],
)
def test_what_is_no_text_is_explained(file, content, cause):
    assert cause in get_error_message(read_raw_file(file, content, "en"))


def test_too_long_a_text_is_refused(monkeypatch):
    monkeypatch.setattr("corpus.limits.DOCUMENT_TOKENS", 10)
    assert "at most 10 tokens" in get_error_message(read_raw_file("a.txt", encode_lines(ENGLISH), "en"))


def test_a_stray_carriage_return_shifts_no_pair():
    english, german = (
        [ENGLISH[0].replace(" ", "\r", 1), *ENGLISH[1:]],
        [*GERMAN[:3], GERMAN[3].replace(" ", "\r", 1)],
    )
    assert get_pieces(read_pair(english, german, aligned=True)) == {"en": ENGLISH, "de": GERMAN}


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"a" * 5_001, "at most 5,000 characters"), (b"a," * 300_000, "text without a space 200,000")],
    ids=["token", "run"],
)
def test_text_without_spaces_is_refused_before_it_is_tokenized(content, message):
    assert message in get_error_message(read_raw_file("a.txt", content, "en"))
