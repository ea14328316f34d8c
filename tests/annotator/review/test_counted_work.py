"""Which annotations agreement uses, and what it says about the others."""

import csv
import html
import io
import re

import pytest
from django.core.management import CommandError, call_command
from msgspec.structs import replace

from annotator.accounts.models import User
from annotator.annotations.models import Annotation
from annotator.annotations.services.edits import revise_annotation
from annotator.annotations.services.lifecycle import set_finished
from annotator.annotations.services.store import add_document, get_or_create_annotation, load_document
from annotator.assignments.selectors import get_document_progress, summarize_progress
from annotator.assignments.services.assigning import update_set_aside
from annotator.exchange.importing import import_document
from annotator.review.services.gold import clear_open_decisions, list_open_disputes, set_training, start_gold
from corpus.chains import chains
from corpus.standing import standing
from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_story, build_tokens

pytestmark = pytest.mark.slow


@pytest.fixture
def work(label, first, second):
    return label(first, "event", "event", "pleonastic"), label(second, "event", "pleonastic", "pleonastic")


@pytest.fixture
def get_agreement(project, lead, client_of):
    client = client_of(lead)
    return lambda query="": client.get(f"/api/projects/{project.pk}/agreement/{query}").json()


def get_reasons(result):
    return {exclusion["annotator"]: exclusion["reason"] for exclusion in result["left_out"]}


@pytest.mark.parametrize("query", ["", "?work=finished"])
def test_nobody_is_compared_with_undecided_gold(
    project, document, lead, work, get_agreement, client_of, query
):
    for annotation in work:
        set_finished(annotation, finished=True)
    start_gold(document, work)
    result = get_agreement(query)
    assert result["against_gold"] == {}
    assert get_reasons(result) == {"(gold)": "adjudication not finished"}
    assert result["attributes"]["type"]["kappa"] == pytest.approx(0.4)

    client, path = client_of(lead), f"/projects/{project.pk}/agreement/"
    assert "1 adjudication not finished" in client.get(path + query).text
    for name in ("kappa.csv", "kappa.tex", "intervals.svg"):
        content = client.get(f"{path}?download={name}").getvalue().decode()
        assert "1 adjudication not finished" in re.sub(r"</text><text[^>]*>", " ", content)


def test_gold_cannot_be_finished_with_open_decisions(document, lead, work, client_of):
    gold, client = start_gold(document, work), client_of(lead)
    for path in (f"/annotations/{gold.pk}/finish/", f"/api/annotations/{gold.pk}/finish/"):
        response = client.post(path, {"finished": True}, content_type="application/json")
        assert (response.status_code, "open decision" in response.text) == (400, True)
    assert not Annotation.objects.gold().exists()


def test_gold_from_annotations_that_agree_is_a_reference_at_once(document, label, first, second):
    gold = start_gold(document, [label(user, "event") for user in (first, second)])
    assert (gold.get_status().status, gold.get_status().is_whole) == ("gold", False)


def test_adjudicating_promoted_gold_brings_in_the_other_annotator(document, lead, work, client_of):
    gold, client = start_gold(document, work[:1]), client_of(lead)
    set_finished(gold, finished=True)
    page = client.get(f"/documents/{document.pk}/adjudicate/?token=8").text
    assert "not been compared with the work of second" in page
    checked_ids = re.findall(r'name="sources" value="(\d+)"[^>]* checked', page)
    client.post(f"/documents/{document.pk}/adjudicate/", {"sources": checked_ids})
    assert [dispute.span for dispute in list_open_disputes(gold.adjudication)] == [((8, 9),)]
    assert gold.get_status().status == "unfinished_gold"

    cleared, open_count = clear_open_decisions(gold, load_document(gold))
    functions = [standing(cleared, markable).values.get("type") for markable in cleared.pronouns]
    assert (functions, open_count) == (["event", None, "pleonastic"], 1)


def test_disputed_links_and_values_without_a_placeholder_are_unlabelled(project):
    def build_linked_story(antecedent, split, last_set):
        markables = [
            build_noun_phrase(1, (0, 1), coref_class="set_1"),
            build_noun_phrase(2, (2, 3), coref_class="set_1"),
            build_noun_phrase(6, (9, 10), coref_class=last_set),
            build_pronoun(4, 8, type="anaphoric", antecedent=antecedent),
            build_pronoun(5, 12, type="anaphoric", split=split),
        ]
        return build_document(build_story().tokens, markables)

    import_document(project, build_linked_story("markable_1", "no explicit antecedent", "set_1"), "one")
    document, _ = import_document(
        project, build_linked_story("markable_2", "split reference", "empty"), "other"
    )
    sources = list(document.annotations.begun())
    for initial_sources in (sources, sources[:1]):
        document.annotations.filter(kind="gold").delete()
        start_gold(document, initial_sources)
        gold = start_gold(document, sources)
        cleared, open_count = clear_open_decisions(gold, load_document(gold))
        assert open_count == 3
        assert [[member.id for member in chain] for chain in chains(cleared)] == [
            ["markable_1", "markable_2"]
        ]
        values = standing(cleared, cleared.by_key["coref", "markable_5"]).values
        assert (values["type"], values.get("split")) == ("anaphoric", None)


