import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from sklearn.metrics import cohen_kappa_score

from corpus.agreement import agreement, breakdown
from corpus.agreement.cases import CaseSelector
from corpus.agreement.comparison import AnnotationComparison
from corpus.agreement.report import build_report, count_cell_rows
from corpus.agreement.tally import Tally
from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_tokens
from tests.support.renaming import rename_document
from tests.support.strategies import generate_teams

TOKENS = build_tokens("the old fox met a hen and the bird ran", "it it it it it it")
FOX, OLD_FOX, HEN, BIRD = (1, (0, 3)), (2, (1, 3)), (3, (4, 6)), (4, (7, 9))


def build_labelled(*types, origin="manual"):
    pronouns = [build_pronoun(number, 10 + number, type=type) for number, type in enumerate(types) if type]
    return build_document(TOKENS, [replace(markable, origins={"type": origin}) for markable in pronouns])


def test_what_is_left_out_is_counted_by_reason():
    first = build_labelled("event", "event", "pleonastic", "event", "none", "event")
    second = build_labelled("event", "pleonastic", "pleonastic", None, "event", "anaphoric")
    assert agreement([{"a": first, "b": second}]).attributes["type"].left_out == {
        "unmarked": 1,
        "unlabelled": 1,
    }
    result = agreement([{"a": first, "b": second}], partial=["a"])
    metrics = result.attributes["type"]
    assert (metrics.n, metrics.disagree, metrics.observed) == (4, 2, 0.5)
    assert metrics.kappa == pytest.approx(cohen_kappa_score(list("eepe"), list("eppa")))
    assert metrics.left_out == {"unmarked": 1, "unvisited": 1}
    assert metrics.too_few
    assert result.attributes["agreement"].left_out == {"inapplicable": 1}
    assert result.attributes["agreement"].undefined == "there are no pronouns to compare"
    assert (result.pronouns.by_annotator, result.pronouns.by_all) == ({"a": 6, "b": 5}, 5)


def test_the_pipeline_does_not_agree_with_itself():
    suggested = build_labelled("pleonastic", "event", origin="automatic")
    certain = replace(
        suggested, markables=[replace(markable, certain=True) for markable in suggested.markables]
    )
    accepted = build_labelled("pleonastic", "event", origin="accepted")

    def compute_metrics(first, second):
        return agreement([{"a": first, "b": second}]).attributes["type"]

    assert compute_metrics(suggested, build_labelled("event", "event")).left_out == {"unlabelled": 2}
    assert compute_metrics(certain, certain).left_out == {"automatic": 2}
    assert compute_metrics(certain, build_labelled("event", "event")).disagree == 1
    assert (
        compute_metrics(accepted, accepted).kappa,
        compute_metrics(accepted, accepted).accepted_share,
    ) == (1, 1)
    assert compute_metrics(accepted, build_labelled("pleonastic", "event")).accepted_share == 0
    assert compute_metrics(accepted, accepted).without_accepted.left_out == {"accepted": 2}
    assert compute_metrics(accepted, build_labelled("pleonastic", "event")).without_accepted.n == 2


def test_one_category_is_undefined_with_its_reason():
    metrics = agreement(
        [{"a": build_labelled("event", "event"), "b": build_labelled("event", "event")}]
    ).attributes["type"]
    assert (metrics.kappa, metrics.interval, metrics.observed) == (None, None, 1)
    assert metrics.undefined == "only one category is in use"


def build_linked(*targets, **values):
    phrases = [
        build_noun_phrase(*FOX),
        build_noun_phrase(*OLD_FOX),
        *(build_noun_phrase(*phrase, coref_class="set_1") for phrase in (HEN, BIRD)),
    ]
    pointer = ";".join(f"markable_{number}" for number, _ in targets)
    return build_document(
        TOKENS, [*phrases, build_pronoun(9, 10, type="anaphoric", antecedent=pointer, **values)]
    )


NO_ANTECEDENT = build_linked(split="no explicit antecedent")


