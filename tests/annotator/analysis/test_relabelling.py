import pytest
from django.urls import reverse
from msgspec.structs import replace

from annotator.analysis.selectors.concordance import SearchResults
from annotator.analysis.selectors.scope import AnalysisScope
from annotator.analysis.services import relabelling as relabelling_services
from annotator.annotations.models import Annotation, Kind
from annotator.annotations.services.edits import revise_annotation
from annotator.annotations.services.store import (
    add_document,
    get_or_create_annotation,
    load_document,
    write_annotation,
)
from annotator.assignments.services.assigning import update_set_aside
from annotator.bin.services import move_to_trash, restore_entry
from annotator.corrections.services import correct_text
from annotator.review.services.gold import list_open_disputes, start_gold
from annotator.schemes.services import add_scheme
from corpus.analysis.search import SearchQuery
from corpus.corrections import Rewording
from tests.support.builders import build_story
from tests.support.parallel_fixtures import add_parallel_text, build_english_document, change_values
from tests.support.races import run_against_lock
from tests.support.rewrites import apply_label
from tests.support.scheme_changes import (
    apply_change,
    build_function_change,
    move_document,
)

pytestmark = pytest.mark.slow


@pytest.fixture
def gold(voyage):
    return start_gold(voyage[0], [voyage[0].annotations.get()])


@pytest.fixture
def relabel(visitor, project):
    def post(search="words=it&function=anaphoric", *, confirm=False, **payload):
        url = f"{reverse('api-analysis-relabel', args=[project.pk])}?{search}"
        payload = {"new_label": "type=event", "selected": None} | payload
        if confirm:
            payload["confirmed"] = visitor.post(url, payload, "application/json").json()["digest"]
        return visitor.post(url, payload, "application/json").json()

    return post


@pytest.fixture
def undo(visitor, project):
    return lambda relabelling: visitor.post(
        reverse("api-analysis-undo", args=[project.pk, relabelling["relabelling"]])
    )


def test_a_preview_changes_nothing_and_undo_restores_everything(gold, relabel, undo):
    assert len(relabel()["changes"]) == 2
    assert load_document(gold).markables == build_english_document().markables
    relabelling = relabel(confirm=True)
    assert load_document(gold).by_key["coref", "markable_3"].values == {"mention": "pronoun", "type": "event"}
    assert undo(relabelling).json() == {"restored": 2, "changed_since": 0}
    assert load_document(gold).markables == build_english_document().markables
    assert undo(relabelling).status_code == 400


def test_undo_keeps_later_work(gold, relabel, undo):
    relabelling = relabel(confirm=True)
    revise_annotation(
        annotation=gold,
        author=None,
        new_states=lambda document: change_values(document, 3, type="pleonastic").by_key,
    )
    assert undo(relabelling).json() == {"restored": 1, "changed_since": 1}
    assert [pronoun.values["type"] for pronoun in load_document(gold).pronouns[1:3]] == [
        "pleonastic",
        "anaphoric",
    ]


def test_a_preview_that_is_out_of_date_is_not_applied(gold, relabel):
    digest = relabel()["digest"]
    revise_annotation(
        annotation=gold,
        author=None,
        new_states=lambda document: change_values(document, 4, position="subject").by_key,
    )
    assert "changed since" in relabel(confirmed=digest)["detail"]
    assert gold.edits.count() == 1


def test_only_the_selection_is_relabelled_and_only_where_the_label_applies(gold, relabel):
    selected = [f"{gold.pk}:markable_{number}" for number in (3, 4, 5)]
    preview = relabel("", new_label="position=non-subject", selected=selected)
    assert [change["after"]["id"] for change in preview["changes"]] == ["markable_4"]
    assert preview["skipped"] == {"it has this label already": 1, "position does not apply to it": 1}
    assert relabel(new_label="type=nonsense")["skipped"] == {"its type cannot be nonsense": 2}


def test_gold_is_begun_only_when_asked_and_the_searched_annotation_stays(voyage, relabel):
    assert relabel()["skipped"] == {"its document has no gold": 2}
    assert relabel(begin_gold=True)["new_gold_documents"] == [voyage[0].pk]
    assert not Annotation.objects.filter(kind=Kind.GOLD).exists()
    relabel(begin_gold=True, confirm=True)
    start, gold = (load_document(annotation) for annotation in voyage[0].annotations.all())
    assert (start.markables, gold.pronouns[1].values["type"]) == (build_english_document().markables, "event")


def get_functions(annotation):
    return [pronoun.values["type"] for pronoun in load_document(annotation).pronouns[1:3]]


def add_work(document, user, content):
    annotation = Annotation(document=document, kind=Kind.PERSON, annotator=user, has_work=True)
    write_annotation(annotation, content)
    return annotation


def test_undo_in_the_wrong_order_is_refused_and_kept(gold, relabel, undo):
    older = relabel(confirm=True)
    newer = relabel("words=it", new_label="type=pleonastic", selected=[f"{gold.pk}:markable_4"], confirm=True)
    refusal = undo(older)
    assert (refusal.status_code, "undo that one first" in refusal.text) == (400, True)
    assert get_functions(gold) == ["event", "pleonastic"]
    assert [undo(relabelling).json()["restored"] for relabelling in (newer, older)] == [1, 2]
    assert load_document(gold).markables == build_english_document().markables


def test_relabellings_of_different_markables_are_undone_in_any_order(gold, relabel, undo):
    older, newer = relabel(confirm=True), relabel("words=that", new_label="type=pleonastic", confirm=True)
    assert [undo(relabelling).json()["restored"] for relabelling in (older, newer)] == [2, 1]
    assert load_document(gold).markables == build_english_document().markables


