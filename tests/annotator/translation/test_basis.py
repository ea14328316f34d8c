"""Which work suites and repairs use, and what pages and downloads say about it."""

import csv

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone
from msgspec.structs import replace

from annotator.alignments.services.corrections import regroup_sentences
from annotator.alignments.services.store import get_or_create_pair
from annotator.annotations.choices import Baseline, Kind
from annotator.annotations.services.store import add_document
from annotator.jobs.models import Job
from annotator.translation.models import Case, Outcome, Suite
from annotator.translation.presenters.scores import build_score_table
from annotator.translation.selectors.annotations import load_preferred_documents
from annotator.translation.selectors.comparison import ALL_CATEGORIES, SystemComparison
from annotator.translation.selectors.scores import get_project_scores
from annotator.translation.services import suites
from annotator.translation.services.judgements import save_judgement
from corpus.errors import InputError
from corpus.translation.categories import QUOTAS
from tests.support import mt_fixtures
from tests.support.builders import build_document, build_tokens, run_jobs
from tests.support.mt_systems import add_reference, create_draft_suite, create_system

pytestmark = pytest.mark.slow


@pytest.fixture
def second_source(project, source):
    document = add_document(project, replace(mt_fixtures.build_english_document(), name="copy"))
    add_reference(document, "fr", mt_fixtures.REFERENCE)
    return document


def draw_from_page(client, project):
    client.post(
        reverse("mt-new-suite", args=[project.pk]), {"name": "Mine", "language": "fr", "seed": 1} | QUOTAS
    )
    run_jobs()
    return Suite.objects.first()


def read_csv(response):
    return list(csv.DictReader(response.getvalue().decode("utf-8-sig").splitlines()))


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"baseline": Baseline.COPY}, "not annotated"),
        ({"kind": Kind.GOLD, "baseline": Baseline.MERGED}, "adjudication not finished"),
        ({"kind": Kind.PERSON, "begun_as_practice": True}, "practice"),
        ({"kind": Kind.PERSON, "set_aside_at": timezone.now()}, "set aside"),
    ],
)
def test_work_that_does_not_count_is_left_out_and_named(
    client_of, lead, first, project, source, second_source, fields, reason
):
    annotator = first if fields.get("kind") == Kind.PERSON else None
    second_source.annotations.update(has_work=True, annotator=annotator, **fields)
    suite = draw_from_page(client_of(lead), project)
    assert [text.document for text in suite.texts.all()] == [source]
    basis = f"Labels from: 1 text (imported corpus). Left out: 1 text ({reason})."
    assert basis in client_of(lead).get(suite.get_absolute_url()).text
    assert basis in client_of(lead).get(Job.objects.get().get_absolute_url()).text
    documents, description = load_preferred_documents([source.pk, second_source.pk])
    assert ([document.name for document in documents], description) == (["bicycle"], basis)


def test_partial_work_is_labelled(client_of, lead, first, project, source):
    source.annotations.update(kind=Kind.PERSON, annotator=first, baseline=Baseline.PARTIAL, has_work=True)
    suite = draw_from_page(client_of(lead), project)
    assert "Labels from: 1 text (in progress)." in client_of(lead).get(suite.get_absolute_url()).text


def test_a_starting_point_alone_gives_no_suite(client_of, lead, project, source):
    source.annotations.update(baseline=Baseline.COPY)
    assert draw_from_page(client_of(lead), project) is None
    assert "Left out: 1 text (not annotated)" in Job.objects.get().message


def test_work_that_is_set_aside_after_the_draw_blocks_freezing_and_is_reported(
    client_of, lead, source, suite
):
    draft = create_draft_suite(source, name="Draft")
    source.annotations.update(set_aside_at=timezone.now())
    with pytest.raises(InputError, match=r"no longer counts \(set aside"):
        suites.freeze_suite(draft)
    client = client_of(lead)
    assert "no longer count: bicycle (set aside" in client.get(suite.get_absolute_url()).text
    row = read_csv(client.get(suite.get_absolute_url(), {"download": "figures.csv"}))[0]
    assert "Labels that no longer count: 1 text (set aside" in row["Basis"]


