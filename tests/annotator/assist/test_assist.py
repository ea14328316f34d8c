import pytest
from django.urls import reverse
from django.utils import timezone
from msgspec.structs import replace

from annotator.alignments.services.aligning import store_sentence_groups
from annotator.alignments.services.store import get_or_create_pair, store_automatic_links
from annotator.annotations.choices import Baseline
from annotator.annotations.models import Annotation, Kind
from annotator.annotations.services.edits import revise_annotation
from annotator.annotations.services.lifecycle import set_finished
from annotator.annotations.services.store import add_document, get_or_create_annotation, write_annotation
from annotator.assist.models import StoredModel
from annotator.assist.services.training import retrain_stale_models
from annotator.corrections.services import correct_text
from annotator.projects.models import Project
from annotator.review.services.gold import start_gold
from corpus.corrections import Rewording
from tests.support.parallel_fixtures import (
    GROUPS,
    add_parallel_text,
    build_english_document,
    build_german_document,
    change_values,
    remove_labels,
)
from tests.support.ranking_fixtures import build_ranking_document

pytestmark = pytest.mark.slow

BY_RULE, LEARNED = "markable_1", "markable_2"


@pytest.fixture(autouse=True)
def assisted(project):
    project.assisted = True
    project.save()


def add_annotated_document(project, user, repeats, name, *, is_finished=True):
    document = add_document(project, build_ranking_document(repeats, finished=False, name=name))
    annotation = Annotation(document=document, kind=Kind.PERSON, annotator=user, has_work=True)
    annotation.finished_at = timezone.now() if is_finished else None
    write_annotation(annotation, build_ranking_document(repeats), baseline=Baseline.PARTIAL)
    return document


@pytest.fixture
def get_best_antecedent(client_of, lead):
    def fetch_first_candidate(document):
        response = client_of(lead).get(
            reverse("suggestions", args=[get_or_create_annotation(document, lead).pk])
        )
        return response.json()["pronouns"]["markable_3"]["antecedents"][0]

    return fetch_first_candidate


def test_only_readers_of_an_annotation_in_assisted_mode_get_suggestions(
    project, document, lead, first, client_of
):
    url = reverse("suggestions", args=[get_or_create_annotation(document, lead).pk])
    pronouns = client_of(lead).get(url).json()["pronouns"]
    assert list(pronouns) == ["markable_3", "markable_4", "markable_5"]
    assert pronouns["markable_4"] == {"function": "anaphoric", "antecedents": ["markable_1", "markable_2"]}
    assert client_of(first).get(url).status_code == 404
    project.assisted = False
    project.save()
    assert client_of(lead).get(url).status_code == 404


def test_the_model_learns_from_finished_work_only(project, first, get_best_antecedent):
    unannotated = add_document(project, build_ranking_document(3, finished=False, name="new"))
    annotated = add_annotated_document(project, first, 120, "done", is_finished=False)
    retrain_stale_models()
    assert get_best_antecedent(unannotated) == BY_RULE
    annotated.annotations.filter(annotator=first).update(finished_at=timezone.now())
    retrain_stale_models()
    assert get_best_antecedent(unannotated) == LEARNED
    annotated.annotations.update(finished_at=None)
    retrain_stale_models()
    assert get_best_antecedent(unannotated) == BY_RULE


def test_work_on_a_document_never_reaches_another_annotator_of_it_or_of_its_copy(
    project, first, get_best_antecedent
):
    annotated = add_annotated_document(project, first, 120, "done")
    copy = add_document(project, build_ranking_document(120, finished=False, name="copy"))
    retrain_stale_models()
    assert (get_best_antecedent(annotated), get_best_antecedent(copy)) == (BY_RULE, BY_RULE)
    add_annotated_document(project, first, 121, "other")
    add_annotated_document(project, first, 122, "third")
    retrain_stale_models()
    assert get_best_antecedent(annotated) == LEARNED


def test_nothing_is_learned_twice(project, first):
    add_annotated_document(project, first, 60, "done")
    retrain_stale_models()
    before = list(StoredModel.objects.values_list("pk", flat=True))
    retrain_stale_models()
    assert list(StoredModel.objects.values_list("pk", flat=True)) == before != []


