from functools import partial

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from msgspec.structs import replace

from annotator.annotations.selectors.content import get_basis_digest
from annotator.annotations.selectors.history import get_revert_steps
from annotator.annotations.services.edits import revise_annotation
from annotator.annotations.services.lifecycle import save_edit
from annotator.annotations.services.store import add_document, get_or_create_annotation, load_document
from annotator.corrections.services import correct_text
from annotator.projects.models import ProjectScheme
from annotator.projects.selectors import resolve_scheme
from annotator.review.services.gold import list_disputes, list_open_disputes, start_gold
from annotator.schemes import changing
from annotator.schemes.plans import SchemeChangePlan
from annotator.schemes.proposals import (
    AttributeProposal,
    StaleSchemeError,
)
from annotator.schemes.selectors import rows as row_selectors
from annotator.schemes.services import add_scheme, delete_scheme, make_default
from corpus.corrections import Rewording
from corpus.errors import InputError
from corpus.formats.mmax2 import read_document, write_documents
from corpus.level import Level
from corpus.markable import DECISIONS, Markable
from corpus.scheme_changes.mapping import Target, Usage
from corpus.schemes import built_in_scheme
from tests.support import mmax_files
from tests.support.builders import build_pronoun, build_story
from tests.support.races import run_against_lock
from tests.support.renaming import get_new_name, rename_scheme
from tests.support.rewrites import (
    apply_label,
    build_edit,
    check_history,
    choose_level,
    load_states,
    reload_annotation,
)
from tests.support.scheme_changes import (
    apply_change,
    build_function_change,
    build_move_proposal,
    move_document,
)

pytestmark = pytest.mark.slow


@pytest.fixture
def custom_scheme(project, document):
    stored = add_scheme(project=project, language="en", name="ours", scheme=build_story().scheme)
    move_document(document, stored)
    return stored


def test_markables_history_and_undo_follow_a_renaming(custom_scheme, document, first):
    annotation = get_or_create_annotation(document, first)
    apply_label(annotation, "markable_3", type="event")
    apply_label(annotation, "markable_3", type="pleonastic")
    apply_label(annotation, "markable_4", type="event")
    before, change = get_basis_digest(annotation), build_function_change(custom_scheme, "event", "abstract")

    [row] = changing.preview(AttributeProposal(custom_scheme, change)).rows
    assert (row.count, row.examples[0].location) == (1, "story (EN), first")
    assert load_states(annotation)["markable_4"].values["type"] == "event"
    apply_change(custom_scheme, change)

    annotation = reload_annotation(annotation)
    assert get_basis_digest(annotation) != before
    assert load_states(annotation)["markable_4"].values["type"] == "abstract"
    check_history(annotation)
    restored_states = {(step.level, step.id): step.after for step in get_revert_steps(annotation, 1)}
    revise_annotation(annotation=annotation, author=first, new_states=lambda document: restored_states)
    assert load_states(annotation)["markable_3"].values["type"] == "abstract"


def test_progress_follows_a_mapping(custom_scheme, document, first):
    annotation = get_or_create_annotation(document, first)
    apply_label(annotation, "markable_3", type="event")
    assert reload_annotation(annotation).complete_count == 1
    choices = {Usage("type", "type", "event"): Target("type", "anaphoric")}
    apply_change(custom_scheme, build_function_change(custom_scheme, "event", None), choices)
    assert (reload_annotation(annotation).pronoun_count, reload_annotation(annotation).complete_count) == (
        3,
        0,
    )


def test_an_edit_from_before_two_changes_follows_both(custom_scheme, document, first):
    annotation = get_or_create_annotation(document, first)
    queued_edit = build_edit(annotation, build_pronoun(3, 5, type="event"))
    apply_change(custom_scheme, build_function_change(custom_scheme, "event", "abstract"))
    apply_change(custom_scheme, build_function_change(custom_scheme, "abstract", "situation"))
    save_edit(annotation=annotation, edit=queued_edit, author=first, seen_basis=None)
    assert load_states(annotation)["markable_3"].values["type"] == "situation"


