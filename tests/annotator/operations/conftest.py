import pytest
from msgspec.structs import replace

from annotator.alignments.services import store
from annotator.alignments.services.aligning import store_sentence_groups
from annotator.annotations.services.edits import revise_annotation
from annotator.annotations.services.store import add_document, get_or_create_annotation
from annotator.review.services.gold import start_gold
from corpus.alignment import Group
from corpus.markable import DECISIONS, Markable
from tests.support.builders import build_noun_phrase, build_pronoun, build_story


def apply_edit(annotation, *states, deleting=()):
    new_states = {state.key: state for state in states} | {
        ("coref", markable_id): None for markable_id in deleting
    }
    revise_annotation(annotation=annotation, author=annotation.annotator, new_states=lambda _: new_states)


@pytest.fixture
def edited_annotation(project, document, first):
    """An annotation with three edits, on a text that has gold and an alignment."""
    annotation = get_or_create_annotation(document, first)
    apply_edit(annotation, build_pronoun(4, 8, type="anaphoric", antecedent="markable_1"))
    apply_edit(annotation, replace(build_pronoun(5, 12, type="pleonastic"), comment="größer\n'%s' \\"))
    apply_edit(annotation, build_noun_phrase(6, (9, 10)), deleting=["markable_2"])
    apply_edit(start_gold(document, [annotation]), Markable(id="decided", level=DECISIONS, span=((8, 9),)))
    german = add_document(project, build_story(language="de"))
    groups = [Group((0,), (0,)), Group((1,), (1,))]
    store_sentence_groups(document, german, groups)
    store.store_automatic_links(store.get_or_create_pair(document, german), [(groups[0], [(0, 0)])])
    return annotation


@pytest.fixture
def edit_annotation():
    return apply_edit
