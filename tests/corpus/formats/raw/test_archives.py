import io
import zipfile

import pytest

from corpus.formats.raw.model import RawReadOptions, RawSource
from corpus.formats.raw.reader import read_texts
from tests.support.raw_texts import (
    ENGLISH,
    GERMAN,
    PAIRS,
    encode_csv,
    encode_lines,
    encode_zip,
    get_error_message,
    get_pieces,
    read_raw_file,
)

EN, DE = encode_lines(ENGLISH), encode_lines(GERMAN)


@pytest.mark.parametrize(
    ("english", "german", "name"),
    [
        ("talk.en.txt", "talk.de.txt", "talk"),
        ("talk.en", "Talk.DE", "Talk"),
        ("my talk_en-US.txt", "my talk_de.txt", "my talk"),
        ("en_talk.txt", "de_talk.txt", "talk"),
        ("all/EN/Source/01.txt", "all/DE/Source/01.txt.de", "01"),
        ("English/just-do-it.txt", "Deutsch/just-do-it.txt", "just-do-it"),
        ("talk/en.txt", "talk/de.txt", "talk"),
        ("en.txt", "de.txt", "all"),
        ("en-de/talk.en", "en-de/talk.de", "talk"),
        ("DE_EN/talk.en.txt", "DE_EN/talk.de.txt", "talk"),
        ("en-US/just-do-it.txt", "de-AT/just-do-it.txt", "just-do-it"),
        ("copying is no theft.en.txt", "copying is no theft.de.txt", "copying is no theft"),
        ("en/License plates.txt", "de/License plates.txt", "License plates"),
    ],
)
def test_files_are_paired_by_name(english, german, name):
    ignored_files = dict.fromkeys(
        ["README.txt", "en/readme.md", "README_de.txt", "LICENSE-CC-BY", "~$a.xlsx"], b"About"
    )
    files = {english: EN, german: DE, "__MACOSX/._talk.en.txt": b"\0", **ignored_files}
    reading = read_raw_file("all.zip", encode_zip(files))
    assert list(get_pieces(reading).items()) == [("en", ENGLISH), ("de", GERMAN)]
    assert (reading.texts[0].name, reading.problems) == (name, [])


@pytest.mark.parametrize(("file", "name"), [("talk.en.txt", "talk"), ("just-do-it.txt", "just-do-it")])
def test_a_text_is_named_after_its_file_without_its_own_language(file, name):
    assert read_texts([RawSource(file, EN, "en")], options=RawReadOptions()).texts[0].name == name


def test_a_damaged_lzma_entry_is_explained():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_LZMA) as archive:
        archive.writestr("a.en", EN)
    content = buffer.getvalue()
    assert "cannot be unpacked" in get_error_message(
        read_raw_file("all.zip", content[:43] + b"\xff" * 20 + content[63:])
    )


def test_valid_texts_are_read_despite_invalid_ones():
    files = {
        "a.en": EN,
        "a.de": DE,
        "b.en": EN,
        "b.de": b"",
        "c.en": EN,
        "d.txt": EN,
        "e.csv": encode_csv(PAIRS),
    }
    reading = read_raw_file("all.zip", encode_zip(files))
    assert sorted(text.name for text in reading.texts) == ["a", "c", "e"]
    assert sorted(problem.file for problem in reading.problems) == ["b.de", "d.txt"]
    assert reading.notes == ["c.en has no translation of the same name"]


def test_directories_disambiguate_equal_names():
    files = {
        f"{genre}/01.{code}": text for genre in ("news", "ted") for code, text in (("en", EN), ("de", DE))
    }
    assert [text.name for text in read_raw_file("all.zip", encode_zip(files)).texts] == ["news 01", "ted 01"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"no zip", "not a zip archive"),
        (encode_zip({}), "no texts in this zip"),
        (encode_zip({"EN/a.mmax": b""}), "an MMAX2 project"),
        (encode_zip({"a.en.txt": EN, "a.en.tok": EN}), "are both English"),
    ],
    ids=range(4),
)
def test_broken_archives_are_explained(content, message):
    assert message in get_error_message(read_raw_file("all.zip", content))


def test_a_directory_name_that_the_text_contradicts_is_refused():
    content = encode_zip({"en/talk.txt": EN, "mt/talk.txt": DE})
    assert "mt/talk.txt is given as Maltese but reads as German" in get_error_message(
        read_raw_file("all.zip", content)
    )


def test_regional_variants_are_chosen_by_tag():
    content = encode_zip({"a.en.txt": EN, "a.de-DE.txt": DE, "a.de-AT.txt": encode_lines(GERMAN[:2])})
    assert get_pieces(read_raw_file("all.zip", content, languages=("en", "de-AT"))) == {
        "en": ENGLISH,
        "de": GERMAN[:2],
    }


def test_a_file_that_is_called_after_its_language_asks_for_a_name():
    assert "--name" in get_error_message(read_raw_file("de.txt", DE, "de"))