def test_a_value_that_was_removed_and_kept_can_still_arrive(custom_scheme, document, first):
    annotation = get_or_create_annotation(document, first)
    queued_edit = build_edit(annotation, build_pronoun(3, 5, type="event"))
    apply_change(custom_scheme, build_function_change(custom_scheme, "event", None))
    save_edit(annotation=annotation, edit=queued_edit, author=first, seen_basis=None)
    assert load_states(annotation)["markable_3"].values["type"] == "event"
    with pytest.raises(InputError, match="not a value"):
        apply_label(annotation, "markable_4", type="invented")


def test_decisions_in_gold_outlive_a_renaming(custom_scheme, document, first, second, lead):
    first_annotation, second_annotation = (
        get_or_create_annotation(document, first),
        get_or_create_annotation(document, second),
    )
    for annotation, function in ((first_annotation, "event"), (second_annotation, "pleonastic")):
        apply_label(annotation, "markable_3", type=function)
        apply_label(annotation, "markable_4", type="event")
    gold = start_gold(document, [first_annotation, second_annotation])
    [dispute] = list_disputes(gold.adjudication)
    decision = Markable(id=dispute.id, level=DECISIONS, span=dispute.span)
    revise_annotation(annotation=gold, author=lead, new_states=lambda document: {decision.key: decision})

    apply_change(custom_scheme, build_function_change(custom_scheme, "event", "abstract"))

    adjudication = reload_annotation(gold).adjudication
    assert [dispute.changed for dispute in list_disputes(adjudication)] == [False]
    assert list_open_disputes(adjudication) == []
    check_history(gold)


def test_a_stale_change_and_one_to_a_built_in_scheme_are_refused(custom_scheme, project):
    late = build_function_change(custom_scheme, "pleonastic", "dummy")
    apply_change(custom_scheme, build_function_change(custom_scheme, "event", "abstract"))
    with pytest.raises(StaleSchemeError):
        apply_change(custom_scheme, late)
    with pytest.raises(InputError, match="is built in"):
        apply_change(project.schemes.get(name="parcor-spoken"), late)


def test_moving_keeps_what_the_other_scheme_lacks(project, document, first):
    annotation = get_or_create_annotation(document, first)
    apply_label(annotation, "markable_3", type="extratextual reference")
    apply_label(annotation, "markable_4", type="addressee reference", audience="generic you")
    untouched = add_document(project, build_story(name="other"))
    scheme = built_in_scheme("parcor-written", "en")
    written = add_scheme(project=project, language="en", name=scheme.name, scheme=scheme)
    choice = {Usage("type", "type", "extratextual reference"): Target("type", "pronoun")}

    move_document(document, written, choice)

    assert {annotation.scheme for annotation in document.annotations.all()} == {written}
    assert untouched.annotations.get().scheme.name == "parcor-spoken"
    assert load_states(annotation)["markable_3"].values["type"] == "pronoun"
    assert load_states(annotation)["markable_4"].values["audience"] == "generic you"
    check_history(annotation)
    with pytest.raises(InputError, match="move them first"):
        delete_scheme(stored=written)


def test_a_level_with_markables_cannot_be_left_behind(project, document):
    scheme = build_story().scheme
    target = add_scheme(
        project=project,
        language="en",
        name="x",
        scheme=replace(scheme, levels=scheme.levels[1:], level="sentence"),
    )
    with pytest.raises(InputError, match="level coref, which x lacks"):
        changing.preview(build_move_proposal(document, target))
    with pytest.raises(InputError, match="level coref, which x lacks"):
        move_document(document, target)


def test_other_levels_come_along_into_a_scheme_of_the_project(project, document):
    content = build_story(name="checked", scheme="parcorfull")
    scheme = replace(content.scheme, name="theirs", levels=(*content.scheme.levels, Level(name="checks")))
    check = Markable(id="markable_1", level="checks", span=((0, 1),))
    checked = add_document(project, replace(content, scheme=scheme, markables=[check]))
    with pytest.raises(InputError, match="copy parcor-spoken, and move them to the copy"):
        move_document(checked, document.annotations.get().scheme)
    move_document(
        checked, add_scheme(project=project, language="en", name="ours", scheme=build_story().scheme)
    )
    exported = dict(write_documents([load_document(checked.annotations.get())]))
    assert b"markable_1" in exported["EN/Markables/checked_checks_level.xml"]


