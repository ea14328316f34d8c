import zipfile

import pytest

from corpus import limits
from corpus.errors import InputError
from corpus.formats.files import write_zip
from corpus.formats.mmax2 import open_corpus, read_document
from tests.support.mmax_files import (
    COMMON_PATHS,
    LEVEL_FILE,
    SCHEME,
    WORDS_FILE,
    build_markables_xml,
    build_mmax_files,
    build_words_xml,
    write_files,
)

VALID_FILES = build_mmax_files()


def read_files(tmp_path, files):
    [document] = open_corpus(write_files(tmp_path / "EN", files))
    return document


def list_mentions(document):
    return [
        (document.tokens.text(markable.span), markable.values["mention"]) for markable in document.markables
    ]


def rename_paths(files, old, new):
    return {path.replace(old, new): content for path, content in files.items()}


def encode_words_file(encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n{VALID_FILES[WORDS_FILE]}'.encode(encoding)


SAME_MEANING = {
    "backslashes": build_mmax_files(**{"common_paths.xml": COMMON_PATHS.replace("/</", "\\</")}),
    "flat directory": {
        path.rpartition("/")[2]: content.replace(">Basedata/", ">")
        .replace(">Markables/", ">")
        .replace(">Schemes/", ">")
        for path, content in VALID_FILES.items()
    },
    "words in a directory above": rename_paths(
        build_mmax_files(**{"common_paths.xml": COMMON_PATHS.replace("Basedata/", "../shared/")}),
        "Basedata/",
        "../shared/",
    ),
    "directories in another letter case": rename_paths(VALID_FILES, "Basedata", "basedata"),
    "words file of another name": rename_paths(
        build_mmax_files(**{"fox.mmax": "<mmax_project><words> 1.words.xml </words></mmax_project>"}),
        "fox_words",
        "1.words",
    ),
    "shared common paths": rename_paths(VALID_FILES, "common_paths.xml", "common/global_common_paths.xml"),
    "no project file": build_mmax_files(**{"fox.mmax": None}),
    "no project file, layout or scheme": build_mmax_files(
        **{"fox.mmax": None, "common_paths.xml": None, "Schemes/coref.xml": None}
    ),
    "no scheme file": build_mmax_files(**{"Schemes/coref.xml": None}),
    "stray files": build_mmax_files(**{LEVEL_FILE + ".bak": "<", "._fox.mmax": "\0"}),
    "markables inside html": build_mmax_files(
        **{LEVEL_FILE: f"<html><body>{VALID_FILES[LEVEL_FILE]}</body></html>"}
    ),
    "another namespace": build_mmax_files(
        **{LEVEL_FILE: VALID_FILES[LEVEL_FILE].replace("NameSpaces/coref", "NameSpaces/other")}
    ),
    "byte-order mark and CRLF": {
        path: content.replace("\n", "\r\n").encode("utf-8-sig") for path, content in VALID_FILES.items()
    },
    "UTF-16": build_mmax_files(**{WORDS_FILE: encode_words_file("UTF-16")}),
    "a commented-out word": build_mmax_files(
        **{WORDS_FILE: VALID_FILES[WORDS_FILE].replace("The</word>", "The</word><!-- <word/> -->")}
    ),
    "a DTD with defaults": build_mmax_files(
        **{
            LEVEL_FILE: '<!DOCTYPE markables SYSTEM "markables.dtd">' + VALID_FILES[LEVEL_FILE],
            "Markables/markables.dtd": '<!ATTLIST markable note CDATA "injected">',
        }
    ),
    "cyclic next": build_mmax_files(
        **{"Schemes/coref.xml": SCHEME.replace('name="Anaphoric"', 'name="Anaphoric" next="t"')}
    ),
}


@pytest.mark.parametrize("quirk", SAME_MEANING)
def test_a_quirk_does_not_change_the_meaning(tmp_path, quirk):
    document = read_files(tmp_path, SAME_MEANING[quirk])
    assert (document.name, document.language) == ("fox", "en")
    assert list_mentions(document) == [("The fox", "np"), ("it", "PRONOUN")]
    assert [document.labels(markable)["type"] for markable in document.pronouns] == ["anaphoric"]
    assert not any("note" in markable.values for markable in document.markables)


@pytest.mark.parametrize("encoding", ["windows-1250", "ISO-8859-2", "UTF-8"])
def test_the_declared_encoding_is_honoured(tmp_path, encoding):
    words = f'<?xml version="1.0" encoding="{encoding}"?>' + build_words_xml("Der", "Fuchs", "aus", "Łódź")
    assert (
        read_files(tmp_path, build_mmax_files(**{WORDS_FILE: words.encode(encoding)})).tokens.words[3]
        == "Łódź"
    )


@pytest.mark.parametrize(
    ("span", "text"),
    [
        ("word_0..word_2", "a b c d"),
        ("word_2..word_96a", "d e"),
        ("word_0,word_2", "a … d"),
        ("word_0..word_1,word_1.5", "a b c"),
        ("word_0..word_2,word_1..word_96a", "a b c d e"),
        ("word_2..word_0", "d"),
        ("word_96a..word_1", "e f"),
    ],
)
def test_spans_go_by_position(tmp_path, span, text):
    ids = ["word_0", "word_1", "word_1.5", "word_2", "word_96a", "word_1"]
    level = build_markables_xml(f'id="S_1" span="{span}" mention="np"')
    document = read_files(
        tmp_path,
        build_mmax_files(
            **{WORDS_FILE: build_words_xml(*zip(ids, "abcdef", strict=True)), LEVEL_FILE: level}
        ),
    )
    assert list_mentions(document) == [(text, "np")]


BROKEN = {
    "a bare &": (WORDS_FILE, build_words_xml("R", "&"), 3, "bare &"),
    "merge conflict": (LEVEL_FILE, "<markables>\n<<<<<<< HEAD\n</markables>", 2, "merge-conflict"),
    "missing word": (LEVEL_FILE, build_markables_xml('id="markable_1" span="word_6..word_9"'), 2, "'word_9'"),
    "no span": (LEVEL_FILE, build_markables_xml('id="markable_1"'), 2, "needs a span"),
    "id twice": (LEVEL_FILE, build_markables_xml(*['id="markable_1" span="word_1"'] * 2), 3, "used twice"),
    "Latin-1 undeclared": (WORDS_FILE, build_words_xml("Bär").encode("latin-1"), 2, "encoding"),
    "undeclared entity": (
        WORDS_FILE,
        '<!DOCTYPE words SYSTEM "words.dtd">' + build_words_xml("&auml;"),
        2,
        "auml",
    ),
    "own entity": (WORDS_FILE, '<!DOCTYPE words [<!ENTITY a "b">]>' + build_words_xml("&a;"), None, "entity"),
    "too deep": (WORDS_FILE, "<a>" * 500 + "</a>" * 500, 1, "256 deep"),
    "unknown type": ("Schemes/coref.xml", SCHEME.replace("freetext", "sound"), 7, "'sound'"),
    "no words named": ("fox.mmax", "<mmax_project/>", 1, "<words>"),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_file_is_named_with_line_and_cause(tmp_path, fault):
    path, content, line, cause = BROKEN[fault]
    with pytest.raises(InputError) as raised:
        read_files(tmp_path, build_mmax_files(**{path: content}))
    assert raised.value.file.endswith(path)
    assert raised.value.line == line
    assert cause in raised.value.cause


@pytest.mark.parametrize("prefix", ["../", "{outside}/"])
def test_an_archive_never_reads_outside_itself(tmp_path, monkeypatch, prefix):
    write_files(tmp_path, {"fox_words.xml": VALID_FILES[WORDS_FILE], "inner/keep": ""})
    monkeypatch.chdir(tmp_path / "inner")
    layout = COMMON_PATHS.replace("Basedata/", prefix.format(outside=tmp_path))
    write_zip(
        tmp_path / "inner/up.zip", build_mmax_files(**{"common_paths.xml": layout, WORDS_FILE: None}).items()
    )
    with pytest.raises(InputError, match="is missing"):
        list(open_corpus(tmp_path / "inner/up.zip"))


def test_an_archive_that_unpacks_to_too_much_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("fox.mmax", b" " * (2**20 + 1))
    with pytest.raises(InputError, match="at most 1 MB"):
        open_corpus(tmp_path / "big.zip")


def test_a_given_language_wins_unless_the_tree_has_several(tmp_path):
    write_files(tmp_path / "tree/IT", VALID_FILES)
    assert read_document(tmp_path / "tree/IT/fox.mmax", "en").language == "en"
    write_files(tmp_path / "tree/DE", VALID_FILES)
    write_files(tmp_path / "tree/other", VALID_FILES)
    reader = open_corpus(tmp_path / "tree")
    assert [reader.read(path, "fr").document.language for path in reader.paths] == ["de", "it", "fr"]


def test_common_paths_can_come_from_elsewhere(tmp_path):
    write_files(tmp_path, rename_paths(VALID_FILES, "common_paths.xml", "x/layout.xml"))
    with pytest.raises(InputError, match="--common-paths"):
        read_document(tmp_path / "fox.mmax")
    [document] = open_corpus(tmp_path / "fox.mmax", tmp_path / "x/layout.xml")
    assert len(document.markables) == 2
