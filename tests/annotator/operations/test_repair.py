"""`check_data` finds what the races of release 0.1.0 left behind, and `--repair` mends it."""

import pytest
from django.core.management import CommandError, call_command
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from annotator.annotations.models import Annotation
from annotator.annotations.services.lifecycle import set_finished
from annotator.annotations.services.store import copy_annotation, get_or_create_annotation, load_document
from annotator.corrections.services import correct_text
from annotator.operations.integrity_checks import find_problems
from annotator.review.models import Adjudication
from annotator.review.services.gold import start_gold
from annotator.schemes import changing
from annotator.schemes.answers import Answer
from annotator.schemes.proposals import DocumentMove, MoveProposal
from annotator.schemes.services import add_scheme
from corpus.corrections import Rewording
from corpus.scheme_changes.mapping import Target, Usage
from tests.support.builders import build_pronoun, build_story
from tests.support.rewrites import load_states, reload_annotation


def check_and_repair(capsys, problem):
    with pytest.raises(CommandError, match="--repair"):
        call_command("check_data")
    assert problem in capsys.readouterr().out
    call_command("check_data", "--repair")
    output = capsys.readouterr().out
    assert output.startswith("Repaired Talks, story (EN), ")
    assert output.endswith("No problems were found.\n")


def test_counts_copied_before_a_save_are_counted_again(edited_annotation, capsys):
    Annotation.objects.filter(kind="gold").update(complete_count=0, markable_count=1)
    check_and_repair(capsys, "gold: its progress reads 0 of 3")
    assert Annotation.objects.get(kind="gold").complete_count == edited_annotation.complete_count == 1


def test_gold_that_missed_a_scheme_move_follows_it(project, document, first, edit_annotation, capsys):
    source = get_or_create_annotation(document, first)
    edit_annotation(source, build_pronoun(3, 5, type="event"))
    old_scheme = source.scheme
    new_scheme = add_scheme(project=project, language="en", name="ours", scheme=build_story().scheme)
    swaps = [
        Answer("coref", Usage("type", "type", old), Target("type", new))
        for old, new in (("event", "pleonastic"), ("pleonastic", "event"))
    ]
    move = DocumentMove(old_scheme.digest + new_scheme.digest, new_scheme.pk, [document.pk], swaps, True)
    changing.apply(MoveProposal(old_scheme, new_scheme, move))
    # `source` was read before the move, as the release read it.
    gold = copy_annotation(source, Annotation(document=document, kind="gold", has_work=True))
    Adjudication.objects.create(gold=gold).sources.add(source)
    edit_annotation(gold, build_pronoun(4, 8, type="event"))
    expected = load_states(source)["markable_3"].values["type"]

    check_and_repair(capsys, "gold: it has the scheme parcor-spoken, but its source was moved to ours")
    assert reload_annotation(gold).scheme == new_scheme
    assert [load_states(gold)[f"markable_{number}"].values["type"] for number in (3, 4)] == [expected] * 2


@pytest.mark.parametrize("position", [8, 10])
def test_a_markable_that_an_edit_displaced_goes_back(document, first, edit_annotation, capsys, position):
    annotation = get_or_create_annotation(document, first)
    correction = Rewording(0, 1, ("Jo", "hn"))
    correct_text(document=document, correction=correction, seen=document.tokens_digest, author=None)
    edit_annotation(annotation, build_pronoun(4, position, type="event"))
    assert find_problems() == []

    MigrationRecorder.Migration.objects.update(applied=timezone.now())
    check_and_repair(capsys, f"markable_4 was moved by {position - 9:+} token(s)")
    content = load_document(reload_annotation(annotation))
    repaired = content.by_key["coref", "markable_4"]
    assert (content.tokens.text(repaired.span), repaired.values["type"]) == ("He", "event")


def test_gold_finished_with_open_decisions_is_reopened(document, first, second, edit_annotation, capsys):
    sources = [get_or_create_annotation(document, user) for user in (first, second)]
    for source, function in zip(sources, ("event", "pleonastic"), strict=True):
        edit_annotation(source, build_pronoun(3, 5, type=function))
    gold = start_gold(document, sources)
    set_finished(gold, finished=True)
    check_and_repair(capsys, "gold: it was finished with open decisions")
    assert gold.get_status().status == "unfinished_gold"


def test_finished_gold_stays_when_an_annotator_edits_later(document, first, edit_annotation):
    source = get_or_create_annotation(document, first)
    edit_annotation(source, build_pronoun(3, 5, type="event"))
    set_finished(start_gold(document, [source]), finished=True)
    edit_annotation(source, build_pronoun(3, 5, type="pleonastic"))
    assert find_problems() == []
