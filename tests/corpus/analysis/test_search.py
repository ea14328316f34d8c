import pytest

from corpus.analysis.cross_lingual import build_cross_lingual_index
from corpus.analysis.index import UNLABELLED, build_index
from corpus.analysis.search import SearchQuery, get_hit_span, search_index
from corpus.analysis.words import build_searchable_text, find_token_ranges
from corpus.errors import InputError
from tests.support.parallel_fixtures import (
    ALIGNMENT,
    build_english_document,
    build_german_document,
    change_values,
)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("IT", [(0, 1), (6, 7)]),
        ("it's", [(0, 2)]),
        ("it ’s", [(0, 2)]),
        ("don't", [(3, 5)]),
        ("it*", [(0, 1), (6, 7), (7, 8)]),
        ("do * | itself", [(3, 5), (5, 7), (7, 8)]),
        ("a.c", []),
        ("(", [(9, 10)]),
        ("self", []),
    ],
)
def test_words_are_found_as_people_type_them(query, expected):
    words = ["It", "’s", "odd", "do", "n't", "do", "it", "itself", "abc", "("]
    assert find_token_ranges(query, build_searchable_text(words)) == expected


@pytest.mark.parametrize("query", ["*", "|", "it | *", "a*b*c*d", "x" * 201])
def test_a_search_for_everything_or_past_the_limits_is_refused(query):
    with pytest.raises(InputError):
        find_token_ranges(query, build_searchable_text(["it"]))


@pytest.mark.parametrize(
    ("conditions", "starts"),
    [
        ({}, [4, 6, 9, 11, 14]),
        ({"words": "sank . we"}, [2]),
        ({"words": "it", "function": "anaphoric"}, [6, 9]),
        ({"words": "found it", "function": "anaphoric"}, [6]),
        ({"labels": (("agreement", "singular"), ("position", "non-subject"))}, [6]),
        ({"labels": (("mention", "np"),)}, [0]),
        ({"antecedent": "ship"}, [6, 9]),
        ({"antecedent": "ship sank"}, []),
        ({"max_distance": 0}, []),
        ({"form_class": "relative/demonstrative"}, [14]),
        ({"words": "it", "function": "anaphoric", "translation": "sie", "min_distance": 1}, [6]),
        ({"words": "ship|sank", "translation": "Fregatte"}, [1]),
        ({"outcome": "unmatched"}, [14]),
        ({"outcome": "unlinked"}, [9]),
        ({"rendering": "(no link)"}, [9]),
        ({"partner_function": "pleonastic"}, [11, 14]),
    ],
)
def test_every_condition_narrows_the_search(conditions, starts):
    source, target = build_index(build_english_document()), build_index(build_german_document())
    hits = search_index(
        SearchQuery(**conditions),
        source,
        (target, build_cross_lingual_index(source, target, ALIGNMENT, "de")),
    )
    assert [get_hit_span(hit)[0][0] for hit in hits] == starts


def test_a_suggestion_is_neither_a_label_nor_a_link():
    index = build_index(
        change_values(
            change_values(build_english_document(), 5, origins={"type": "automatic"}),
            3,
            origins={"antecedent": "automatic"},
        )
    )
    assert (
        search_index(SearchQuery(function="pleonastic"), index)
        == search_index(SearchQuery(labels=(("type", "pleonastic"),)), index)
        == []
    )
    assert [hit.id for hit in search_index(SearchQuery(function=UNLABELLED), index)] == ["markable_5"]
    assert [hit.id for hit in search_index(SearchQuery(antecedent="ship"), index)] == ["markable_4"]
