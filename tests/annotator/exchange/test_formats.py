import csv
import io
import json
import zipfile
from xml.etree import ElementTree

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import transaction
from msgspec.structs import replace

from annotator.alignments.models import Pair
from annotator.alignments.services import store
from annotator.alignments.services.aligning import store_sentence_groups
from annotator.annotations.models import Annotation, Kind
from annotator.annotations.services.store import (
    add_document,
    get_or_create_annotation,
    load_document,
    write_annotation,
)
from annotator.corrections.services import correct_text
from annotator.exchange.alignments import load_alignment_record, load_document_alignments
from annotator.exchange.exporting import ExportRun
from annotator.exchange.formats import FORMATS
from annotator.jobs.models import Job
from annotator.review.services.gold import start_gold
from annotator.texts.models import Document
from corpus.alignment import Group, ManualLinks
from corpus.corrections import Rewording
from tests.support.builders import build_document, build_pronoun, build_story, build_tokens, run_jobs
from tests.support.corefud import TREEBANK, build_linked_story

pytestmark = pytest.mark.slow

GERMAN = build_tokens("John traf Mary , und sie redeten .", "Er fragte & sie antwortete .", "Ende .")
GROUPS = [Group((0,), (0,)), Group((1,), (1,))]


def create_annotation(document, user, content):
    annotation = Annotation(document=document, kind=Kind.PERSON, annotator=user, has_work=True)
    write_annotation(annotation, content)
    return annotation


@pytest.fixture
def german(project, document, first):
    """The story, annotated by `first` and aligned. A person linked "she"; the aligner did the rest."""
    german = add_document(project, build_document(GERMAN, [build_pronoun(1, 5)], language="de"))
    create_annotation(document, first, build_linked_story())
    store_sentence_groups(document, german, GROUPS)
    pair = store.get_or_create_pair(document, german)
    store.store_automatic_links(pair, zip(GROUPS, [[(0, 0), (5, 5)], [(8, 8), (12, 9)]], strict=True))
    pair.own_links.create(
        source_start=12, source_end=13, target_start=11, target_end=12, links="[[12,11]]", imported=False
    )
    return german


def run_export(output_path, format, *options):
    call_command("export", output_path, "--project", "Talks", "--format", format, *options)
    return output_path


def list_files(directory):
    return sorted(path.relative_to(directory).as_posix() for path in directory.rglob("[!.]*.*"))


