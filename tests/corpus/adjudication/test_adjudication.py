from hypothesis import given, settings
from msgspec.structs import replace

from corpus.adjudication.choices import apply_choice
from corpus.adjudication.items import AdjudicationItems
from corpus.adjudication.merge import compute_agreed_digests, merge_annotations
from corpus.adjudication.queue import build_dispute_queue, compute_decision_id
from corpus.antecedents import antecedents
from corpus.chains import chains
from corpus.markable import DECISIONS, Markable
from tests.support.builders import build_noun_phrase, build_pronoun, build_story
from tests.support.strategies import generate_teams


def apply_states(document, states):
    return replace(document, markables=[state for state in (document.by_key | states).values() if state])


def build_annotation(*markables, without=None):
    return apply_states(
        build_story(), {markable.key: markable for markable in markables} | {("coref", without): None}
    )


def get_content_without_ids(document):
    """An annotation without its ids."""
    mentions = {
        mention.span: (
            document.labels(mention),
            {antecedent.span for antecedent in antecedents(document, mention)},
        )
        for mention in document.mentions
    }
    return mentions, {frozenset(member.span for member in chain) for chain in chains(document)}


def take_all(team, gold, annotator):
    for dispute in build_dispute_queue(AdjudicationItems(team, gold), {}, []):
        items = AdjudicationItems(team, gold)
        if item := next(
            (candidate for candidate in items.items if compute_decision_id(items, candidate) == dispute.id),
            None,
        ):
            gold = apply_states(gold, apply_choice(items, gold, item, annotator))
    return gold


@settings(max_examples=80)
@given(generate_teams())
def test_taking_one_annotator_throughout_gives_their_annotation_even_after_a_change_of_mind(team):
    gold = merge_annotations(AdjudicationItems(team))
    for annotator in ("b", "a"):
        gold = take_all(team, gold, annotator)
        assert get_content_without_ids(gold) == get_content_without_ids(team[annotator])


@given(generate_teams())
def test_the_same_work_merges_without_a_dispute(team):
    items = AdjudicationItems({"a": team["a"], "twin": team["a"]})
    assert get_content_without_ids(merge_annotations(items)) == get_content_without_ids(team["a"])
    assert not any(map(items.find_differences, items.items))


HE = build_pronoun(4, 8, type="anaphoric", antecedent="markable_1", agreement="singular", position="subject")


def find_disputes(team, gold=None, merged=None, decisions=()):
    gold = gold or merge_annotations(AdjudicationItems(team))
    items = AdjudicationItems(team, gold)
    return build_dispute_queue(items, compute_agreed_digests(items) if merged is None else merged, decisions)


def test_only_the_disputed_value_is_left_open():
    team = {
        "a": build_annotation(HE),
        "b": build_annotation(replace(HE, values=HE.values | {"position": "non-subject"})),
    }
    assert merge_annotations(AdjudicationItems(team)).by_key[HE.key].values == HE.values | {
        "position": "none"
    }
    assert [(dispute.span, dispute.reasons) for dispute in find_disputes(team)] == [(HE.span, ["values"])]


def test_a_resized_antecedent_is_one_dispute_and_keeps_its_link():
    team = {"a": build_annotation(HE), "b": build_annotation(HE, build_noun_phrase(1, (0, 2)))}
    assert merge_annotations(AdjudicationItems(team)).by_key[HE.key] == HE
    assert [dispute.reasons for dispute in find_disputes(team)] == [["span"]]


def test_sets_that_an_export_added_are_no_disagreement():
    exported = build_annotation(
        build_noun_phrase(1, (0, 1), coref_class="set_4"),
        replace(HE, values=HE.values | {"coref_class": "set_4"}),
    )
    assert find_disputes({"a": build_annotation(HE), "b": exported}) == []


def test_unsure_commented_and_unmatched_markables_enter_the_queue():
    team = {
        "a": build_annotation(replace(build_pronoun(3, 5), unsure=True), replace(HE, comment="John?")),
        "b": build_annotation(HE, without="markable_5"),
    }
    assert [dispute.reasons for dispute in find_disputes(team)] == [
        ["not sure"],
        ["comment"],
        ["marked by some only"],
    ]


def test_later_changes_flag_what_was_merged_or_decided():
    team = {
        "a": build_annotation(HE, build_pronoun(5, 12, type="event")),
        "b": build_annotation(HE, build_pronoun(5, 12, type="pleonastic")),
    }
    gold = merge_annotations(AdjudicationItems(team))
    merged = compute_agreed_digests(AdjudicationItems(team, gold))
    [dispute] = find_disputes(team)
    decisions = [Markable(id=dispute.id, level=DECISIONS, span=dispute.span)]
    assert [dispute.changed for dispute in find_disputes(team, gold, merged, decisions)] == [False]

    other_link = replace(HE, values=HE.values | {"antecedent": "markable_2"})
    later = {
        "a": build_annotation(other_link, build_pronoun(5, 12, type="event"), without="markable_3"),
        "b": build_annotation(other_link, build_pronoun(5, 12, type="cataphoric"), without="markable_3"),
    }
    flagged = find_disputes(later, gold, merged, decisions)
    assert [(dispute.gold, dispute.changed) for dispute in flagged] == [
        (f"markable_{number}", True) for number in (3, 4, 5)
    ]
    assert flagged[2].id != dispute.id


def test_removing_a_mention_from_gold_keeps_the_rest_of_its_chain():
    he = build_pronoun(4, 8, type="anaphoric", antecedent="markable_1")
    she = build_pronoun(5, 12, type="anaphoric", antecedent="markable_4")
    team = {"a": build_annotation(he, she), "b": build_annotation(without="markable_4")}
    items = AdjudicationItems(team, team["a"])
    item = next(item for item in items.items if item.span == he.span)
    gold = apply_states(team["a"], apply_choice(items, team["a"], item, "b"))
    assert [[member.id for member in chain] for chain in chains(gold)] == [["markable_1", "markable_5"]]
