import csv
import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from annotator.annotations.services.store import add_document
from tests.support.alignment_fixtures import write_word_model
from tests.support.builders import build_document, build_pronoun, build_tokens
from tests.support.french_fixtures import HOUSE, build_prediction_file, write_masked_model

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def work_directory(tmp_path, monkeypatch):
    write_masked_model(tmp_path / "model", favoured="elle")
    monkeypatch.setenv("PARCOR_PRONOUN_MODEL", str(tmp_path / "model"))
    monkeypatch.chdir(tmp_path)
    for column, name in enumerate(["source", "translation", "alignment"]):
        (tmp_path / name).write_bytes("\r\n".join(row[column] for row in HOUSE).encode())
    (tmp_path / "train").write_text(build_prediction_file(), encoding="utf-8")
    return tmp_path


def run_mt(line):
    stdout, stderr = StringIO(), StringIO()
    call_command("mt", *line.split(), stdout=stdout, stderr=stderr)
    return stdout.getvalue(), stderr.getvalue()


POSTEDIT = "postedit --source source --translation translation --alignment alignment"


def test_predict_fills_the_first_column_whatever_it_held(work_directory):
    misleading = build_prediction_file().replace("ils\tmot", "ce\tc'").replace("OTHER\tmot", "no class\t")
    (work_directory / "test").write_text(misleading, encoding="utf-8")
    stdout, report = run_mt("predict test --train train --gold train --scores scores")
    rows, input_rows, gold = (
        [line.split("\t") for line in content.splitlines()]
        for content in (stdout, misleading, build_prediction_file())
    )
    assert [row[0] for row in rows] == [row[0] for row in gold]
    assert [row[1:] for row in rows] == [row[1:] for row in input_rows]
    assert "Macro F 100.0%" in report
    assert json.loads((work_directory / "scores").read_text())["confusion"]["ce"]["ce"] == 12


def test_predict_needs_answers_to_train_on(work_directory):
    (work_directory / "test").write_text(build_prediction_file(answers=False), encoding="utf-8")
    with pytest.raises(CommandError, match="test, line 1: the first column needs one class for each gap"):
        run_mt("predict train --train test")


def test_postedit_writes_the_text_and_its_changes(work_directory, capsysbinary):
    _, report = run_mt(f"{POSTEDIT} --changes changes")
    assert capsysbinary.readouterr().out == (work_directory / "translation").read_bytes().replace(
        b"Il", b"Elle"
    )
    assert "Changed 1 of 1" in report
    (row,) = csv.DictReader((work_directory / "changes").read_text(encoding="utf-8-sig").splitlines())
    assert (row["line"], row["old"], row["new"]) == ("2", "Il", "Elle")
    assert "“maison” is feminine singular" in row["reason"]


def test_postedit_tokenizes_and_aligns_plain_text(work_directory, monkeypatch):
    write_word_model(work_directory / "words")
    monkeypatch.setenv("PARCOR_WORD_MODEL", str(work_directory / "words"))
    # This small aligner knows none of the pronouns, and so takes them for the same word.
    (work_directory / "source").write_text("Anna 12, it 1998.\n")
    (work_directory / "translation").write_text("Anna 12, il 1998.\n")
    run_mt("postedit --source source --translation translation --out out")
    assert (work_directory / "out").read_text() == "Anna 12, elle 1998.\n"


def test_postedit_takes_a_projects_annotation(work_directory, project):
    add_document(
        project, build_document(build_tokens(*(row[0] for row in HOUSE)), [build_pronoun(1, 7, type="event")])
    )
    assert "Changed 1 of 1" in run_mt(f"{POSTEDIT} --method guillou --out out")[1]
    report = run_mt(f"{POSTEDIT} --method guillou --out out --project Talks")[1]
    assert "Changed 0 of 1 pronouns. The annotation covered 1" in report
    (work_directory / "source").write_text("The hut stands on a hill .\nIt has a red roof .\n")
    with pytest.raises(CommandError, match="none of the English documents"):
        run_mt(f"{POSTEDIT} --project Talks")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--out translation", "would overwrite the file of --translation"),
        ("--out missing/out", "directory that exists"),
        ("--decoder train", "only with --method luong"),
        ("--translation train", "37 lines for 2 source sentences"),
    ],
)
def test_postedit_refuses(options, cause):
    with pytest.raises(CommandError, match=cause):
        run_mt(f"{POSTEDIT} {options}")
