"""The limit on markables that share a token holds however they came to be there."""

import random

import pytest
from msgspec.structs import replace

from annotator.annotations.services import coverage
from annotator.annotations.services.store import add_document, load_markables
from annotator.corrections.services import correct_text
from annotator.schemes.changing import apply
from annotator.schemes.proposals import DocumentMove, MoveProposal
from annotator.schemes.services import add_scheme
from corpus import limits
from corpus.corrections import Rewording
from corpus.errors import InputError
from corpus.level import Level
from corpus.markable import Markable
from corpus.span import build_span, get_positions
from tests.support.builders import build_story
from tests.support.rewrites import choose_level


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    monkeypatch.setattr(coverage, "BLOCK_SIZE", 4)


def test_an_edit_is_refused_exactly_when_it_would_crowd_a_token(tab, monkeypatch):
    monkeypatch.setattr(limits, "MENTIONS_ON_A_TOKEN", 3)
    rng, status_codes = random.Random(1), set()
    for _ in range(60):
        changes = [
            tab.change(
                number,
                deleted=rng.random() < 0.2,
                span=build_span([(position, position + 2), (second_start, second_start + 3)]),
            )
            for number in rng.sample(range(1, 12), 2)
            for position, second_start in [rng.sample(range(12), 2)]
        ]
        new_states = tab.states | {change["id"]: change["state"] for change in changes}
        covered = [
            position for state in new_states.values() if state for position in get_positions(state["span"])
        ]
        expected = 400 if max(map(covered.count, range(15))) > 3 else 200
        assert tab.send(*changes).status_code == expected
        status_codes.add(expected)
    assert status_codes == {200, 400}


@pytest.mark.parametrize(
    ("name", "correction", "cause"),
    [
        ("MENTIONS_ON_A_TOKEN", Rewording(0, 3, ("all",)), "at most 1 markables may share a token"),
        ("MENTION_TOKENS", Rewording(0, 1, ("Jo", "hn")), "markable_1 covers 2"),
    ],
)
def test_a_correction_cannot_pass_a_limit(document, monkeypatch, name, correction, cause):
    monkeypatch.setattr(limits, name, 1)
    seen = document.tokens_digest
    with pytest.raises(InputError, match=rf"story \(EN\), starting point: .*{cause}"):
        correct_text(document=document, correction=correction, seen=seen, author=None, widen=True)
    assert load_markables(document.annotations.get()) == build_story().markables


def test_the_counts_follow_a_correction(tab, document, monkeypatch):
    monkeypatch.setattr(limits, "MENTIONS_ON_A_TOKEN", 1)
    split = Rewording(1, 2, ("m", "et"))
    correct_text(document=document, correction=split, seen=document.tokens_digest, author=None)
    tab.reload()
    assert [
        tab.send(tab.change(10 + position, span=[[position, position + 1]])).status_code
        for position in (2, 3)
    ] == [200, 400]


def test_a_crowded_level_cannot_become_the_annotated_one(project, monkeypatch):
    content = build_story()
    scheme = replace(content.scheme, name="own", levels=(*content.scheme.levels, Level(name="roles")))
    roles = [Markable(id=f"markable_{number}", level="roles", span=((0, 1),)) for number in (1, 2)]
    start = add_document(project, replace(content, scheme=scheme, markables=roles)).annotations.get()
    choose_level(start.scheme, "roles")
    assert coverage.load_coverage(start) == {0: b"\2"}
    choose_level(start.scheme, "coref")
    monkeypatch.setattr(limits, "MENTIONS_ON_A_TOKEN", 1)
    with pytest.raises(InputError, match="share a token"):
        choose_level(start.scheme, "roles")
    assert project.schemes.get().scheme.level == "coref"


def test_the_counts_follow_a_move_to_a_scheme_that_annotates_another_level(project):
    content = build_story()
    scheme = replace(content.scheme, name="own", levels=(*content.scheme.levels, Level(name="roles")))
    role = Markable(id="markable_1", level="roles", span=((1, 3),))
    document = add_document(project, replace(content, scheme=scheme, markables=[*content.markables, role]))
    source = project.schemes.get()
    target = add_scheme(project=project, language="en", name="roles", scheme=replace(scheme, level="roles"))
    seen = source.digest + target.digest
    apply(MoveProposal(source, target, DocumentMove(seen, target.pk, [document.pk], apply=True)))
    assert coverage.load_coverage(document.annotations.get()) == {0: bytes([0, 1, 1])}