def test_undo_is_kept_for_the_labels_that_it_could_not_restore(gold, relabel, undo):
    relabelling = relabel(confirm=True)
    apply_label(gold, "markable_3", type="pleonastic")
    undo(relabelling)
    assert undo(relabelling).status_code == 400
    # The second markable is restored already, so this label is a person's and stays.
    apply_label(gold, "markable_3", type="event")
    revise_annotation(
        annotation=gold,
        author=None,
        new_states=lambda document: {
            ("coref", "markable_4"): replace(document.pronouns[2], values=document.pronouns[1].values)
        },
    )
    assert undo(relabelling).json() == {"restored": 1, "changed_since": 0}
    assert get_functions(gold) == ["anaphoric", "event"]


def test_undo_follows_a_text_correction_and_a_scheme_change(project, voyage, gold, relabel, undo):
    source, relabelling = voyage[0], relabel(confirm=True)
    split = Rewording(1, 2, ("sailing", "ship"))
    correct_text(document=source, correction=split, seen=source.tokens_digest, author=None)
    scheme = add_scheme(project=project, language="en", name="ours", scheme=build_english_document().scheme)
    move_document(source, scheme)
    for old_name, new_name in (("anaphoric", "referring"), ("event", "abstract")):
        apply_change(scheme, build_function_change(scheme, old_name, new_name))
    assert undo(relabelling).json() == {"restored": 2, "changed_since": 0}
    pronoun = load_document(gold).pronouns[1]
    assert (pronoun.span, pronoun.values) == (
        ((7, 8),),
        build_english_document().pronouns[1].values | {"type": "referring"},
    )


def test_undo_does_not_link_to_a_deleted_antecedent(gold, relabel, undo):
    relabelling = relabel(confirm=True)
    revise_annotation(annotation=gold, author=None, new_states=lambda _: {("coref", "markable_1"): None})
    assert (undo(relabelling).status_code, get_functions(gold)) == (400, ["event", "event"])


def test_undo_does_not_rejoin_a_set_that_was_merged_into_another(gold, relabel, undo):
    for markable_id in ("markable_1", "markable_3"):
        apply_label(gold, markable_id, coref_class="set_1")
    relabelling = relabel(confirm=True)
    apply_label(gold, "markable_1", coref_class="set_2")
    assert undo(relabelling).json() == {"restored": 1, "changed_since": 1}


def test_undo_waits_for_a_deleted_text(project, lead, gold, relabel, undo):
    add_parallel_text(project, "other")
    relabelling = relabel(begin_gold=True, confirm=True)
    entry = move_to_trash(gold.document.text, lead)
    assert "was deleted" in undo(relabelling).text
    restore_entry(entry)
    assert undo(relabelling).json() == {"restored": 4, "changed_since": 0}


def test_gold_that_does_not_count_is_not_relabelled(voyage, first, second, relabel):
    contents = {
        first: build_english_document(),
        second: change_values(build_english_document(), 5, type="event"),
    }
    gold = start_gold(voyage[0], [add_work(voyage[0], user, content) for user, content in contents.items()])
    preview = relabel(begin_gold=True)
    assert preview["changes"] == []
    assert preview["skipped"] == {"its document's gold does not count until the adjudication is finished": 2}
    assert relabel(confirm=True).get("relabelling") is None
    update_set_aside(gold, is_set_aside=True)
    assert relabel()["skipped"] == {"its document's gold is set aside, and does not count": 2}


def test_the_preview_says_what_will_count(voyage, first, second, relabel):
    partial = get_or_create_annotation(voyage[0], first)
    apply_label(partial, "markable_5", type="event")
    notes = relabel("annotator=first&words=it&function=anaphoric", begin_gold=True, confirm=True)["notes"]
    assert "in place of the annotators' work" in notes[0]
    assert "not finished" in notes[1]
    assert notes[2] == "The new labels count in gold. A search of first will not show them."
    gold = start_gold(
        voyage[0],
        [partial, add_work(voyage[0], second, change_values(build_english_document(), 6, type="pleonastic"))],
    )
    assert {dispute.span[0][0] for dispute in list_open_disputes(gold.adjudication)} >= {11, 14}


def test_gold_is_begun_from_an_unannotated_document_only_by_name(project, relabel):
    add_document(project, build_story())
    assert relabel("words=he", begin_gold=True)["skipped"] == {"nobody has annotated its document": 1}
    assert len(relabel("words=he&annotator=(start)", begin_gold=True)["changes"]) == 1


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("change", ["edit", "merge"])
def test_a_change_that_commits_while_relabelling_waits_for_its_lock_is_noticed(
    change, project, voyage, lead, first, second
):
    sources = [
        add_work(voyage[0], first, build_english_document()),
        add_work(voyage[0], second, change_values(build_english_document(), 5, type="event")),
    ]
    results = SearchResults(
        AnalysisScope(project, language="en"), SearchQuery(words="it", function="anaphoric")
    )
    plan = relabelling_services.plan_relabelling(results, None, ("type", "event"), begin_gold=True)
    changes = {
        # It adds a result, and leaves the previewed ones as they are.
        "edit": lambda: apply_label(sources[0], "markable_5", type="anaphoric"),
        "merge": lambda: start_gold(voyage[0], sources),
    }
    with pytest.raises(relabelling_services.StalePreviewError):
        run_against_lock(changes[change], lambda: relabelling_services.apply_relabelling(project, plan, lead))
    assert not project.relabellings.exists()
