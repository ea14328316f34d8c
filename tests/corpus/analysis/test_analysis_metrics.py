from collections import Counter
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy.stats import t as student
from scipy.stats import ttest_rel

from corpus.analysis.consistency import find_variations
from corpus.analysis.cross_lingual import TranslationCounts, build_cross_lingual_index
from corpus.analysis.index import build_index
from corpus.analysis.projection import add_projected_suggestions, project_labels
from corpus.analysis.relabel import relabel_markable
from corpus.analysis.statistics import PronounCounts, compute_two_sided_p_value, run_paired_tests
from corpus.assist.model import Suggestion
from corpus.formats.mmax2 import read_document
from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_story, build_tokens
from tests.support.parallel_fixtures import (
    ALIGNMENT,
    build_english_document,
    build_german_document,
    change_values,
    remove_labels,
)
from tests.support.renaming import get_new_name, rename_document


def count_outcomes(source, target, alignment=ALIGNMENT):
    index = build_index(source)
    return TranslationCounts(
        [build_cross_lingual_index(index, build_index(target), alignment, target.language)]
    )


def test_pronouns_match_if_aligned_and_of_one_function():
    forward = count_outcomes(build_english_document(), build_german_document())
    assert forward.outcomes == {
        ("speaker reference", "matched"): 1,
        ("anaphoric", "matched"): 1,
        ("anaphoric", "unlinked"): 1,
        ("pleonastic", "matched"): 1,
        ("event", "unmatched"): 1,
    }
    assert forward.partners["event", "pleonastic"] == 1
    assert {case for case in forward.renderings if case[0] == "it"} == {
        ("it", "anaphoric", "sie"),
        ("it", "anaphoric", "(no link)"),
        ("it", "pleonastic", "es"),
    }


def test_a_pronoun_without_a_link_is_a_deletion_once_a_person_has_checked_it():
    checked = TranslationCounts(
        [
            build_cross_lingual_index(
                build_index(build_english_document()),
                build_index(build_german_document()),
                ALIGNMENT,
                "de",
                {9},
            )
        ]
    )
    assert (checked.count("unlinked"), checked.count("unmatched", "anaphoric")) == (0, 1)
    assert checked.renderings["it", "anaphoric", "(untranslated)"] == 1


def test_results_are_the_same_after_attributes_and_values_are_renamed():
    documents = [
        change_values(build_english_document(), 3, agreement="plural"),
        change_values(build_english_document(), 2, type="pleonastic"),
        change_values(build_english_document(), 4, antecedent="empty"),
        change_values(build_english_document(), 5, type="event"),
    ]
    indexes, renamed_indexes = (
        list(map(build_index, group)) for group in (documents, map(rename_document, documents))
    )
    assert [index.by_possible_error for index in renamed_indexes] == [
        index.by_possible_error for index in indexes
    ]
    assert {error_key for index in indexes for error_key in index.by_possible_error} == {
        "agreement",
        "number",
        "person",
        "unlinked",
    }
    assert [(variation.phrase, variation.attribute) for variation in find_variations(renamed_indexes)] == [
        (variation.phrase, get_new_name(variation.attribute)) for variation in find_variations(indexes)
    ]
    renamed = rename_document(build_english_document())
    event = relabel_markable(renamed, renamed.pronouns[1], get_new_name("type"), get_new_name("event"))
    assert event.values.keys() == {get_new_name("mention"), get_new_name("type")}


def test_functions_are_compared_by_role_when_one_scheme_is_renamed():
    renamed = rename_document(build_german_document())
    assert (
        count_outcomes(build_english_document(), renamed).outcomes
        == count_outcomes(build_english_document(), build_german_document()).outcomes
    )
    tests = {
        test.function: test
        for test in run_paired_tests([(build_index(build_english_document()), build_index(renamed))])
    }
    pleonastic = tests["pleonastic"]
    assert (pleonastic.first_mean, pleonastic.second_mean) == (1, 2)
    assert pleonastic.second_function == get_new_name("pleonastic")
    suggestions = {pronoun.id: Suggestion(None, []) for pronoun in renamed.pronouns}
    add_projected_suggestions(suggestions, build_english_document(), renamed, ALIGNMENT)
    assert suggestions["markable_4"].function == get_new_name("pleonastic")


def test_a_missing_label_is_no_deletion():
    assert (
        count_outcomes(
            build_english_document(), change_values(build_german_document(), 3, origins={"type": "automatic"})
        ).count("undecided")
        == 1
    )
    assert (
        count_outcomes(build_english_document(), replace(build_german_document(), markables=[])).count(
            "unmatched"
        )
        == 0
    )


@given(st.sets(st.tuples(st.sampled_from([4, 6, 9, 11, 14]), st.sampled_from([4, 6, 10, 13, 17]))))
def test_both_directions_find_the_same_pairs(links):
    alignment = replace(ALIGNMENT, links=sorted(links))
    forward, backward = (
        count_outcomes(build_english_document(), build_german_document(), alignment),
        count_outcomes(build_german_document(), build_english_document(), alignment.swap_sides()),
    )
    assert forward.partners == {pair[::-1]: count for pair, count in backward.partners.items()}
    assert sum(map(forward.count, ("matched", "unmatched", "unlinked"))) == 5


def test_projection_carries_functions_and_antecedents_through_the_links():
    assert list(
        project_labels(build_english_document(), remove_labels(build_german_document()), ALIGNMENT)
    ) == [
        ("markable_2", "speaker reference", None),
        ("markable_3", "anaphoric", "markable_1"),
        ("markable_4", "pleonastic", None),
        ("markable_5", "event", None),
    ]