@pytest.mark.parametrize(
    ("first", "second", "exact_partial_disagree_same_entity", "left_out"),
    [
        (build_linked(FOX), build_linked(FOX), (1, 0, 0, 0), {}),
        (build_linked(FOX, HEN), build_linked(HEN, FOX), (1, 0, 0, 0), {}),
        (build_linked(BIRD), build_linked(coref_class="set_1"), (1, 0, 0, 0), {}),
        (build_linked(FOX), build_linked(OLD_FOX), (0, 1, 0, 0), {}),
        (build_linked(FOX, HEN), build_linked(FOX, BIRD), (0, 1, 0, 0), {}),
        (build_linked(FOX), build_linked(HEN), (0, 0, 1, 0), {}),
        (build_linked(HEN), build_linked(BIRD), (0, 0, 1, 1), {}),
        (build_linked(FOX), NO_ANTECEDENT, (0, 0, 1, 0), {}),
        (NO_ANTECEDENT, NO_ANTECEDENT, (0, 0, 0, 0), {"no_antecedent": 1}),
        (build_linked(FOX), build_linked(), (0, 0, 1, 0), {}),
    ],
)
def test_antecedents(first, second, exact_partial_disagree_same_entity, left_out):
    result = agreement([{"a": first, "b": second}]).antecedent
    assert (
        result.exact,
        result.partial,
        result.disagree,
        result.same_entity,
    ) == exact_partial_disagree_same_entity
    assert result.left_out == left_out


def test_a_missing_link_is_no_judgement_in_unfinished_work():
    links = agreement([{"a": build_linked(FOX), "b": build_linked()}], partial=["b"]).antecedent
    assert (links.n, links.left_out) == (0, {"unlabelled": 1})


def test_a_suggested_link_is_nobodys_judgement():
    *phrases, linked_pronoun = build_linked(FOX).markables
    suggested = replace(linked_pronoun, origins=dict.fromkeys(linked_pronoun.values, "automatic"))
    document = build_document(TOKENS, [*phrases, suggested])
    result = agreement([{"a": document, "b": document}], partial=["a", "b"])
    # The one link is that between the hen and the bird.
    assert (result.antecedent.n, result.chains["muc"].key_count) == (0, 1)


def build_chains(*chains, scheme="parcorfull"):
    """Each chain lists token positions. Those from 10 on are pronouns."""
    markables = []
    for set_number, chain in enumerate(chains, 1):
        values = {"coref_class": f"set_{set_number}"} if len(chain) > 1 else {}
        for position in chain:
            is_pronoun = position >= 10
            span = position if is_pronoun else (position, position + 1)
            markables.append((build_pronoun if is_pronoun else build_noun_phrase)(position, span, **values))
    return build_document(TOKENS, markables, scheme=scheme)


@pytest.mark.parametrize("scheme", ["parcorfull", "parcor-spoken"])
def test_an_unlinked_pronoun_of_whole_work_is_a_missing_link(scheme):
    key = build_chains((2, 10), (5, 11, 12, 13), (8, 14), scheme=scheme)
    response = build_chains((2,), (10,), (5, 11, 12, 13), (8,), (14,), scheme=scheme)
    muc = agreement([{"a": key, "b": response}]).chains["muc"]
    assert (muc.recall, muc.precision, muc.key_count) == (3 / 5, 1, 5)


def test_a_pronoun_of_whole_work_without_function_or_link_is_an_antecedent_disagreement():
    key = build_chains((2, 10), (5, 11, 12, 13), (8, 14), scheme="parcor-spoken")
    response = build_chains((2,), (10,), (5, 11, 12, 13), (8,), (14,), scheme="parcor-spoken")
    links = agreement([{"a": key, "b": response}]).antecedent
    assert (links.exact, links.disagree, links.left_out) == (3, 2, {})


def test_partial_work_counts_the_chain_mentions_left_out():
    key = build_chains((2, 10), (5, 11, 12), scheme="parcor-spoken")
    response = build_chains((2,), (10,), (5, 11, 12), scheme="parcor-spoken")
    result = agreement([{"a": key, "b": response}], partial=["b"])
    assert (result.chains["muc"].recall, result.chains_left_out) == (1, {"unvisited": 1})


def test_partial_work_is_not_scored_on_sentences_that_it_has_not_reached():
    key, response = build_chains((2, 5), (8, 11, 12)), build_chains((2, 5))
    result = agreement([{"a": key, "b": response}], partial=["b"])
    mentions = result.markables["mentions"]
    assert (mentions.both, mentions.first_only, mentions.left_out) == (2, 1, {"unvisited": 2})


def test_plain_chains_without_functions_are_compared():
    first = build_chains((2, 10), (5, 11), scheme="parcor-spoken")
    second = build_chains((2, 10, 11), (5,), scheme="parcor-spoken")
    result = agreement([{"a": first, "b": second}])
    assert (result.chains["muc"].f1, result.antecedent.exact, result.antecedent.disagree) == (0.5, 1, 1)


