import io

import pytest
from django.core.management import CommandError, call_command

from annotator.alignments.services.aligning import load_alignment
from tests.support.alignment_fixtures import ENGLISH, GERMAN

PAIR_ARGUMENTS = ["--project", "Talks", "--text", "trip", "--languages", "de", "en"]


def run_command(*arguments):
    stdout = io.StringIO()
    call_command(*map(str, arguments), stdout=stdout)
    return stdout.getvalue()


@pytest.fixture
def align(tmp_path):
    def run_align(source, target, *options, encoding="utf-8"):
        (tmp_path / "a").write_bytes(source.encode(encoding))
        (tmp_path / "b").write_bytes(target.encode(encoding))
        return run_command("align", tmp_path / "a", tmp_path / "b", "--languages", "en", "de", *options)

    return run_align


@pytest.mark.parametrize(("end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16"), ("\r", "cp1252")])
def test_align_prints_groups(align, end, encoding):
    output = align(end.join(ENGLISH), end.join(GERMAN) + end * 3, encoding=encoding)
    assert output == "[0]:[0]\n[1]:[1, 2]\n[2]:[3]\n[3]:[4]\n[4]:[5]\n"


def test_empty_lines_keep_their_numbers(align):
    assert align("\n\n".join(ENGLISH), "\n".join(GERMAN)).splitlines()[:2] == ["[0]:[0]", "[2]:[1, 2]"]


def test_align_prints_a_line_of_links_for_each_pair(align):
    assert align("1 2 3\n\n4 5\n\n", "3 1 2\n7\n4\t5", "--words") == "0-1 1-2 2-0\n\n0-0 1-1\n"


def test_align_names_what_is_wrong(align):
    with pytest.raises(CommandError, match=r"a has 2 lines and .*b has 1"):
        align("1\n2", "1", "--words")
    with pytest.raises(CommandError, match="b: the file is empty"):
        align("1", " \n")


def test_an_export_imports_again(pair, tmp_path):
    run_command("export_alignment", tmp_path, *PAIR_ARGUMENTS)
    assert (tmp_path / "trip.de").read_text().splitlines()[1] == f"{GERMAN[1]} {GERMAN[2]}"
    assert "5-6" in (tmp_path / "trip.de-en.align").read_text().splitlines()[1].split()
    before = load_alignment(pair.source, pair.target)
    sentences = ["--sentences", tmp_path / "trip.de", tmp_path / "trip.en"]
    assert "for 5 sentence pairs" in run_command(
        "import_alignment", tmp_path / "trip.de-en.align", *PAIR_ARGUMENTS, *sentences
    )
    assert load_alignment(pair.source, pair.target) == before


def test_sentences_export_without_a_model(german, tmp_path, monkeypatch):
    monkeypatch.setenv("PARCOR_WORD_MODEL", str(tmp_path))
    run_command("export_alignment", tmp_path, *PAIR_ARGUMENTS, "--no-links")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["trip.de", "trip.en"]


def test_a_missing_language_is_named(english, tmp_path):
    with pytest.raises(CommandError, match="no text 'trip' in de"):
        run_command("export_alignment", tmp_path, *PAIR_ARGUMENTS)