def read_table(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def test_the_pronoun_table(tmp_path, german):
    they, he, she = read_table(run_export(tmp_path / "t.csv", "csv", "--annotator", "first"))
    assert (they["left"], they["pronoun"], they["right"]) == ("John met Mary , and", "they", "talked .")
    assert (they["antecedent"], they["split"], they["chain"]) == ("John | Mary", "split reference", "")
    assert (he["sentence"], he["word"], he["antecedent_sentence"]) == ("2", "9", "1")
    assert (he["position"], he["agreement"], he["complete"]) == ("non-subject", "", "no")
    assert [row["aligned_word_de"] for row in (they, he, she)] == ["sie", "Er", "sie"]
    assert she["aligned_sentence_de"] == "Er fragte & sie antwortete ."


def test_text_stays_text_in_spreadsheets(tmp_path, project):
    comments = ["=1+1", "<r>x</r>", "007", "http://example.org"]
    markables = [
        replace(build_pronoun(index, index), comment=comment) for index, comment in enumerate(comments)
    ]
    add_document(project, build_document(build_story().tokens, markables))
    assert read_table(run_export(tmp_path / "t.csv", "csv"))[0]["comment"] == "'=1+1"
    header, *rows = openpyxl.load_workbook(run_export(tmp_path, "xlsx") / "pronouns.xlsx").active.rows
    cells = [row[[cell.value for cell in header].index("comment")] for row in rows]
    assert [(cell.value.strip(), cell.data_type) for cell in cells] == [
        (comment, "s") for comment in comments
    ]


def test_a_table_without_the_word_aligner_is_refused_unless_asked_for(tmp_path, german, monkeypatch):
    monkeypatch.setenv("PARCOR_WORD_MODEL", str(tmp_path / "missing"))
    Pair.objects.get().groups.filter(position=0).update(links="")
    with pytest.raises(CommandError, match=r"could not be aligned.*--no-align"):
        run_export(tmp_path / "t.csv", "csv", "--annotator", "first")
    assert not (tmp_path / "t.csv").exists()
    rows = read_table(run_export(tmp_path / "t.csv", "csv", "--annotator", "first", "--no-align"))
    assert [row["aligned_word_de"] for row in rows] == ["", "Er", "sie"]


def test_json_lines(tmp_path, german):
    [line] = map(json.loads, run_export(tmp_path / "a.jsonl", "jsonl", "--all").read_text().splitlines())
    assert (line["text"], line["language"], line["annotator"]) == ("story", "en", "first")
    assert line["chains"] == [["markable_1", "markable_4"], ["markable_2", "markable_5"]]
    assert [antecedent["span"] for antecedent in line["mentions"][2]["antecedents"]] == [[[0, 1]], [[2, 3]]]
    assert line["alignments"]["de"]["words"] == [[0, 0], [5, 5], [8, 8], [12, 11]]


def test_aligned_text_and_tmx(tmp_path, german, capsys):
    english = ["John met Mary , and they talked .", "He asked , and she answered ."]
    translated = ["John traf Mary , und sie redeten .", "Er fragte & sie antwortete ."]
    run_export(tmp_path, "aligned")
    assert (tmp_path / "story.en-de.en").read_text().splitlines() == english
    assert (tmp_path / "story.en-de.de").read_text().splitlines() == translated
    assert "1 sentence(s) have no translation" in capsys.readouterr().err
    units = ElementTree.parse(run_export(tmp_path, "tmx") / "story.en-de.tmx").iter("tu")
    assert [[(*variant.attrib.values(), variant.findtext("seg")) for variant in unit] for unit in units] == [
        [("en", source), ("de", target)] for source, target in zip(english, translated, strict=True)
    ]


def test_all_is_each_persons_work_and_text_narrows_it(tmp_path, project, german, document, second, capsys):
    get_or_create_annotation(document, second)
    create_annotation(add_document(project, build_story(name="more")), second, build_linked_story())
    start_gold(document, [Annotation.objects.get(annotator__username="first")])
    assert list_files(run_export(tmp_path / "a", "conllu", "--all")) == [
        *(
            "annotations.csv",
            "annotator-first/EN/story.conllu",
            "annotator-second/EN/more.conllu",
            "gold/EN/story.conllu",
        )
    ]
    assert "open decision" not in capsys.readouterr().err
    assert list_files(run_export(tmp_path / "b", "conll2012", "--text", "more", "--start")) == [
        "EN/more.conll"
    ]
    with pytest.raises(CommandError, match="no text 'less'; its texts are: more, story"):
        run_export(tmp_path / "c", "mmax", "--text", "less")
    with pytest.raises(CommandError, match="nothing to pair"):
        run_export(tmp_path / "c", "tmx", "--text", "more")


def test_a_suggestion_is_not_exported_as_a_label_in_any_format(tmp_path, document, first, capsys):
    automatic = dict.fromkeys(["mention", "type"], "automatic")
    suggestion = build_pronoun(4, 8, type="cataphoric", antecedent="markable_5")
    markables = [
        replace(suggestion, origins=automatic | {"antecedent": "automatic"}),
        replace(build_pronoun(5, 12, type="speaker reference"), origins=automatic, certain=True),
    ]
    create_annotation(document, first, build_document(build_story().tokens, markables))
    for format in ("mmax", "conllu", "conll2012", "csv", "jsonl"):
        run_export(tmp_path, format, "--annotator", "first")
    assert "1 mention(s) have suggested values" in capsys.readouterr().err
    for path in ("EN/Markables/story_coref_level.xml", "EN/story.conllu", "pronouns.csv"):
        assert "cataphoric" not in (text := (tmp_path / path).read_text())
        assert "set_1" not in text
    assert "(0)" not in (tmp_path / "EN/story.conll").read_text()
    assert read_table(tmp_path / "pronouns.csv")[1]["automatic"] == "mention type"
    suggested, certain = json.loads((tmp_path / "documents.jsonl").read_text())["mentions"]
    assert (suggested["values"], suggested["offers"]) == ({"mention": "pronoun"}, {"type": "cataphoric"})
    assert (suggested["antecedents"], certain["origins"]) == ([], automatic)


def test_alignments_round_trip_through_mmax2_side_files(tmp_path, german, document):
    store.store_imported_links(Pair.objects.get(), [ManualLinks((0, 3), (0, 3), [(2, 2)])])
    call_command("import_mmax", run_export(tmp_path / "a", "mmax", "--start"), "--project", "Copy")
    original, copy = Pair.objects.order_by("pk")
    # The directory DE is imported first, so the copy's pair is reversed.
    assert load_alignment_record(copy).reversed() == load_alignment_record(original)
    assert load_document_alignments(copy.target)[copy.source].links == [(2, 2), (5, 5), (8, 8), (12, 11)]
    call_command("export", tmp_path / "b", "--project", "Copy", "--format", "mmax", "--start")
    for path in list_files(tmp_path / "a"):
        assert (tmp_path / "a" / path).read_bytes() == (tmp_path / "b" / path).read_bytes(), path


@pytest.mark.parametrize(
    ("path", "old", "new", "reason"),
    [
        ("EN/Basedata/story_words.xml", "John", "Jack", "the words or sentences have changed"),
        ("EN/Parcor/story_alignments.json", "[5,5]", "[5,500]", "the word link 500-5 lies outside"),
    ],
)
def test_an_alignment_that_no_longer_fits_is_left_out(tmp_path, german, capsys, path, old, new, reason):
    file = run_export(tmp_path, "mmax", "--start") / path
    file.write_text(file.read_text().replace(old, new))
    call_command("import_mmax", tmp_path, "--project", "Copy")
    assert reason in capsys.readouterr().err
    assert Pair.objects.filter(revision__gt=0).count() == 1


def test_an_import_keeps_a_persons_alignment(tmp_path, german, document, capsys):
    run_export(tmp_path, "mmax", "--start")
    store_sentence_groups(document, german, [Group((0, 1), (0, 1, 2))])
    call_command("import_mmax", tmp_path / "DE", "--project", "Talks", "--annotator", "new")
    assert "the stored alignment differs" in capsys.readouterr().err
    assert Pair.objects.get().groups.count() == 1


@pytest.mark.parametrize("format", FORMATS)
def test_a_lead_downloads_each_format(project, german, lead, client_of, format):
    client = client_of(lead)
    form = {"whose": "all", "format": format, "texts": ["story"]}
    page = client.post(f"/projects/{project.pk}/export/", form).url
    run_jobs()
    assert "cannot hold" in client.get(page).text
    content = client.get(f"{page}result/").getvalue()
    if zipfile.is_zipfile(io.BytesIO(content)):
        archive = zipfile.ZipFile(io.BytesIO(content))
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"Mary" in content


def test_an_annotator_cannot_export(project, document, first, client_of):
    form = {"whose": "start", "format": "csv"}
    assert client_of(first).post(f"/projects/{project.pk}/export/", form).status_code == 404
    assert not Job.objects.exists()


def test_corefud_is_uploaded(project, lead, client_of):
    upload = SimpleUploadedFile("dev.conllu", TREEBANK.encode())
    form = {"archive": upload, "language": "German", "only": "garten"}
    page = client_of(lead).post(f"/projects/{project.pk}/import/", form).url
    run_jobs()
    assert "bridging" in client_of(lead).get(page).text
    assert (str(Document.objects.get()), Annotation.objects.get().pronoun_count) == ("garten (DE)", 2)


def test_import_conllu_continues_after_an_invalid_document(tmp_path, german, capsys):
    run_export(tmp_path, "conllu", "--annotator", "first")
    (tmp_path / "EN/broken.conllu").write_text("1\tword\n")
    with pytest.raises(
        CommandError, match=r"broken.conllu, line 1: a word's line needs 10 columns.*\n1 of 2 failed"
    ):
        call_command("import_conllu", tmp_path, "--project", "Talks", "--annotator", "copy")
    assert load_document(Annotation.objects.get(annotator__username="copy")) == build_linked_story()


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_a_correction_just_after_reading_does_not_shift_the_links(
    tmp_path, german, document, monkeypatch, format
):
    load = ExportRun.load_annotations

    def load_then_correct(*arguments, **options):
        for loaded in load(*arguments, **options):
            split = Rewording(0, 1, ("Some", "one"))
            correct_text(document=document, correction=split, seen=document.tokens_digest, author=None)
            yield loaded

    monkeypatch.setattr(ExportRun, "load_annotations", load_then_correct)
    run_export(tmp_path, format, "--annotator", "first")
    if format == "csv":
        assert [row["aligned_word_de"] for row in read_table(tmp_path / "pronouns.csv")] == [
            "sie",
            "Er",
            "sie",
        ]
    else:
        line = json.loads((tmp_path / "documents.jsonl").read_text())
        assert line["alignments"]["de"]["words"] == [[0, 0], [5, 5], [8, 8], [12, 11]]


def test_the_links_of_an_unmatched_sentence_round_trip(tmp_path, german, document):
    """A link stays with its words when a sentence boundary moves past them."""
    pair = store.get_or_create_pair(document, german)
    groups = [Group((0,), (0, 1, 2)), Group((1,), ())]
    with transaction.atomic():
        store.replace_groups(
            pair, list(pair.groups.all()), groups, zip(groups, [[(0, 0)], [(8, 8)]], strict=True)
        )
    call_command("import_mmax", run_export(tmp_path, "mmax", "--start"), "--project", "Copy")
    copy = Pair.objects.get(source__text__project__name="Copy")
    assert load_document_alignments(copy.target)[copy.source].links == [(0, 0), (8, 8), (12, 11)]
