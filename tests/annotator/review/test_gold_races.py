"""Gold equals its source as of one moment, whatever happens while it is made or finished."""

import pytest

from annotator.annotations.models import Annotation
from annotator.annotations.services.store import get_or_create_annotation, load_markables
from annotator.corrections.services import correct_text
from annotator.operations.integrity_checks import find_problems
from annotator.review.services.gold import finish_annotation, start_gold
from annotator.schemes import changing
from annotator.schemes.proposals import DocumentMove, MoveProposal
from annotator.schemes.services import add_scheme
from corpus.corrections import Rewording
from corpus.errors import InputError
from tests.support.builders import build_story
from tests.support.races import run_against_lock
from tests.support.rewrites import reload_annotation

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


def test_promoting_during_a_save(document, first, label):
    source = reload_annotation(label(first, "event"))
    gold = run_against_lock(
        lambda: label(first, "event", "pleonastic"), lambda: start_gold(document, [source])
    )
    assert (reload_annotation(gold).complete_count, load_markables(gold)) == (2, load_markables(source))
    assert find_problems() == []


@pytest.mark.parametrize("source_count", [1, 2])
def test_starting_gold_during_a_scheme_move(project, document, first, second, label, source_count):
    sources = [reload_annotation(label(user, "event")) for user in (first, second)][:source_count]
    old_scheme = sources[0].scheme
    new_scheme = add_scheme(project=project, language="en", name="ours", scheme=build_story().scheme)
    move = DocumentMove(old_scheme.digest + new_scheme.digest, new_scheme.pk, [document.pk], apply=True)
    gold = run_against_lock(
        lambda: changing.apply(MoveProposal(old_scheme, new_scheme, move)),
        lambda: start_gold(document, sources),
    )
    assert reload_annotation(gold).scheme == new_scheme
    assert find_problems() == []


def split_first_token(document):
    correction = Rewording(0, 1, ("Jo", "hn"))
    correct_text(document=document, correction=correction, seen=document.tokens_digest, author=None)


def test_merging_during_a_correction(document, first, second, label):
    sources = [reload_annotation(label(user, "event")) for user in (first, second)]
    stale_document = sources[0].document
    gold = run_against_lock(lambda: split_first_token(document), lambda: start_gold(stale_document, sources))
    assert [markable.start for markable in load_markables(gold)] == [0, 3, 6, 9, 13]
    assert find_problems() == []


def test_finishing_gold_while_an_annotator_makes_a_dispute(document, first, second, label):
    gold = start_gold(document, [label(user, "event") for user in (first, second)])
    with pytest.raises(InputError, match="open decision"):
        run_against_lock(lambda: label(second, "pleonastic"), lambda: finish_annotation(gold, finished=True))
    assert reload_annotation(gold).finished_at is None


def test_an_api_edit_that_waits_for_a_correction_is_refused(document, first, client_of):
    annotation, client = get_or_create_annotation(document, first), client_of(first)
    state = {"id": "markable_4", "span": [[8, 9]], "values": {"mention": "pronoun", "type": "event"}}
    edit = {"id": "my-script-1", "changes": [{"id": "markable_4", "seen": "0", "state": state}]}
    response = run_against_lock(
        lambda: split_first_token(document),
        lambda: client.post(
            f"/api/annotations/{annotation.pk}/edits/", edit, content_type="application/json"
        ),
    )
    assert (response.status_code, response.json()["current"][0]["state"]["span"]) == (409, [[9, 10]])
    assert not Annotation.objects.begun().exists()
