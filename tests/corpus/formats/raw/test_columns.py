import io
from datetime import date

import pytest
import xlsxwriter
from openpyxl import Workbook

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
MACHINE_GERMAN = [sentence.replace("sie", "es").replace("Sie", "Es") for sentence in GERMAN]
SPEAKERS = ["Anna Roy", "Ben van Dijk", "Carla Diaz", "Dev Patel"]
LICENCES = [f"CC-BY 2.0 (France) Attribution: example.org #{index} (user{index})" for index in range(4)]
FRENCH = [
    "Le vieux pont a été fermé.",
    "Il est trop faible.",
    "Ils ont protesté.",
    "Il est de nouveau ouvert.",
]


def build_csv(header, *columns):
    return encode_csv([*([header] if header else []), *zip(*columns, strict=True)])


@pytest.mark.parametrize(
    ("header", "extra"),
    [
        (("MT", "en", "de"), MACHINE_GERMAN),
        (("MT", "source", "target"), MACHINE_GERMAN),
        (("de_mt", "en", "de"), MACHINE_GERMAN),
        (("to", "English (UK)", "German (Germany)"), ENGLISH),
        (("pronoun_it", "en", "de"), ["none", "anaphoric", "anaphoric", "event"]),
        (("it", "srcEn", "tgtDe"), ["0", "1", "1", "1"]),
        (("it", "en", "de"), ENGLISH[::-1]),
        (("comment_en", "en", "translation"), ENGLISH[::-1]),
        (("speaker", "source", "target"), SPEAKERS),
        (("Zeile", "A", "B"), ["1", "2", "3", "4"]),
        (("fr", "en", "de"), ["__NULL__"] * 4),
        (None, ["Anna Roy", "Ben Dijk", "Carla Diaz", "Dev Patel"]),
        (None, LICENCES),
    ],
)
def test_an_extra_column_is_no_language(header, extra):
    assert get_pieces(read_raw_file("a.csv", build_csv(header, extra, ENGLISH, GERMAN))) == BOTH


def test_a_skipped_column_of_text_is_reported():
    reading = read_raw_file("a.csv", build_csv(("en", "de", "MT"), ENGLISH, GERMAN, MACHINE_GERMAN))
    assert reading.notes == ["a.csv: left out column 3 (MT)"]


def test_a_column_called_mt_has_the_language_of_its_text():
    assert get_pieces(read_raw_file("a.csv", build_csv(("en", "MT"), ENGLISH, GERMAN))) == BOTH


def test_a_heading_that_the_text_contradicts_is_refused_unless_trusted():
    content = build_csv(("en", "de"), ENGLISH, FRENCH)
    assert "is given as German but reads as French" in get_error_message(read_raw_file("a.csv", content))
    assert get_pieces(read_raw_file("a.csv", content, trust_languages=True))["de"] == FRENCH


@pytest.mark.parametrize("columns", [("1", "3"), ("A", "C"), ("EN", "Engine 2")])
@pytest.mark.parametrize("languages", [(), ("en", "de")])
def test_columns_are_chosen_by_number_letter_or_heading(columns, languages):
    content = build_csv(("en", "de", "engine 2"), ENGLISH, GERMAN, MACHINE_GERMAN)
    reading = read_raw_file("a.csv", content, columns=columns, languages=languages)
    assert get_pieces(reading) == {"en": ENGLISH, "de": MACHINE_GERMAN}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ("1", "3")}, "there is no column '3'"),
        ({"columns": ("1", "a")}, "chosen twice"),
        ({"columns": ("1", "2"), "languages": ("en",)}, "2 columns were chosen, but 1 languages"),
    ],
)
def test_a_bad_choice_of_columns_is_explained(options, message):
    assert message in get_error_message(read_raw_file("a.csv", encode_csv(PAIRS), **options))


def test_languages_pick_among_columns_without_a_header():
    content = build_csv(None, FRENCH, GERMAN, ENGLISH)
    assert get_pieces(read_raw_file("a.csv", content, languages=("en", "de"))) == BOTH


def test_regional_variants_are_chosen_by_tag():
    content = build_csv(("en", "de", "de-at"), ENGLISH, GERMAN, MACHINE_GERMAN)
    assert "column 2 (de) and column 3 (de-at)" in get_error_message(read_raw_file("a.csv", content))
    assert get_pieces(read_raw_file("a.csv", content, languages=("en", "de"))) == BOTH
    assert get_pieces(read_raw_file("a.csv", content, languages=("en", "de-AT")))["de"] == MACHINE_GERMAN


def test_a_first_pair_that_mentions_languages_is_kept():
    content = encode_csv([("English for beginners", "Deutsch für Anfänger"), *PAIRS])
    reading = read_raw_file("a.csv", content)
    assert get_pieces(reading)["en"] == ["English for beginners", *ENGLISH]
    assert "line 1: read as the first pair" in reading.notes[0]
    assert get_pieces(read_raw_file("a.csv", content, header=True)) == BOTH


def test_a_header_can_be_declared_a_pair():
    reading = read_raw_file("a.csv", encode_csv([("Source", "Quelle"), *PAIRS]), header=False)
    assert get_pieces(reading)["de"] == ["Quelle", *GERMAN]


