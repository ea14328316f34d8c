import pytest

from tests.support.raw_texts import (
    ENGLISH,
    PAIRS,
    encode_csv,
    encode_lines,
    get_error_message,
    get_pieces,
    read_raw_file,
)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("# text = It is\n1\tIt" + "\t_" * 8 + "\n2\tis" + "\t_" * 8, "CoNLL-U"),
        ("#begin document (a); part 000\na 0 0 It (1)", "CoNLL"),
        ("a 0 0 It PRP (1)\na 0 1 is VBZ -", "CoNLL"),
        ("Anna NNP B-PER\nsaw VBD O\nit PRP O", "CoNLL"),
        ("T1\tPER 0 4\tAnna\nT2\tPER 9 12\tshe", "brat standoff"),
        ('{"text": "It is."}\n{"text": "So."}', "JSON"),
        ('[\n  "It is.",\n  "So."\n]', "JSON"),
        ("<!DOCTYPE html><p>It is.</p>", "HTML"),
        ("<p>It is.</p>\n<p>So.</p>", "XML or HTML markup"),
        ("<url>http://example.org</url>\nIt is.\nSo it is.\nYes.", "XML or HTML markup"),
        ('<?xml version="1.0"?><TEI><p>It <seg>is</seg></p></TEI>', "TEI XML"),
        ('<?xml version="1.0"?>\n<tmx><tu><tuv><seg>It is.</seg></tuv></tu></tmx>', "TMX"),
        ("Session\n<SPEAKER ID=1>\nIt is.\nSo.\n<P>\nYes.\nNo.", "XML or HTML markup"),
        ('<xliff version="1.2"><source>It is.</source></xliff>', "XLIFF"),
        ('<tt xmlns="http://www.w3.org/ns/ttml"><p>It is.</p></tt>', "TTML"),
        ("{0}{25}It is.\n{25}{50}So.", "MicroDVD"),
        ("0:00\nit is\n0:04\nso it is", "a transcript with time codes"),
        ('# A comment\nmsgid "It is."\nmsgstr "So."', "a gettext catalogue"),
        ("\\documentclass{article}\nIt is.", "LaTeX"),
        ("it is ||| es ist\nso ||| so", "a bitext"),
        ("\n".join(map("\t".join, PAIRS)), "a table"),
        (encode_csv([("en", "de"), *PAIRS]).decode(), "a table"),
    ],
    ids=lambda value: value[:12],
)
@pytest.mark.parametrize("aligned", [False, True])
def test_a_structured_file_is_refused_by_name(text, name, aligned):
    assert f"a.txt: this is {name}" in get_error_message(
        read_raw_file("a.txt", text.encode(), "en", aligned=aligned)
    )


@pytest.mark.parametrize(
    "lines",
    [
        ["<unk> is old .", "it is <unk> ."],
        ["[Applause]", '["Yes," she said.]'],
        ["{Sic} it is.", "It is."],
        ["1.\tIt is old.", "(a)\tIt is weak."],
        ["Anna Roy:\tIt is old.", "Ben:\tIt is weak."],
        ["\tIt is old.", "\tIt is weak."],
        ["10:30 was too late.", "It was shut."],
        ["# The bridge", *ENGLISH],
    ],
)
def test_text_that_resembles_markup_is_read(lines):
    pieces = get_pieces(read_raw_file("a.txt", encode_lines(lines), "en", segmented=True))
    assert pieces["en"] == [" ".join(line.split()) for line in lines]
