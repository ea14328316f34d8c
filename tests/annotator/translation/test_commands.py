import csv
import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from corpus.formats.files import save_files
from corpus.formats.mmax2 import write_documents
from tests.support import mt_fixtures


def run_mt(*arguments):
    """No test here has a database."""
    stdout = StringIO()
    call_command("mt", *map(str, arguments), stdout=stdout, stderr=StringIO())
    return stdout.getvalue()


@pytest.fixture
def scoring(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "source").write_text("\n".join(mt_fixtures.SOURCE))
    for name, marked in (
        ("ref", mt_fixtures.REFERENCE),
        ("a", mt_fixtures.OTHER_WORDS),
        ("b", mt_fixtures.CARELESS),
    ):
        for suffix, content in zip(("", ".align"), mt_fixtures.build_output_files(marked), strict=True):
            (tmp_path / f"{name}{suffix}").write_text("\n".join(content.lines), encoding="utf-8")
    reference = ["--reference", "ref", "--reference-alignment", "ref.align"]
    return ["--source", "source", *reference, "--output", "a", "--output-alignment", "a.align"]


def test_autoprf_and_apt(scoring):
    metrics = json.loads(run_mt("autoprf", *scoring, "--json"))
    assert [metrics[name] for name in ("precision", "recall", "f")] == [2 / 3] * 3
    assert json.loads(run_mt("apt", *scoring, "--json"))["counts"] == [2, 0, 1, 0, 0, 0]
    assert "APT 0.6667 on 3 pronouns" in run_mt("apt", *scoring, "--language", "French")


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("a", "Oui\nNon\n", "a, line 3: it has 2 lines for 5 source sentences"),
        ("a.align", "0-0\n0-7\n0-0\n0-0\n0-0\n", "a.align, line 2: the link 0-7 lies outside"),
        ("ref.align", "0-0\n0-0\n3-0\n0-0\n0-0\n", "ref.align, line 3: the link 3-0 lies outside"),
        ("source", "a b c d e\n" * 5, "source: it has none of the pronouns"),
    ],
)
def test_bad_input_is_named(scoring, tmp_path, file, content, message):
    (tmp_path / file).write_text(content)
    for name in ("autoprf", "apt"):
        with pytest.raises(CommandError, match=message):
            run_mt(name, *scoring)


def test_a_suite_is_drawn_and_scored_from_files(scoring, tmp_path):
    document = mt_fixtures.build_english_document()
    # A one-word antecedent needs no parser, and an MMAX2 file holds no heads.
    document.markables[0] = mt_fixtures.build_noun_phrase(1, (3, 4))
    save_files(write_documents([document]), tmp_path / "corpus")
    mmax = next(tmp_path.rglob("*.mmax"))
    suite = run_mt("suite", "draw", mmax, "--language", "fr", *scoring[2:6], "--quota", "you-generic=0")
    (tmp_path / "suite").write_text(suite, encoding="utf-8")
    assert run_mt("suite", "source", "suite", "--tokenized").splitlines() == mt_fixtures.SOURCE
    score = ["suite", "score", "suite", "--output", "a", "b", "--output-alignment", "a.align", "b.align"]
    metrics = json.loads(run_mt(*score, "--json", "--mismatches", "judge.csv"))
    assert [(summary["matches"], summary["pronouns"]) for summary in metrics["systems"].values()] == [
        (2, 3),
        (0, 3),
    ]
    assert metrics["tests"][0]["p"] == 0.5
    rows = list(csv.reader((tmp_path / "judge.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert (len(rows), rows[1][-1]) == (5, "J' ai [une] [bicyclette] . [Elle] est rouge .")
    assert run_mt(*score).splitlines()[5].split() == ["All", "3", "2", "0"]


@pytest.mark.parametrize(
    ("options", "line"), [([], "It left New York."), (["--tokenized"], "It left New_York .")]
)
def test_a_token_with_a_line_break_stays_on_its_sentences_line(tmp_path, options, line):
    text = {
        "name": "a",
        "items": [{"category": "it-event", "pronoun": [0, 0]}],
        "source": [["It", "left", "New\nYork", "."]],
        "glued": [[2]],
        "reference": {"sentences": [["Parti"]], "links": [[]]},
    }
    suite = {"name": "s", "language": "fr", "seed": 1, "quotas": {}, "texts": [text]}
    (tmp_path / "suite").write_text(json.dumps(suite))
    assert run_mt("suite", "source", tmp_path / "suite", *options) == f"{line}\n"