def test_tatoeba_pairs_have_ids_and_unquoted_quotation_marks():
    lines = [f"{index}\t{english}\t9{index}\t{german}" for index, (english, german) in enumerate(PAIRS)]
    assert get_pieces(read_raw_file("a.tsv", encode_lines(lines))) == BOTH


def test_an_anki_export_loses_its_directives_and_html():
    rows = [
        (f"<b>{english}</b>[sound:a.mp3]", german.replace(" ", "&nbsp;", 1), "") for english, german in PAIRS
    ]
    content = b"#separator:tab\n#html:true\n#tags column:3\n" + encode_csv(rows, delimiter="\t")
    assert get_pieces(read_raw_file("deck.txt", content)) == BOTH


@pytest.mark.parametrize("separator", [";", ","])
@pytest.mark.parametrize(
    "rows", ['It is old.|"Sie ist alt.\nShut it.|Zu."', '"It is old.|Alt.\nShut it."|Zu.']
)
def test_a_quotation_that_spans_rows_is_refused(rows, separator):
    content = f"en|de\n{rows}\nIt is open.|Sie ist offen.\n".replace("|", separator).encode()
    assert "a.csv, line 2: a quotation mark opens" in get_error_message(read_raw_file("a.csv", content))


def test_a_cell_may_hold_a_line_break_and_commas():
    content = encode_csv([("en", "de"), ("Yes, it is old,\nweak, and shut.", "Ja, sie ist alt."), *PAIRS])
    assert get_pieces(read_raw_file("a.csv", content))["en"] == ["Yes, it is old, weak, and shut.", *ENGLISH]


@pytest.mark.parametrize(
    ("value", "number_format", "expected", "has_note"),
    [
        (0.125, "0%", ["13%"], False),
        (1234.5, "#,##0.00", ["1,234.50"], False),
        (7, "000", ["007"], False),
        (0.1 + 0.2, "General", ["0.3"], False),
        (True, "General", ["TRUE"], False),
        (date(2020, 3, 1), "d-mmm", ["2020-03-01"], True),
        (5, '0.00 "€"', ["5"], True),
        ("#REF!", "General", [], True),
    ],
)
def test_typed_cells_are_read_as_shown_or_reported(value, number_format, expected, has_note):
    workbook, content = Workbook(), io.BytesIO()
    for row in [("en", "de"), *PAIRS, ("It is so.", value)]:
        workbook.active.append(row)
    workbook.active["B6"].number_format = number_format
    workbook.save(content)
    reading = read_raw_file("a.xlsx", content.getvalue())
    assert get_pieces(reading)["de"] == [*GERMAN, *expected]
    assert [note.partition(" holds")[0] for note in reading.notes] == ["a.xlsx, row 6: column 2"] * has_note


def test_a_formula_without_a_result_is_refused_only_in_a_chosen_column():
    rows = [("en", "de", "length"), *((*pair, "=LEN(A2)") for pair in PAIRS)]
    assert get_pieces(read_raw_file("a.xlsx", encode_xlsx(one=rows))) == BOTH
    content = encode_xlsx(one=[*rows, ("=A2", "=B2")])
    assert "row 6: column 1 holds a formula" in get_error_message(read_raw_file("a.xlsx", content))


def test_a_formula_is_read_as_its_stored_result():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as workbook:
        sheet = workbook.add_worksheet()
        for index, row in enumerate([("en", "de"), *PAIRS]):
            sheet.write_row(index, 0, row)
        sheet.write_formula("A2", "=TRIM(C2)", value=ENGLISH[0])
    assert get_pieces(read_raw_file("a.xlsx", content.getvalue())) == BOTH


@pytest.mark.parametrize(
    "content", [encode_csv([("",) * 9] * 9), encode_xlsx(one=PAIRS * 9)], ids=["csv", "xlsx"]
)
def test_too_many_cells_are_refused(content, monkeypatch):
    monkeypatch.setattr("corpus.limits.TABLE_CELLS", 50)
    assert "at most 50 cells" in get_error_message(
        read_raw_file("a.xlsx" if content.startswith(b"PK") else "a.csv", content)
    )


def test_too_many_columns_are_refused():
    assert "at most 1,000 columns" in get_error_message(read_raw_file("a.csv", encode_csv([PAIRS[0] * 501])))


def test_trailing_empty_columns_do_not_count():
    assert (
        get_pieces(
            read_raw_file("a.csv", encode_csv([(*pair, *[""] * 2000) for pair in PAIRS], delimiter=";"))
        )
        == BOTH
    )


@pytest.mark.parametrize(
    "pairs", [[("No.", "Nein.")], [("Status", "Status")], [("Open it", "Öffnen"), ("Note", "Anmerkung")]]
)
def test_short_pairs_that_resemble_headings_are_kept(pairs):
    assert get_pieces(read_raw_file("a.csv", encode_csv([*pairs, *PAIRS])))["en"] == [*dict(pairs), *ENGLISH]


def test_a_header_that_names_no_text_column_is_reported():
    (note,) = read_raw_file("a.csv", build_csv(("row", "A", "B"), "1234", ENGLISH, GERMAN)).notes
    assert "line 1: read as the header" in note
