import csv
import io
import json

import pytest
from django.core.management import call_command
from django.urls import reverse

from annotator.annotations.services.lifecycle import set_finished
from annotator.annotations.services.store import add_document, get_or_create_annotation, write_annotation
from annotator.assignments.services.assigning import update_set_aside
from annotator.demo.services import add_demo
from annotator.projects.models import Project
from tests.support.builders import build_story
from tests.support.parallel_fixtures import (
    add_parallel_text,
    build_english_document,
    build_german_document,
    remove_labels,
)
from tests.support.rewrites import apply_label

pytestmark = pytest.mark.slow


def run_stats(project, *arguments):
    output = io.StringIO()
    call_command("stats", "--project", project.name, *arguments, stdout=output)
    return output.getvalue()


def test_the_demos_rates_leave_out_what_nobody_annotated(db, client_of):
    add_demo()
    project = Project.objects.get(name="Demo")
    metrics = json.loads(run_stats(project, "--json"))
    counts = metrics["languages"]["en"]
    assert (counts["tokens"], counts["types"]["anaphoric"]) == (510, 39)
    assert counts["types_per_1000"]["anaphoric"] == pytest.approx(76.47, abs=0.01)
    assert list(metrics["languages"]) == ["en", "de"]
    assert {(entry["text"], entry["language"], entry["reason"]) for entry in metrics["left_out"]} == {
        ("The repair café", "fr", "not annotated"),
        ("Trees for our streets", "en", "not annotated"),
        ("Trees for our streets", "de", "not annotated"),
    }
    assert "Left out, not annotated: 3 documents" in run_stats(project)

    client = client_of(project.memberships.get(role="lead").user)
    download = client.get(reverse("analysis", args=[project.pk]), {"download": "functions-by-language.csv"})
    rows = {
        row["Function"]: row for row in csv.DictReader(io.StringIO(download.getvalue().decode("utf-8-sig")))
    }
    assert (rows["anaphoric"]["FR"], rows["anaphoric"]["FR per 1,000"], rows["Tokens"]["EN"]) == (
        "",
        "",
        "510",
    )


def test_an_unannotated_document_is_searched_and_counted_only_by_name(project, api, visitor):
    add_document(project, build_story())
    assert (api("statistics")["languages"], api("consistency")["slips"]) == ({}, {})
    assert "count the starting points" in visitor.get(reverse("analysis", args=[project.pk])).text
    assert [api("concordance", words="he", counted=counted)["count"] for counted in ("", "on")] == [1, 0]
    by_name = api("statistics", annotator="(start)")
    assert (by_name["languages"]["en"]["tokens"], by_name["languages"]["en"]["unlabelled"]) == (15, 3)
    assert json.loads(run_stats(project, "--start", "--json"))["languages"] == by_name["languages"]


def test_partial_work_counts_where_it_was_visited_until_it_is_finished_or_set_aside(project, first, api):
    annotation = get_or_create_annotation(add_document(project, build_story()), first)
    assert api("statistics")["languages"] == {}
    apply_label(annotation, "markable_3", type="anaphoric")
    metrics = api("statistics")
    [counts] = metrics["documents"]
    assert (counts["tokens"], counts["pronouns"], counts["finished"]) == (6, 1, False)
    assert "only where it was visited, which leaves out 9 tokens and 2 pronouns" in metrics["based_on"]
    assert "first, partial: 6 of 15 tokens" in run_stats(project, "--by-document")
    assert [api("concordance", counted=counted)["count"] for counted in ("", "on")] == [3, 1]

    set_finished(annotation, finished=True)
    counts = api("statistics")["languages"]["en"]
    assert (counts["tokens"], counts["pronouns"], counts["unlabelled"]) == (15, 3, 2)

    update_set_aside(annotation, is_set_aside=True)
    assert api("statistics")["left_out"] == [{"text": "story", "language": "en", "reason": "set aside"}]
    assert api("statistics", annotator="first")["documents"][0]["based_on"] == "first (set aside)"


def test_an_unannotated_translation_is_read_but_not_compared(project, api, visitor):
    documents = add_parallel_text(project, translation=remove_labels(build_german_document()))
    across = api("across")
    assert (across["texts"], across["matches"], across["deletions"], across["pronouns"]) == (0, {}, {}, {})
    assert across["left_out"] == [{"text": "voyage", "language": "de", "reason": "not annotated"}]
    assert {"form": "it", "function": "anaphoric", "translation": "sie", "count": 1} in across["translations"]
    write_annotation(documents[0].annotations.get(), remove_labels(build_english_document()))
    assert api("across")["translations"] == []
    assert api("concordance", words="it", translation="sie")["count"] == 1
    reader_url = reverse("reader", args=[document.pk for document in documents])
    assert reader_url in visitor.get(reverse("across", args=[project.pk])).text
    assert "Fregatte" in visitor.get(reader_url).text


def test_paired_tests_say_which_texts_they_leave_out(project, first, api):
    add_parallel_text(project)
    add_parallel_text(project, "unannotated", translation=remove_labels(build_german_document("unannotated")))
    apply_label(
        get_or_create_annotation(add_parallel_text(project, "partial")[0], first), "markable_5", type="event"
    )
    [tests] = api("statistics")["paired_tests"]
    assert (tests["texts"], tests["counts"][0]["n"]) == (1, 1)
    assert tests["texts_left_out"] == {
        "not finished in both languages": 1,
        "not annotated in both languages": 1,
    }