def test_new_texts_get_the_chosen_default_even_if_it_equals_its_original(project, document):
    copy = add_scheme(project=project, language="en", name="copy", scheme=build_story().scheme)
    assert resolve_scheme(project, "en").name == "parcor-spoken"
    make_default(stored=copy)
    chosen = resolve_scheme(project, "en", hint="parcor-written")
    assert (
        add_document(project, replace(build_story(name="new"), scheme=chosen)).annotations.get().scheme
        == copy
    )


def test_an_export_has_our_scheme_file_once_the_level_differs(project, tmp_path):
    imported = read_document(
        mmax_files.write_files(tmp_path / "in", mmax_files.build_mmax_files()) / "fox.mmax", "en"
    )
    start = add_document(project, imported).annotations.get()

    def exported(name):
        files = write_documents([load_document(reload_annotation(start), with_source=True)])
        return mmax_files.write_files(tmp_path / name, files) / "EN/fox.mmax"

    assert mmax_files.read_support_files(exported("before"))["coref.xml"] == mmax_files.SCHEME.encode()
    apply_change(start.scheme, build_function_change(start.scheme, "Anaphoric", "backward"))
    after = exported("after")
    assert b'name="backward"' in mmax_files.read_support_files(after)["coref_scheme.xml"]
    assert mmax_files.read_raw_content(after)["coref"][1]["type"] == "backward"


@pytest.fixture
def run_before_lock(monkeypatch):
    """Has something happen after a change was worked out, and before anything is locked."""

    def arrange(action):
        precompute = SchemeChangePlan.precompute

        def precompute_then_act(*arguments):
            monkeypatch.setattr(SchemeChangePlan, "precompute", precompute)
            precompute(*arguments)
            action()

        monkeypatch.setattr(SchemeChangePlan, "precompute", precompute_then_act)

    return arrange


def split_first_word(document):
    correction = Rewording(0, 1, ("Mr", "John"))
    correct_text(document=document, correction=correction, seen=document.tokens_digest, author=None)


def test_edits_and_annotations_that_arrive_meanwhile_are_kept(
    custom_scheme, document, first, second, run_before_lock
):
    annotation = get_or_create_annotation(document, first)
    apply_label(annotation, "markable_3", type="event")

    def work():
        apply_label(annotation, "markable_3", type="pleonastic")
        apply_label(annotation, "markable_4", type="event")
        apply_label(get_or_create_annotation(document, second), "markable_3", type="event")

    run_before_lock(work)
    [row] = apply_change(custom_scheme, build_function_change(custom_scheme, "event", "abstract")).rows
    assert (row.count, row.annotations) == (2, 2)
    assert [load_states(annotation)[f"markable_{number}"].values["type"] for number in (3, 4)] == [
        "pleonastic",
        "abstract",
    ]
    assert load_states(get_or_create_annotation(document, second))["markable_3"].values["type"] == "abstract"
    check_history(annotation)


def test_a_correction_made_meanwhile_is_kept(custom_scheme, document, first, run_before_lock):
    apply_label(annotation := get_or_create_annotation(document, first), "markable_3", type="event")
    start = load_states(annotation)["markable_3"].start
    run_before_lock(lambda: split_first_word(document))
    apply_change(custom_scheme, build_function_change(custom_scheme, "event", "abstract"))
    after = load_states(annotation)["markable_3"]
    assert (after.start, after.values["type"]) == (start + 1, "abstract")
    check_history(annotation)


def test_a_document_that_is_corrected_while_it_is_read_is_read_again(
    custom_scheme, document, first, monkeypatch
):
    apply_label(get_or_create_annotation(document, first), "markable_3", type="event")
    batches = row_selectors._split_into_batches

    def correct_then_batch(documents):
        monkeypatch.setattr(row_selectors, "_split_into_batches", batches)
        split_first_word(document)
        return batches(documents)

    monkeypatch.setattr(row_selectors, "_split_into_batches", correct_then_batch)
    [row] = changing.preview(
        AttributeProposal(custom_scheme, build_function_change(custom_scheme, "event", "abstract"))
    ).rows
    assert [piece.text for piece in row.examples[0].pieces if piece.marked] == ["they"]