def test_results_are_the_same_after_every_role_is_renamed():
    team = {"a": build_linked(FOX), "b": build_linked(HEN)}
    renamed = agreement([{name: rename_document(document) for name, document in team.items()}])
    assert renamed.antecedent == agreement([team]).antecedent
    assert renamed.antecedent.disagree == 1


def test_pooling_pools_items():
    texts = [("eep", "eep"), ("eeep", "eppe")]
    names = {"e": "event", "p": "pleonastic"}
    documents = [
        {"a": build_labelled(*map(names.get, first)), "b": build_labelled(*map(names.get, second))}
        for first, second in texts
    ]
    expected = cohen_kappa_score(list("eepeeep"), list("eepeppe"))
    assert agreement(documents).attributes["type"].kappa == pytest.approx(expected)


def test_three_annotators_get_fleiss_alpha_and_all_pairs():
    team = {
        "a": build_labelled("event", "pleonastic", "event"),
        "b": build_labelled("event", "pleonastic", "event"),
    }
    result = agreement([team | {"c": build_labelled("event", "event", None)}])
    metrics = result.attributes["type"]
    # Observed (1 + 1/3) / 2, expected (4/6)^2 + (2/6)^2.
    assert (metrics.measure, metrics.n, metrics.kappa) == (
        "fleiss",
        2,
        pytest.approx((2 / 3 - 5 / 9) / (4 / 9)),
    )
    # Eight values, six of them event: one coincidence each way of 2 * 6 * 2 / 7 expected.
    assert (metrics.krippendorff.n, metrics.krippendorff.alpha) == (3, pytest.approx(1 - 2 / (24 / 7)))
    assert [(pair.annotators, pair.attributes["type"].n) for pair in result.pairs] == [
        (["a", "b"], 3),
        (["a", "c"], 2),
        (["b", "c"], 2),
    ]


@settings(max_examples=25)
@given(st.lists(generate_teams(), min_size=2, max_size=3))
def test_stored_tallies_give_the_same_metrics_in_any_order_and_for_any_pair(documents):
    tallies = [
        msgspec.msgpack.decode(
            msgspec.msgpack.encode(AnnotationComparison(annotations).compute_tally()), type=Tally
        )
        for annotations in documents
    ]
    direct = agreement({"b": team["b"], "a": team["a"]} for team in documents)
    stored = build_report(tallies[::-1], ["b", "a"])
    assert replace(stored, chains={}, conll=None) == replace(direct, chains={}, conll=None)
    assert [score.recall for score in stored.chains.values()] == pytest.approx(
        [score.recall for score in direct.chains.values()]
    )


@settings(max_examples=25)
@given(generate_teams())
def test_every_metric_has_exactly_its_cases(team):
    comparison = AnnotationComparison(team)
    tally = comparison.compute_tally()
    result = build_report([tally], tally.annotators, with_pairs=False)
    links = result.antecedent
    expected = [
        ({"topic": "antecedent"}, links.n),
        ({"topic": "antecedent", "outcome": "disagree"}, links.disagree),
        ({"topic": "pronouns", "outcome": "first_only"}, result.markables["pronouns"].first_only),
        *(
            ({"attribute": "type", "form": form}, ratio.n)
            for form, ratio in breakdown.compute_agreement_by_form([tally]).items()
        ),
    ]
    for name, metrics in result.attributes.items():
        matrix = breakdown.build_confusion_matrix(count_cell_rows([tally], name))
        selections = [
            ({}, metrics.n),
            ({"outcome": "disagree"}, metrics.disagree),
            ({"outcome": "with_gaps"}, metrics.krippendorff.n),
            ({"without_accepted": True}, metrics.without_accepted.n),
            *(({"outcome": reason}, count) for reason, count in metrics.left_out.items()),
            *(({"first": first, "second": second}, count) for (first, second), count in matrix.items()),
            *(
                ({"category": value}, ratio.n)
                for value, ratio in breakdown.compute_agreement_by_category(matrix).items()
            ),
        ]
        expected += [(selection | {"attribute": name}, count) for selection, count in selections]
    for selection, count in expected:
        assert (
            len(CaseSelector(**selection).find_cases(comparison))
            == CaseSelector(**selection).count_cases(tally)
            == count
        ), selection