def test_downloads_have_each_systems_denominator_and_the_scores_name(
    client_of, lead, project, source, second_source
):
    client = client_of(lead)
    suite = draw_from_page(client, project)
    suites.freeze_suite(suite)
    create_system(source, "Half", mt_fixtures.OTHER_WORDS)
    url = suite.get_absolute_url()
    assert "3 of 4 · 75%" in client.get(url).text
    reference, judged = (
        client.get(url, {"download": "matches.csv", "score": score}) for score in ("", "judged")
    )
    assert (reference.filename, judged.filename) == ("matches.csv", "matches-judged.csv")
    row = read_csv(reference)[-1]
    assert list(row.items())[:4] == [
        ("Category", "All"),
        ("Pronouns in the suite", "8"),
        ("Half: matches", "3"),
        ("Half: pronouns", "4"),
    ]
    row = read_csv(judged)[-1]
    assert [row[f"Half: {label}"] for label in ("right after judging", "pronouns", "to judge")] == [
        "3",
        "4",
        "1",
    ]
    for name in ("matches.tex", "grid.svg", "intervals.svg", "figures.csv"):
        text = " ".join(client.get(url, {"download": name}).getvalue().decode().split())
        assert "Pronouns in the suite Mine: 8" in text, name


def test_the_selection_download_has_its_denominators(client_of, lead, first, suite):
    SystemComparison(suite)
    for outcome in Outcome.objects.filter(system__name="Alpha").exclude(gap=None):
        answers = {"it-inter-subject": "elle", "it-pleonastic": "other", "they-intra": "discuss"}
        save_judgement(suite, outcome.gap, first, [answers[outcome.item.category]])
    row = read_csv(
        client_of(lead).get(reverse("mt-selection", args=[suite.pk]), {"download": "accuracy.csv"})
    )[0]
    labels = [
        "Gaps",
        "Right with “other”",
        "Counted with “other”",
        "Right without “other”",
        "Counted without “other”",
    ]
    assert [row[label] for label in labels] == ["3", "1", "2", "1", "1"]


def test_automatic_scores_state_what_they_leave_out(client_of, lead, project, source):
    create_system(source, "Beta", mt_fixtures.REFERENCE)
    create_system(source, "Beta", mt_fixtures.GERMAN, "de")
    pair = get_or_create_pair(source, source.text.documents.get(language="fr"))
    # "It rains ." loses its translation.
    regroup_sentences(pair, [pair.groups.all()[2].pk], (1, 0))
    (row,) = read_csv(client_of(lead).get(reverse("mt", args=[project.pk]), {"download": "scores.csv"}))
    assert [row[header] for header in ("Pronouns", "Pronouns left out", "Output words", "APT")] == [
        "2",
        "1",
        "2",
        "1.0",
    ]
    assert (
        "Based on 1 of 2 uploaded translations. Left out: 1 text (Beta, no reference translation)."
        in row["Basis"]
    )


def test_a_formal_sie_in_the_source_is_no_third_person_pronoun(project):
    source = add_document(
        project, build_document(build_tokens("Kommen Sie ?", "Kommen sie ?"), language="de")
    )
    add_reference(source, "en", ["Do you:1 come ?", "Do they:1 come ?"])
    create_system(source, "Alpha", ["Do they:1 come ?", "Do they:1 come ?"], "en")
    assert [cell.value for cell in build_score_table(get_project_scores(project)).rows[0][3:8]] == [
        1,
        1,
        1,
        1,
        1,
    ]


@pytest.mark.django_db(transaction=True)
def test_german_outcomes_of_the_released_version_are_computed_again(source, first):
    add_reference(source, "de", mt_fixtures.GERMAN)
    suite = create_draft_suite(source, "de")
    suites.freeze_suite(suite)
    formal = [*mt_fixtures.GERMAN[:3], "Das wissen Sie:0 .", "Autos:0 rosten , wenn Sie:3 stehen ."]
    create_system(source, "Formal", formal, "de")
    SystemComparison(suite)
    save_judgement(suite, Case.objects.get(wording="Sie"), first, ["correct"])
    # As the released version stored them.
    Outcome.objects.filter(item__category="they-intra").update(matches=True)
    Case.objects.filter(wording="Sie").update(wording="sie")
    call_command("migrate", "translation", "0002", verbosity=0)
    call_command("migrate", verbosity=0)
    comparison = SystemComparison(suite)
    assert [
        comparison.get_proportion("Formal", ALL_CATEGORIES, judged=judged) for judged in (False, True)
    ] == [
        (2, 4, 0),
        (3, 4, 1),
    ]
    assert Case.objects.get(judgements__judge=first).wording == "Sie"