def test_decisions_outlive_a_renaming_if_gold_gets_its_sources_meanwhile(
    custom_scheme, document, first, second, run_before_lock
):
    sources = [get_or_create_annotation(document, first), get_or_create_annotation(document, second)]
    gold = start_gold(document, sources[:1])
    for annotation, function in zip(sources, ("event", "pleonastic"), strict=True):
        apply_label(annotation, "markable_3", type=function)
    gold.adjudication.sources.set(sources)
    [dispute] = list_disputes(gold.adjudication)
    decision = Markable(id=dispute.id, level=DECISIONS, span=dispute.span)
    revise_annotation(annotation=gold, author=None, new_states=lambda document: {decision.key: decision})
    start_gold(document, sources[:1])
    run_before_lock(lambda: start_gold(document, sources))
    apply_change(custom_scheme, build_function_change(custom_scheme, "event", "abstract"))
    assert list_open_disputes(reload_annotation(gold).adjudication) == []


@pytest.mark.parametrize(
    "concurrent_change",
    [
        lambda stored: apply_change(stored, build_function_change(stored, "pleonastic", "dummy")),
        lambda stored: choose_level(stored, "sentence"),
    ],
)
def test_a_scheme_that_is_changed_meanwhile_refuses_the_change(
    custom_scheme, document, first, run_before_lock, concurrent_change
):
    apply_label(annotation := get_or_create_annotation(document, first), "markable_3", type="event")
    run_before_lock(lambda: concurrent_change(ProjectScheme.objects.get(pk=custom_scheme.pk)))
    with pytest.raises(StaleSchemeError):
        apply_change(custom_scheme, build_function_change(custom_scheme, "event", "abstract"))
    assert load_states(annotation)["markable_3"].values["type"] == "event"


def test_a_level_that_is_first_used_meanwhile_comes_along(project, run_before_lock):
    scheme = build_story().scheme
    wider = replace(scheme, name="wider", levels=(*scheme.levels, Level(name="checks")))
    document = add_document(project, replace(build_story(), scheme=wider))
    start, check = document.annotations.get(), Markable(id="markable_1", level="checks", span=((0, 1),))
    run_before_lock(
        lambda: revise_annotation(annotation=start, author=None, new_states=lambda _: {check.key: check})
    )
    target = add_scheme(project=project, language="en", name="ours", scheme=scheme)
    assert changing.apply(build_move_proposal(document, target)).effects.added_levels == ["checks"]
    check_history(start)


def test_a_change_that_fails_at_its_end_leaves_nothing(custom_scheme, document, first):
    apply_label(annotation := get_or_create_annotation(document, first), "markable_3", type="event")
    before, recorded = custom_scheme.definition, annotation.scheme_changes.count()

    def raise_disk_full(outcome):
        raise OSError("no space")

    with pytest.raises(OSError, match="no space"):
        changing.apply(
            AttributeProposal(custom_scheme, build_function_change(custom_scheme, "event", "abstract")),
            save_result=raise_disk_full,
        )
    assert (reload_annotation(annotation).scheme.definition, annotation.scheme_changes.count()) == (
        before,
        recorded,
    )
    assert load_states(annotation)["markable_3"].values["type"] == "event"


@pytest.mark.django_db(transaction=True)
def test_a_save_that_waits_for_the_change_follows_it(custom_scheme, document, first):
    annotation = get_or_create_annotation(document, first)
    queued_edit = build_edit(annotation, build_pronoun(3, 5, type="event"))

    run_against_lock(
        lambda: apply_change(custom_scheme, build_function_change(custom_scheme, "event", "abstract")),
        lambda: save_edit(annotation=annotation, edit=queued_edit, author=first, seen_basis=None),
    )
    assert load_states(annotation)["markable_3"].values["type"] == "abstract"
    check_history(annotation)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("is_move_first", [True, False])
