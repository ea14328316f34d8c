"""What an export holds by default, how it marks each annotation's status, and where it is saved."""

import csv
import io
import json

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone
from msgspec.structs import replace

from annotator.annotations.choices import Baseline
from annotator.annotations.models import Annotation, Kind
from annotator.annotations.services.store import add_document, load_document, write_annotation
from annotator.jobs.models import Job
from annotator.review.services.gold import start_gold
from corpus.standing import standing
from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_story, run_jobs
from tests.support.mmax_files import build_mmax_files, read_raw_content, write_files

pytestmark = pytest.mark.slow


def create_annotation(document, user, content, baseline=Baseline.WHOLE, **fields):
    annotation = Annotation(document=document, kind=Kind.PERSON, annotator=user, has_work=True, **fields)
    write_annotation(annotation, content, baseline=baseline)
    return annotation


def run_export(output_path, format, *options):
    call_command("export", output_path, "--project", "Talks", "--format", format, *options)
    return output_path


def read_table(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def list_documents(directory):
    return sorted(path.relative_to(directory).as_posix() for path in directory.rglob("*.conllu"))


def test_without_a_choice_the_starting_point_is_exported_only_until_people_work(
    tmp_path, project, document, first
):
    other_document = add_document(project, build_story(name="other"))
    assert list_documents(run_export(tmp_path / "a", "conllu")) == ["EN/other.conllu", "EN/story.conllu"]
    create_annotation(other_document, first, build_story())
    with pytest.raises(CommandError, match=r"--annotator NAME \(first\), --all, or --start"):
        run_export(tmp_path / "b", "conllu")
    assert not (tmp_path / "b").exists()
    assert list_documents(run_export(tmp_path / "c", "conllu", "--text", "story")) == ["EN/story.conllu"]
    assert len(list_documents(run_export(tmp_path / "d", "conllu", "--start"))) == 2


def test_the_api_has_the_same_default(project, document, first, lead, client_of):
    create_annotation(document, first, build_story())
    client, url = client_of(lead), f"/api/projects/{project.pk}/exports/"
    response = client.post(url, {"format": "jsonl"}, content_type="application/json")
    assert (response.status_code, "people's work" in response.text) == (400, True)
    for choice, kind in (({"whose": "start"}, "start"), ({"annotator": "first"}, "person")):
        job_id = client.post(url, {"format": "jsonl"} | choice, content_type="application/json").json()["id"]
        run_jobs()
        assert json.loads(bytes(Job.objects.get(pk=job_id).files.get().content))["kind"] == kind


def test_the_starting_points_suggestions_are_no_labels_in_mmax2(tmp_path, project):
    suggestion = replace(
        build_pronoun(1, 5, type="pleonastic"), origins=dict.fromkeys(["mention", "type"], "automatic")
    )
    add_document(project, build_document(build_story().tokens, [suggestion]))
    assert (
        read_raw_content(run_export(tmp_path, "mmax", "--start") / "EN/story.mmax")["coref"][0]["type"]
        == "none"
    )


@pytest.fixture
def unfinished_gold(project, first, second):
    """The annotators dispute `nptype`, which has no value for "unlabelled", and `type`, which has one."""
    document = add_document(project, build_story(scheme="parcorfull"))
    sources = [
        create_annotation(
            document,
            user,
            build_document(
                build_story().tokens,
                [build_noun_phrase(1, (0, 1), nptype=kind), build_pronoun(2, 8, type=function)],
                scheme="parcorfull",
            ),
        )
        for user, kind, function in ((first, "apposition", "pleonastic"), (second, "comparative", "pronoun"))
    ]
    return start_gold(document, sources)


def test_gold_with_open_decisions_is_exported_only_on_request(
    tmp_path, project, unfinished_gold, lead, client_of, capsys
):
    with pytest.raises(CommandError, match=r"2 open decision.*--include-unfinished"):
        run_export(tmp_path / "gold", "conllu", "--gold")
    assert "gold/EN/story.conllu" not in list_documents(run_export(tmp_path / "all", "conllu", "--all"))
    assert "and is left out" in capsys.readouterr().err
    assert "gold/EN/story.conllu" in list_documents(
        run_export(tmp_path / "both", "conllu", "--all", "--include-unfinished")
    )

    client, choice = client_of(lead), {"format": "csv", "whose": "gold"}
    page, api = f"/projects/{project.pk}/export/", f"/api/projects/{project.pk}/exports/"
    assert "2 open decision" in client.post(page, choice).text
    assert client.post(api, choice, content_type="application/json").status_code == 400
    assert not Job.objects.exists()
    choice["include_unfinished"] = True
    assert client.post(page, choice).status_code == 302
    assert client.post(api, choice, content_type="application/json").status_code == 202


def test_disputed_values_are_unlabelled_in_tables_and_json(tmp_path, unfinished_gold):
    options = ("--gold", "--include-unfinished")
    line = json.loads(run_export(tmp_path / "a.jsonl", "jsonl", *options).read_text())
    assert [mention["values"] for mention in line["mentions"]] == [{"mention": "np"}, {"mention": "pronoun"}]
    assert (line["status"], line["whole"], line["open_decisions"]) == ("unfinished_gold", False, 2)
    [row] = read_table(run_export(tmp_path / "a.csv", "csv", *options))
    assert (row["type"], row["status"]) == ("", "unfinished_gold")


@pytest.mark.parametrize("format", ["mmax", "conllu"])
def test_disputed_values_read_back_as_unlabelled(tmp_path, unfinished_gold, format):
    run_export(tmp_path, format, "--gold", "--include-unfinished")
    call_command(f"import_{format}", tmp_path, "--project", "Copy", "--annotator", "copy")
    annotation = Annotation.objects.get(annotator__username="copy")
    copy = load_document(annotation)
    assert [standing(copy, mention).values for mention in copy.mentions] == [
        {"mention": "np"},
        {"mention": "pronoun"},
    ]
    assert not annotation.get_status().is_whole


@pytest.fixture
def mixed_work(document, first, second):
    create_annotation(document, first, build_story(), Baseline.PARTIAL)
    create_annotation(document, second, build_story(), edited_after_gold=True, finished_at=timezone.now())


@pytest.mark.parametrize("format", ["mmax", "conllu", "conll2012", "csv"])
def test_each_annotations_status_is_in_the_export(tmp_path, mixed_work, format):
    rows = read_table(
        run_export(tmp_path, format, "--all") / ("pronouns.csv" if format == "csv" else "annotations.csv")
    )
    assert {(row["annotator"], row["status"], row["whole"], row["independent"]) for row in rows} == {
        ("first", "in_progress", "no", "yes"),
        ("second", "finished", "yes", "no"),
    }
    assert format == "csv" or all((tmp_path / row["file"]).is_file() for row in rows)


@pytest.mark.parametrize("format", ["mmax", "conllu"])
def test_partial_and_dependent_work_stay_so_when_imported_again(tmp_path, mixed_work, format):
    run_export(tmp_path, format, "--all")
    for name in ("first", "second"):
        call_command(
            f"import_{format}", tmp_path / f"annotator-{name}", "--project", "Copy", "--annotator", name
        )
    statuses = Annotation.objects.filter(document__text__project__name="Copy").begun().get_statuses().values()
    assert [(status.is_whole, status.is_independent) for status in statuses] == [(False, True), (True, False)]


def test_a_directory_holds_one_export(tmp_path, project, document, first, second):
    create_annotation(document, first, build_story())
    create_annotation(add_document(project, build_story(name="other")), second, build_story())
    run_export(tmp_path, "conllu", "--annotator", "first")
    write_files(tmp_path, {"EN/notes.txt": "mine"})
    for format in ("conllu", "mmax"):
        with pytest.raises(CommandError, match=r"another export, such as EN/story\.conllu"):
            run_export(tmp_path, format, "--annotator", "second")
    assert list_documents(tmp_path) == ["EN/story.conllu"]
    assert list_documents(run_export(tmp_path, "conllu", "--annotator", "second", "--overwrite")) == [
        "EN/other.conllu"
    ]
    assert (tmp_path / "EN/notes.txt").read_text() == "mine"


def test_overwriting_removes_the_files_of_a_deleted_text(tmp_path, project, document):
    other_document = add_document(project, build_story(name="other", language="de"))
    run_export(tmp_path, "mmax")
    other_document.text.delete()
    run_export(tmp_path, "mmax", "--overwrite")
    assert [path.name for path in tmp_path.glob("[!.]*")] == ["EN"]


def test_documents_that_no_export_wrote_are_neither_deleted_nor_mixed_in(tmp_path, document):
    write_files(tmp_path / "EN", {"fox.mmax": build_mmax_files()["fox.mmax"]})
    with pytest.raises(CommandError, match=r"it holds EN/fox\.mmax"):
        run_export(tmp_path, "mmax", "--overwrite")
    assert [path.name for path in tmp_path.rglob("*.*")] == ["fox.mmax"]


def test_a_command_says_what_it_creates_and_which_roles_it_took(tmp_path, db, capsys):
    arguments = (
        "import_mmax",
        write_files(tmp_path / "EN", build_mmax_files()),
        "--project",
        "Tlaks",
        "--annotator",
        "frist",
    )
    call_command(*arguments)
    notes = capsys.readouterr().err
    assert "created the project 'Tlaks'" in notes
    assert "created the account 'frist'" in notes
    assert "pronouns: markables whose mention is pronoun" in notes
    call_command(*arguments)
    assert "created" not in capsys.readouterr().err
