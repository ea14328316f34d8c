import csv

import pytest

from tests.support.raw_texts import (
    ENGLISH,
    GERMAN,
    PAIRS,
    encode_csv,
    encode_lines,
    encode_xlsx,
    get_error_message,
    get_pieces,
    read_raw_file,
)

BOTH = {"en": ENGLISH, "de": GERMAN}
TABLE = [("en", "de"), *PAIRS]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_tables_as_spreadsheets_save_them(delimiter, quoting, encoding):
    assert (
        get_pieces(read_raw_file("a.csv", encode_csv(TABLE, encoding, delimiter=delimiter, quoting=quoting)))
        == BOTH
    )


@pytest.mark.parametrize(
    "top",
    [
        [],
        [("English", "Deutsch")],
        [("EN-GB", "de_DE")],
        [("text_en", "Target (de)")],
        [("Source", "Target")],
        [("The bridge",), (), ("eng", "ger")],
        [("The bridge", "")],
    ],
)
def test_headers_and_titles(top):
    assert get_pieces(read_raw_file("a.csv", encode_csv([*top, *PAIRS]))) == BOTH


@pytest.mark.parametrize("header", [[], [("en", "de")]])
def test_a_title_is_reported(header):
    assert read_raw_file("a.csv", encode_csv([("Report",), *header, *PAIRS])).notes == [
        "a.csv, line 1: left out as the table's title"
    ]


@pytest.mark.parametrize("header", [[], [("id", "en", "de")]])
def test_a_column_of_ids_is_no_language(header):
    rows = [(f"s{number}", *pair) for number, pair in enumerate(PAIRS)]
    assert get_pieces(read_raw_file("a.csv", encode_csv([*header, *rows]))) == BOTH


@pytest.mark.parametrize(
    "pairs",
    [
        PAIRS,
        [('"Stop.', '"Halt.'), ('It is weak."', 'Sie ist schwach."')],
        [('"Stop."', "„Halt.“"), ("It is weak.", "Sie ist schwach.")],
        [('"Stop.', "„Halt."), ('It is weak."', "Sie ist schwach.“")],
    ],
)
def test_quotation_marks_in_a_plain_tsv_are_text(pairs):
    pieces = get_pieces(read_raw_file("a.tsv", encode_lines(["en\tde", *map("\t".join, pairs)])))
    assert list(zip(pieces["en"], pieces["de"], strict=True)) == pairs


@pytest.mark.parametrize("cell", ['"Yes, it is."', '"Yes,\tit is."', '"Yes,\nit is."'])
def test_quotation_marks_from_a_spreadsheet_are_not_text(cell):
    content = encode_lines(["en\tde", f"{cell}\tSo ist es.", "It is shut.\tSie ist zu."])
    assert get_pieces(read_raw_file("a.tsv", content))["en"] == ["Yes, it is.", "It is shut."]


def test_a_pair_that_looks_like_language_codes_is_no_header():
    assert get_pieces(read_raw_file("a.csv", encode_csv([*PAIRS, ("It", "Es"), *PAIRS])))["en"] == [
        *ENGLISH,
        "It",
        *ENGLISH,
    ]


def test_an_empty_cell_keeps_the_rows_aligned():
    (text,) = read_raw_file("a.csv", encode_csv([*TABLE[:2], (ENGLISH[1], ""), (), *TABLE[3:]])).texts
    assert [version.rows for version in text.versions] == [[2, 3, 5, 6], [2, 5, 6]]


def test_languages_pick_columns_or_name_them():
    assert get_pieces(read_raw_file("a.csv", encode_csv(TABLE), languages=("de",))) == {"de": GERMAN}
    assert "swapped" in get_error_message(read_raw_file("a.csv", encode_csv(PAIRS), languages=("de", "en")))
    assert "there is no French text" in get_error_message(
        read_raw_file("a.csv", encode_csv(TABLE), languages=("fr",))
    )


def test_each_sheet_of_pairs_is_a_text():
    assert get_pieces(read_raw_file("a.xlsx", encode_xlsx(About=[("Checked in May.",)], Pairs=TABLE))) == BOTH
    assert [text.name for text in read_raw_file("a.xlsx", encode_xlsx(one=TABLE, two=PAIRS)).texts] == [
        "a one",
        "a two",
    ]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("a.csv", b"en,de\nOne.,Eins.\nYes, two.,Ja.\nNo.,Nein.\n", "a.csv, line 3: this row has 3 cells"),
        ("a.csv", b'en,de\nOne.,Eins.\n"Two.,Zwei.\nNo.,Nein.\n', "a.csv, line 3: a quoted cell"),
        ("a.csv", b"en,de\n", "there is no English text"),
        (
            "a.csv",
            encode_csv([("en", "de", "de"), *[(*pair, pair[1]) for pair in PAIRS]]),
            "two columns are in German",
        ),
        ("a.tsv", encode_lines(ENGLISH[::3]), "a column of sentences for each of two"),
        ("a.txt", encode_lines(ENGLISH), "name its language"),
        ("a.xlsx", b"en,de", "not an xlsx workbook"),
        ("a.xlsx", encode_xlsx(), "the file is empty"),
    ],
    ids=range(8),
)
def test_broken_tables_are_explained(file, content, message):
    assert message in get_error_message(read_raw_file(file, content))


def test_a_header_of_languages_decides_the_separator():
    reading = read_raw_file(
        "a.csv", encode_csv([("en", "de"), *[("It is old; shut it.", "Sie ist alt.")] * 4])
    )
    assert get_pieces(reading) == {"en": ["It is old; shut it."] * 4, "de": ["Sie ist alt."] * 4}


def test_semicolons_in_most_sentences_are_no_separator():
    english = [f"{sentence} We waited; they left." for sentence in ENGLISH]
    content = encode_csv(list(zip(english, GERMAN, strict=True)))
    assert get_pieces(read_raw_file("a.csv", content)) == {"en": english, "de": GERMAN}