def test_a_corrected_copy_is_still_recognized(project, first, get_best_antecedent):
    documents = [
        add_annotated_document(project, first, 120, "done"),
        add_document(project, build_ranking_document(120, finished=False, name="copy")),
    ]
    for document, word in zip(documents, ("A", "One"), strict=True):
        correct_text(
            document=document, correction=Rewording(0, 1, (word,)), seen=document.tokens_digest, author=None
        )
    retrain_stale_models()
    assert get_best_antecedent(documents[1]) == BY_RULE


def test_the_model_does_not_learn_from_work_that_is_set_aside(project, first, get_best_antecedent):
    unannotated = add_document(project, build_ranking_document(3, finished=False, name="new"))
    add_annotated_document(project, first, 120, "done").annotations.filter(annotator=first).update(
        set_aside_at=timezone.now()
    )
    retrain_stale_models()
    assert get_best_antecedent(unannotated) == BY_RULE


@pytest.fixture
def get_function(client_of):
    def get_suggested_function(user, document, number):
        url = reverse("suggestions", args=[get_or_create_annotation(document, user).pk])
        return client_of(user).get(url).json()["pronouns"][f"markable_{number}"]["function"]

    return get_suggested_function


@pytest.fixture
def parallel(project):
    """English and German, which nobody has annotated."""
    source, target = add_parallel_text(project, translation=remove_labels(build_german_document()))
    write_annotation(source.annotations.get(), remove_labels(build_english_document()))
    return source, target


def add_finished_annotation(document, user, content):
    annotation = Annotation(document=document, kind=Kind.PERSON, annotator=user, has_work=True)
    write_annotation(annotation, content)
    set_finished(annotation, finished=True)
    return annotation


def test_own_finished_work_is_projected_onto_its_translation_and_never_back(
    project, parallel, first, get_function
):
    source, target = parallel
    add_finished_annotation(target, first, build_german_document())
    assert (get_function(first, source, 5), get_function(first, target, 4)) == (None, None)
    source.annotations.filter(annotator=first).delete()
    add_finished_annotation(source, first, build_english_document())
    assert get_function(first, target, 4) == "pleonastic"
    project.show_translation = False
    project.save()
    assert get_function(first, target, 4) is None


def test_an_imported_corpus_is_projected_to_everybody(project, first, get_function):
    _, target = add_parallel_text(project, translation=remove_labels(build_german_document()))
    assert get_function(first, target, 4) == "pleonastic"


def test_other_work_is_not_projected_to_somebody_who_may_annotate_the_source(
    parallel, first, second, get_function
):
    source, target = parallel
    annotation = add_finished_annotation(source, first, build_english_document())
    assert get_function(second, target, 4) is None
    start_gold(source, [annotation])
    assert get_function(second, target, 4) is None
    # Finished work can be reopened, so its annotator gets their own labels.
    add_finished_annotation(source, second, change_values(build_english_document(), 5, type="anaphoric"))
    assert get_function(second, target, 4) == "anaphoric"


def test_work_on_the_source_after_its_projection_is_not_independent(
    project, parallel, first, second, get_function
):
    source, target = parallel
    add_finished_annotation(source, first, build_english_document())
    Project.objects.update(assigned_only=True)
    target.assignments.create(user=second)
    assert get_function(second, target, 4) == "pleonastic"
    later_work = get_or_create_annotation(source, second)
    revise_annotation(
        annotation=later_work,
        author=second,
        new_states=lambda current: change_values(current, 5, type="pleonastic").by_key,
    )
    assert not later_work.get_status().is_independent


def test_labels_do_not_reach_an_annotator_of_the_source_through_a_third_language(
    project, parallel, first, second, get_function
):
    source, middle = parallel
    add_finished_annotation(middle, first, build_german_document())
    target = add_document(project, replace(remove_labels(build_german_document()), language="nl"))
    store_sentence_groups(middle, target, GROUPS)
    store_automatic_links(
        get_or_create_pair(middle, target), zip(GROUPS, [[], [], [(10, 10)], []], strict=True)
    )
    Project.objects.update(assigned_only=True)
    target.assignments.create(user=second)
    assignment = source.assignments.create(user=second)
    assert get_function(second, target, 4) is None
    assignment.delete()
    assert get_function(second, target, 4) == "pleonastic"