@pytest.mark.parametrize("created", ["copy", "promoted gold", "merged gold"])
def test_an_annotation_created_during_a_move_is_moved_too(
    project, document, first, second, lead, created, is_move_first
):
    sources = [get_or_create_annotation(document, user) for user in (first, second)]
    for source in sources:
        apply_label(source, "markable_3", type="event")
    target = add_scheme(
        project=project, language="en", name="renamed", scheme=rename_scheme(build_story().scheme)
    )
    create = {
        "copy": lambda: get_or_create_annotation(document, lead),
        "promoted gold": lambda: start_gold(document, sources[:1]),
        "merged gold": lambda: start_gold(document, sources),
    }[created]
    steps = [partial(changing.apply, build_move_proposal(document, target)), create]

    run_against_lock(*(steps if is_move_first else steps[::-1]))

    annotations = document.annotations.all()
    assert [annotation.scheme for annotation in annotations] == [target] * 4
    for annotation in annotations:
        assert load_states(annotation)["markable_3"].values[get_new_name("mention")] == get_new_name(
            "pronoun"
        )
        check_history(annotation)


@pytest.mark.django_db(transaction=True)
def test_a_document_imported_during_a_change_is_changed_too(project, custom_scheme):
    content = replace(
        build_story(name="late"), scheme=custom_scheme.scheme, markables=[build_pronoun(3, 5, type="event")]
    )
    change = build_function_change(custom_scheme, "event", "abstract")
    # On PostgreSQL the import commits only after the change has locked the annotations that it can see.
    run_against_lock(
        lambda: add_document(project, content),
        lambda: apply_change(custom_scheme, change),
        table="projects_project",
    )
    late = custom_scheme.annotations.get(document__text__name="late")
    assert load_states(late)["markable_3"].values["type"] == "abstract"


def test_a_move_to_a_scheme_that_is_deleted_meanwhile_is_refused(project, document, run_before_lock):
    target = add_scheme(project=project, language="en", name="spare", scheme=build_story().scheme)
    run_before_lock(lambda: delete_scheme(stored=project.schemes.get(name="spare")))
    with pytest.raises(StaleSchemeError):
        move_document(document, target)


def test_an_annotation_whose_only_edit_is_mapped_back_is_not_begun(custom_scheme, document, first):
    apply_label(document.annotations.get(), "markable_3", type="pleonastic")
    apply_label(annotation := get_or_create_annotation(document, first), "markable_3", type="event")
    assert reload_annotation(annotation).has_work
    choices = {Usage("type", "type", "event"): Target("type", "pleonastic")}
    apply_change(custom_scheme, build_function_change(custom_scheme, "event", None), choices)
    assert not reload_annotation(annotation).has_work
    check_history(annotation)


def test_a_move_to_an_equal_scheme_reads_no_markables(project, document):
    copy = add_scheme(project=project, language="en", name="copy", scheme=build_story().scheme)
    with CaptureQueriesContext(connection) as queries:
        effects = changing.apply(build_move_proposal(document, copy)).effects
    assert [query["sql"] for query in queries if "storedmarkable" in query["sql"]] == []
    assert (effects.before, effects.after, document.annotations.get().scheme) == ((3, 0), (3, 0), copy)


def test_more_documents_take_no_more_queries_until_a_batch_is_full(project, custom_scheme, monkeypatch):
    def rename_and_count(old, new):
        with CaptureQueriesContext(connection) as queries:
            [row] = apply_change(custom_scheme, build_function_change(custom_scheme, old, new)).rows
        return row.count, len(queries)

    def add(*names):
        for name in names:
            start = add_document(
                project, replace(build_story(name=name), scheme=custom_scheme.scheme)
            ).annotations.get()
            apply_label(start, "markable_3", type="event")

    add("a")
    _, query_count = rename_and_count("event", "other")
    rename_and_count("other", "event")
    add("b", "c", "d")
    assert rename_and_count("event", "other") == (4, query_count)
    monkeypatch.setattr(row_selectors, "BATCH_TOKEN_COUNT", 2 * len(build_story().tokens.words))
    assert rename_and_count("other", "event") == (4, query_count + 2 * 3)
