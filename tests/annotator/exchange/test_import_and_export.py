import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from annotator.annotations.models import Annotation
from annotator.annotations.services.store import get_or_create_annotation, load_markables
from annotator.exchange.services import start_import
from annotator.jobs.models import Job
from annotator.texts.models import Document, Text
from corpus.errors import InputError
from corpus.formats.files import write_zip
from tests.support.builders import run_jobs
from tests.support.mmax_files import (
    LEVEL_FILE,
    WORDS_FILE,
    build_markables_xml,
    build_mmax_files,
    build_words_xml,
    check_mmax2_can_open,
    read_raw_content,
    read_support_files,
    write_files,
)

pytestmark = [pytest.mark.slow, pytest.mark.django_db]

OTHER_WORK = build_mmax_files(
    **{LEVEL_FILE: build_markables_xml('id="markable_7" span="word_4" mention="pronoun"')}
)


def import_mmax(path, *options):
    call_command("import_mmax", path, "--project", "Talks", *options)


def run_export(output_path, *options):
    call_command("export", output_path, "--project", "Talks", "--format", "mmax", *options)


def load_markable_ids(**filters):
    return [markable.id for markable in load_markables(Annotation.objects.get(**filters))]


def test_language_directories_make_one_parallel_text(tmp_path, capsys):
    write_files(tmp_path / "EN", build_mmax_files())
    write_files(tmp_path / "DE", build_mmax_files())
    import_mmax(tmp_path)
    documents = Text.objects.get(name="fox").documents.all()
    assert [document.language for document in documents] == ["de", "en"]
    assert capsys.readouterr().out.splitlines() == [
        f"/documents/{document.pk}/  {document}" for document in documents
    ]


def test_an_annotators_import_is_hidden_from_the_others(tmp_path, first):
    import_mmax(write_files(tmp_path / "a/EN", build_mmax_files()), "--annotator", "a")
    import_mmax(write_files(tmp_path / "b/EN", OTHER_WORK), "--annotator", "b")
    assert load_markable_ids(annotator__username="a") == ["markable_1", "markable_2"]
    assert load_markable_ids(annotator__username="b") == ["markable_7"]
    assert load_markables(get_or_create_annotation(Document.objects.get(), first)) == []
    assert not Annotation.objects.get(annotator__username="a").annotator.has_usable_password()


@pytest.mark.parametrize("format", ["mmax", "conllu"])
def test_an_export_of_everyones_work_is_imported_a_person_at_a_time(tmp_path, lead, format):
    import_mmax(write_files(tmp_path / "a/EN", build_mmax_files()), "--annotator", "a")
    import_mmax(write_files(tmp_path / "b/EN", OTHER_WORK), "--annotator", "b")
    for output_path in (tmp_path / "all", tmp_path / "all.zip"):
        call_command("export", output_path, "--project", "Talks", "--format", format, "--all")
    expected_message = "several people's work, in annotator-a, annotator-b"
    with pytest.raises(CommandError, match=expected_message):
        call_command(f"import_{format}", tmp_path / "all", "--project", "Again")
    with pytest.raises(InputError, match=expected_message):
        start_import(
            project=Text.objects.get().project, user=lead, name="all.zip", content=output_path.read_bytes()
        )
    call_command(f"import_{format}", tmp_path / "all/annotator-b", "--project", "Again", "--annotator", "b")
    assert load_markable_ids(document__text__project__name="Again", has_work=True) == ["markable_7"]


def test_a_late_starting_point_reaches_those_who_have_not_begun(tmp_path, first):
    import_mmax(write_files(tmp_path / "a/EN", build_mmax_files()), "--annotator", "a")
    get_or_create_annotation(Document.objects.get(), first)
    import_mmax(write_files(tmp_path / "start/EN", OTHER_WORK))
    assert load_markable_ids(annotator=first) == ["markable_7"]
    assert load_markable_ids(annotator__username="a") == ["markable_1", "markable_2"]


@pytest.mark.parametrize("options", [[], ["--annotator", "a"]])
def test_an_import_never_overwrites(tmp_path, capsys, options):
    import_mmax(write_files(tmp_path / "a/EN", build_mmax_files()), *options)
    import_mmax(tmp_path / "a/EN", *options)
    assert "is there already" in capsys.readouterr().out
    with pytest.raises(CommandError, match="already has"):
        import_mmax(write_files(tmp_path / "b/EN", OTHER_WORK), *options)
    assert load_markable_ids(has_work=True) == ["markable_1", "markable_2"]