@pytest.mark.parametrize(
    ("removal", "reason"), [("remove", "by a former member"), ("set aside", "set aside")]
)
def test_work_of_a_former_member_or_set_aside_counts_only_if_finished(
    second, work, get_agreement, removal, reason
):
    if removal == "remove":
        second.memberships.all().delete()
    else:
        update_set_aside(work[1], is_set_aside=True)
    assert get_agreement()["documents"] == 0
    assert get_reasons(get_agreement()) == {"second": f"{reason}, and not finished"}
    with pytest.raises(CommandError, match=reason):
        call_command("agreement", "--project", "Talks")
    set_finished(work[1], finished=True)
    assert get_agreement()["attributes"]["type"]["kappa"] == pytest.approx(0.4)


def test_finished_work_stays_independent_when_its_text_is_used_for_practice(
    project, document, second, work, get_agreement, client_of
):
    for annotation in work:
        set_finished(annotation, finished=True)
    start_gold(document, work[:1])
    set_training(document.text, training=True)
    assert client_of(second).get(f"/annotations/{work[1].pk}/practice/").json()["answers"]
    assert get_agreement()["attributes"]["type"]["kappa"] == pytest.approx(0.4)
    set_training(document.text, training=False)
    assert get_agreement()["attributes"]["type"]["kappa"] == pytest.approx(0.4)
    assert summarize_progress(get_document_progress(project)).total.finished == 2


def test_practice_never_counts(project, document, first, second, label, get_agreement):
    start_gold(document, [label(first, "event", "event")])
    set_training(document.text, training=True)
    set_finished(label(second, "event", "pleonastic"), finished=True)
    set_training(document.text, training=False)
    assert get_reasons(get_agreement()) == {"second": "practice"}
    progress = summarize_progress(get_document_progress(project))
    assert (list(progress.by_person), progress.left_out) == (["first"], {"practice": 1})


@pytest.mark.parametrize("path", ["/annotations/{}/content/", "/api/annotations/{}/markables/"])
def test_a_lead_who_annotates_after_reading_gold_is_not_independent(
    document, lead, first, label, get_agreement, client_of, path
):
    gold = start_gold(document, [label(first, "event", "event")])
    client_of(lead).get(path.format(gold.pk))
    label(lead, "event", "event")
    assert get_reasons(get_agreement()) == {"lead": "edited after its annotator saw gold"}


def test_a_language_without_gold_is_no_practice(project, document, first, second, label, client_of):
    german = add_document(project, build_story(language="de"))
    start_gold(document, [label(first, "event")])
    set_training(document.text, training=True)
    assert {row.language: row.training for row in get_document_progress(project)} == {"en": True, "de": False}
    assert client_of(second).get("/").text.count(">practice<") == 1
    state = build_pronoun(3, 5, type="event")
    annotation = get_or_create_annotation(german, second)
    revise_annotation(annotation=annotation, author=second, new_states=lambda _: {state.key: state})
    assert annotation.get_status().status == "in_progress"


def test_practice_counts_missed_pronouns_and_matches_overlapping_spans(project, second, client_of):
    tokens = build_tokens("Ele viu o que ela fez e isso .")
    wide = replace(build_pronoun(2, 2, type="event"), span=((2, 4),))
    pronouns = [
        build_pronoun(1, 0, type="event"),
        wide,
        build_pronoun(3, 4, type="event"),
        build_pronoun(4, 7, type="event"),
    ]
    document, _ = import_document(project, build_document(tokens, pronouns, language="pt"), "teacher")
    start_gold(document, list(document.annotations.begun()))
    set_training(document.text, training=True)
    annotation, state = get_or_create_annotation(document, second), build_pronoun(9, 3, type="event")
    revise_annotation(annotation=annotation, author=second, new_states=lambda _: {state.key: state})

    client, path = client_of(second), f"/annotations/{annotation.pk}/practice/"
    result = client.get(path).json()
    assert [answer["right"] for answer in result["answers"]] == [{"type": True}]
    assert (result["missedCount"], result["missed"]) == (3, [])
    set_finished(annotation, finished=True)
    assert [answer["span"] for answer in client.get(path).json()["missed"]] == [[[0, 1]], [[4, 5]], [[7, 8]]]


def test_the_sites_dashboard_names_the_project(work, client_of):
    client = client_of(User.objects.create_superuser("root"))
    content = client.get("/agreement/?download=documents.csv").getvalue().decode("utf-8-sig")
    row = next(csv.DictReader(io.StringIO(content)))
    assert (row["Document"], row["Not finished by"]) == ("Talks: story (EN)", "first, second")


def test_the_back_link_from_the_cases_keeps_the_filters(project, document, lead, work, client_of):
    start_gold(document, work[:1])
    client = client_of(lead)
    page = client.get(f"/projects/{project.pk}/agreement/?language=en").text
    case_urls = {
        html.unescape(url)
        for url in re.findall(r'href="([^"]*/cases/[^"]*(?:annotators|document)=[^"]*)"', page)
    }
    assert case_urls
    for url in sorted(case_urls)[::4]:
        assert '<a href="../?language=en">Back' in client.get(url).text
