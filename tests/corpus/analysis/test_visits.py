import pytest
from msgspec.structs import replace

from corpus.analysis.cross_lingual import TranslationCounts, build_cross_lingual_index
from corpus.analysis.index import build_index
from corpus.analysis.statistics import PronounCounts
from tests.support.builders import build_document, build_pronoun, build_tokens
from tests.support.parallel_fixtures import (
    ALIGNMENT,
    build_english_document,
    build_german_document,
    change_values,
)

# "It" is at 0, 6 and 12, and "I" at 3 and 9.
TOKENS = build_tokens("It rained .", "I ran .", "It snowed .", "I slid .", "It froze .", "The end .")
AUTOMATIC = {"mention": "automatic", "type": "automatic"}


def build_premarked(*visited_positions):
    uncertain = [
        replace(
            build_pronoun(position, position, type="pleonastic"),
            origins=AUTOMATIC | ({"type": "accepted"} if position in visited_positions else {}),
        )
        for position in (0, 6, 12)
    ]
    certain = [
        replace(build_pronoun(position, position, type="speaker reference"), origins=AUTOMATIC, certain=True)
        for position in (3, 9)
    ]
    return build_document(TOKENS, uncertain + certain)


@pytest.mark.parametrize(
    ("visited_positions", "token_count", "functions"),
    [
        ((), 0, {}),
        ((0,), 1, {"pleonastic": 1}),
        ((0, 6), 7, {"pleonastic": 2, "speaker reference": 1}),
        ((0, 12), 12, {"pleonastic": 2, "speaker reference": 1}),
        ((0, 6, 12), 18, {"pleonastic": 3, "speaker reference": 2}),
    ],
)
def test_partial_work_counts_the_tokens_that_lead_up_to_each_visited_pronoun(
    visited_positions, token_count, functions
):
    counts = PronounCounts([build_index(build_premarked(*visited_positions), is_partial=True)])
    assert (counts.token_count, counts.functions) == (token_count, functions)
    assert (counts.unvisited_token_count, counts.unvisited_pronoun_count) == (
        18 - token_count,
        5 - counts.pronoun_count,
    )
    assert (counts.compute_rate(1) is None) == (token_count == 0)


def test_without_premarking_the_text_after_the_last_marked_sentence_is_not_visited():
    document = build_document(
        TOKENS, [build_pronoun(1, 0, type="pleonastic"), build_pronoun(2, 3, type="speaker reference")]
    )
    assert (
        build_index(document, is_partial=True).counted_token_count,
        build_index(document).counted_token_count,
    ) == (6, 18)


def test_a_word_in_the_unvisited_part_of_a_translation_is_no_deletion():
    translation = replace(build_german_document(), markables=build_german_document().markables[:3])

    def count_deletions(*, is_partial):
        crossing = build_cross_lingual_index(
            build_index(build_english_document()),
            build_index(translation, is_partial=is_partial),
            ALIGNMENT,
            "de",
        )
        return TranslationCounts([crossing]).count("unmatched")

    assert (count_deletions(is_partial=False), count_deletions(is_partial=True)) == (2, 0)


def test_an_unvisited_pronoun_has_no_outcome():
    source = build_index(change_values(build_english_document(), 5, type="none"), is_partial=True)
    assert (
        TranslationCounts(
            [build_cross_lingual_index(source, build_index(build_german_document()), ALIGNMENT, "de")]
        ).count()
        == 4
    )