def test_different_words_are_refused_at_the_first_difference(tmp_path):
    import_mmax(write_files(tmp_path / "a/EN", build_mmax_files()))
    with pytest.raises(CommandError, match="word 3, after 'The fox': the file has 'saw', the project 'knew'"):
        import_mmax(
            write_files(
                tmp_path / "b/EN",
                build_mmax_files(**{WORDS_FILE: build_words_xml("The", "fox", "saw", "it")}),
            ),
            "--annotator",
            "b",
        )
    assert Annotation.objects.count() == 1


def test_valid_documents_are_imported_despite_an_invalid_one(tmp_path):
    write_files(
        tmp_path / "DE",
        build_mmax_files(**{LEVEL_FILE: build_markables_xml('id="markable_1" span="word_99"')}),
    )
    write_files(tmp_path / "EN", build_mmax_files())
    with pytest.raises(CommandError, match="1 of 2") as raised:
        import_mmax(tmp_path)
    assert f"DE/{LEVEL_FILE}, line 2: the span of markable_1 names the word 'word_99'" in str(raised.value)
    assert [document.language for document in Document.objects.all()] == ["en"]


def test_an_export_does_not_replace_edited_files(tmp_path):
    import_mmax(write_files(tmp_path / "EN", build_mmax_files()))
    run_export(tmp_path / "out")
    run_export(tmp_path / "out")
    edited = tmp_path / "out/EN" / LEVEL_FILE
    edited.write_text("a week's work")
    with pytest.raises(CommandError, match="--overwrite"):
        run_export(tmp_path / "out")
    assert edited.read_text() == "a week's work"
    with pytest.raises(CommandError, match="no annotation by nobody"):
        run_export(tmp_path / "other", "--annotator", "nobody")


def build_zip_upload(files):
    archive = io.BytesIO()
    write_zip(archive, ((f"corpus/EN/{path}", content) for path, content in files.items()))
    return {"archive": SimpleUploadedFile("corpus.zip", archive.getvalue())}


def build_directory_upload(files):
    parts = [(f"EN/{path}", len(content.encode())) for path, content in files.items()]
    return {
        "folder": SimpleUploadedFile("folder", "".join(files.values()).encode()),
        "folder_parts": json.dumps(parts),
    }


@pytest.mark.parametrize("upload", [build_zip_upload, build_directory_upload])
def test_a_lead_uploads_and_downloads(tmp_path, project, lead, first, client_of, upload):
    client = client_of(lead)
    page = client.post(
        f"/projects/{project.pk}/import/", upload(build_mmax_files()) | {"annotator": "first"}
    ).url
    run_jobs()
    assert "fox (EN)" in client.get(page).text
    page = client.post(f"/projects/{project.pk}/export/", {"whose": "person:first", "format": "mmax"}).url
    run_jobs()
    zipfile.ZipFile(io.BytesIO(client.get(f"{page}result/").getvalue())).extractall(tmp_path / "out")
    assert read_raw_content(tmp_path / "out/EN/fox.mmax") == read_raw_content(
        write_files(tmp_path / "in", build_mmax_files()) / "fox.mmax"
    )


@pytest.mark.parametrize(("name", "message"), [("a.zip", "not a zip"), ("a.mmax", "Choose its folder")])
def test_a_wrong_upload_is_explained_at_once(project, lead, client_of, name, message):
    response = client_of(lead).post(
        f"/projects/{project.pk}/import/", {"archive": SimpleUploadedFile(name, b"<a/>")}
    )
    assert message in response.text
    assert not Job.objects.exists()


INVALID_DOCUMENTS = {"TED/PT/010_837", "news/PT/08", "damaged/TED/DE/009_805"}


def test_every_valid_real_document_survives_the_round_trip(real_data, tmp_path):
    directories = sorted({path.parent for path in (real_data / "mmax2").rglob("*.mmax")})
    refused, round_trip_count, problems = set(), 0, []
    for number, directory in enumerate(directories):
        project = ["--project", f"corpus {number}"]
        try:
            call_command("import_mmax", directory, *project)
        except CommandError as error:
            problems += str(error).splitlines()
        if not Document.objects.filter(text__project__name=project[1]).exists():
            exports = {}
        else:
            call_command("export", tmp_path / str(number), *project, "--format", "mmax")
            exports = {path.name: path for path in (tmp_path / str(number)).glob("*/*.mmax")}
        for original in directory.glob("*.mmax"):
            if exported := exports.get(original.name):
                assert read_raw_content(exported) == read_raw_content(original), original
                assert read_support_files(original).items() <= read_support_files(exported).items()
                check_mmax2_can_open(exported, strict=False)
                round_trip_count += 1
            else:
                refused.add(original.with_suffix("").as_posix().partition("parcorfull/")[2])
    assert refused == INVALID_DOCUMENTS
    assert sum(", line " in problem for problem in problems) == len(refused)
    assert round_trip_count > 100