def test_labels_decide_the_class_of_an_ambiguous_form():
    tokens = build_tokens("Sie kam .", "Sie sehen ihr Rad , ich freue mich .")
    marked = [
        build_pronoun(1, 0, type="anaphoric"),
        build_pronoun(2, 3, type="addressee reference"),
        build_pronoun(3, 5, type="anaphoric", case="possessive"),
        build_pronoun(4, 10, type="speaker reference", personal_or_reflexive="reflexive"),
    ]
    classes = [
        mention.form_class for mention in build_index(build_document(tokens, marked, language="de")).pronouns
    ]
    assert classes == ["third-person personal", "second-person personal", "possessive", "reflexive"]


def test_distance_is_to_the_nearest_part_and_negative_forward():
    split = change_values(build_story(), 4, type="anaphoric", antecedent="markable_1;markable_2")
    forward = change_values(split, 3, type="cataphoric", antecedent="markable_5")
    counts = PronounCounts([build_index(forward)])
    assert (counts.distances, counts.mean_distance) == ({1: 1, -1: 1}, 1)


@pytest.mark.parametrize(
    ("values", "slips"),
    [
        ({"type": "anaphoric", "antecedent": "markable_2"}, ()),
        ({"type": "anaphoric", "antecedent": "markable_1"}, ("number",)),
        ({"type": "anaphoric", "antecedent": "markable_1", "agreement": "plural"}, ("agreement",)),
        ({"type": "anaphoric"}, ("unlinked",)),
        ({"type": "anaphoric", "split": "no explicit antecedent"}, ()),
        ({"type": "anaphoric", "antecedent": "markable_4"}, ("direction",)),
        ({"type": "cataphoric", "antecedent": "markable_2"}, ("direction",)),
        ({"type": "cataphoric", "antecedent": "markable_4"}, ("distant",)),
    ],
)
def test_possible_errors_of_one_pronoun(values, slips):
    tokens = build_tokens("The dogs chased a ball until it burst .", "A toy died .")
    marked = [
        build_noun_phrase(1, (0, 2)),
        build_noun_phrase(2, (3, 5)),
        build_pronoun(3, 6, **values),
        build_noun_phrase(4, (9, 11)),
    ]
    assert build_index(build_document(tokens, marked)).pronouns[0].possible_errors == slips


def test_one_phrase_labelled_two_ways():
    documents = [
        build_english_document(),
        build_english_document(),
        change_values(build_english_document(), 5, type="event"),
        remove_labels(build_english_document()),
    ]
    assert find_variations(map(build_index, documents)) == [
        ("[it] rained", "type", [("pleonastic", 2), ("event", 1)])
    ]


def build_pleonastic_index(count):
    return build_index(
        build_document(
            build_tokens(*["It rains ."] * 12),
            [build_pronoun(number, 3 * number, type="pleonastic") for number in range(count)],
        )
    )


def test_paired_tests_agree_with_scipy_and_leave_out_unlabelled_texts():
    first, second = [3, 5, 2, 8], [6, 7, 9, 9]
    texts = [
        (build_pleonastic_index(first_count), build_pleonastic_index(second_count))
        for first_count, second_count in zip(first, second, strict=True)
    ]
    test = run_paired_tests([*texts, (build_pleonastic_index(4), build_index(build_story()))])[0]
    expected = ttest_rel(first, second)
    assert (test.n, test.t, test.p) == (4, pytest.approx(expected.statistic), pytest.approx(expected.pvalue))
    # The differences are 3, 2, 7 and 1, whose variance is 83/12.
    assert (test.effect, test.p_holm) == pytest.approx((-3.25 / (83 / 12) ** 0.5, 2 * expected.pvalue))
    assert run_paired_tests(texts[:1])[0].reason == "needs two texts"
    assert run_paired_tests(texts[:1] * 2)[0].t is None


@given(st.floats(-40, 40), st.integers(1, 12) | st.integers(1, 5000))
def test_p_values_are_scipys(t, degrees):
    assert compute_two_sided_p_value(t, degrees) == pytest.approx(2 * student.sf(abs(t), degrees), abs=1e-8)


def test_parcorfull_talks_against_a_count_of_their_xml(real_data):
    indexes, pleonastic = {}, {}
    for language in ("EN", "DE"):
        directory = real_data / "mmax2/parcorfull/TED" / language
        indexes[language] = [build_index(read_document(path)) for path in sorted(directory.glob("*.mmax"))]
        files = [
            ElementTree.parse(path).getroot() for path in sorted(directory.glob("Markables/*coref_level.xml"))
        ]
        by_file = [
            Counter(element.get("type") for element in root if element.get("mention") == "pronoun")
            for root in files
        ]
        words = sum(len(ElementTree.parse(path).getroot()) for path in directory.glob("Basedata/*words.xml"))
        counts = PronounCounts(indexes[language])
        assert (counts.token_count, counts.functions) == (words, sum(by_file, Counter()))
        pleonastic[language] = [function_counts["pleonastic"] for function_counts in by_file]
    [test] = [
        candidate
        for candidate in run_paired_tests(list(zip(*indexes.values(), strict=True)))
        if candidate.function == "pleonastic"
    ]
    assert test.t == pytest.approx(ttest_rel(*pleonastic.values()).statistic)
    assert test.second_mean > 2 * test.first_mean
    assert test.p < 0.05
