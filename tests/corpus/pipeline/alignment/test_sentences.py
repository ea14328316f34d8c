import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.alignment import Group
from corpus.pipeline.alignment.band import GAP_EXTEND, GAP_OPEN, SearchBand, compute_posteriors
from corpus.pipeline.alignment.sentences import align_sentences
from tests.support.alignment_fixtures import ENGLISH, GERMAN, GROUPS, generate_sentence_pairs, get_group_sides
from tests.support.alignment_metrics import compute_textberg_f1
from tests.support.builders import build_tokens

pytestmark = pytest.mark.slow


def test_tokens_and_strings_align_alike():
    assert get_group_sides(align_sentences(ENGLISH, GERMAN)) == GROUPS
    assert get_group_sides(align_sentences(build_tokens(*ENGLISH), build_tokens(*GERMAN))) == GROUPS


def test_every_kind_of_group_is_found():
    source, target = generate_sentence_pairs(200)
    words = f"{target[150]} {target[151]}".split()
    assert len(target[150].split()) > 10
    cut = len(target[150].split()) // 2
    target[150:152] = [" ".join(words[:cut]), " ".join(words[cut:])]
    source[120:123] = [" ".join(source[120:123])]
    del source[90]
    target[60:62] = [" ".join(target[60:62])]
    del target[33]
    assert [
        str(group)
        for group in align_sentences(source, target)
        if (len(group.source), len(group.target)) != (1, 1)
    ] == [
        "[33]:[]",
        "[60, 61]:[59]",
        "[]:[88]",
        "[119]:[118, 119, 120]",
        "[147, 148]:[148, 149]",
    ]


@pytest.mark.parametrize(
    ("count", "start", "end", "shared"), [(300, 0, 200, 0.1), (300, 100, 300, 0.1), (2400, 300, 1500, 0)]
)
@pytest.mark.parametrize("is_reversed", [False, True])
def test_a_long_stretch_may_be_missing_even_with_no_word_in_common(count, start, end, shared, is_reversed):
    source, target = generate_sentence_pairs(count, shared=shared)
    kept = [*range(start), *range(end, count)]
    target = [target[index] for index in kept]
    groups = (
        [group.swap_sides() for group in align_sentences(target, source)]
        if is_reversed
        else align_sentences(source, target)
    )
    expected = {((index,), (target_index,)) for target_index, index in enumerate(kept)}
    assert len(expected.intersection(get_group_sides(groups))) >= len(expected) - 2


def test_a_document_that_is_one_long_sentence_is_paired_with_the_whole():
    source, target = generate_sentence_pairs(60)
    assert get_group_sides(align_sentences([" ".join(source)], target)) == [((0,), tuple(range(60)))]
    assert get_group_sides(align_sentences([" ".join(source)], [" ".join(target)])) == [((0,), (0,))]


def test_one_side_may_be_split_much_more_finely():
    source, target = generate_sentence_pairs(30)
    groups = align_sentences(source, [" ".join(target[index : index + 3]) for index in range(0, 30, 3)])
    assert get_group_sides(groups) == [
        ((3 * index, 3 * index + 1, 3 * index + 2), (index,)) for index in range(10)
    ]


@pytest.mark.parametrize("line_count", [12, 80, 300])
def test_identical_lines_are_paired_in_order(line_count):
    groups = align_sentences(["Yes ."] * line_count, ["Oui ."] * line_count)
    assert get_group_sides(groups) == [((index,), (index,)) for index in range(line_count)]


def test_a_fixed_group_steers_its_neighbours():
    groups = align_sentences(
        ["Applause ."] * 3, ["Applaus ."] * 5, fixed=[Group((1,), (1, 2, 3), fixed=True)]
    )
    assert get_group_sides(groups) == [((0,), (0,)), ((1,), (1, 2, 3)), ((2,), (4,))]


sentences = st.lists(st.sampled_from([*ENGLISH, *GERMAN, "", "…", "我们走吧。", "x " * 700]), max_size=9)


@given(
    sentences, sentences, st.lists(st.tuples(st.integers(0, 6), st.integers(0, 3), st.booleans()), max_size=5)
)
def test_any_texts_are_covered_in_order_around_any_fixed_groups(source, target, steps):
    fixed, top, left = [], 0, 0
    for down, across, is_fixed in steps:
        group = Group(
            tuple(range(len(source))[top : top + down]),
            tuple(range(len(target))[left : left + across]),
            1,
            True,
        )
        fixed += [group] if is_fixed and (group.source or group.target) else []
        top, left = top + down, left + across
    groups = align_sentences(source, target, fixed=fixed)
    assert [index for group in groups for index in group.source] == list(range(len(source)))
    assert [index for group in groups for index in group.target] == list(range(len(target)))
    assert {group for group in groups if group.fixed} == set(fixed)
    assert all(0 <= group.confidence <= 1 for group in groups)


def test_probabilities_match_a_count_of_every_path():
    shapes = [(1, 1), (1, 2), (2, 1)]
    band = SearchBand([], (3, 3), margin=0, reach=9)
    scores = np.random.default_rng(0).normal(-4, 2, (3, band.size + 1))

    def paths(row, column, last):
        if (row, column) == (3, 3):
            yield 0.0, []
        for step in [*shapes, (1, 0), (0, 1)]:
            down, across = row + step[0], column + step[1]
            if down <= 3 and across <= 3:
                used = [(shapes.index(step), down * 4 + across)] if step in shapes else []
                score = scores[used[0]] if used else GAP_EXTEND if step == last else GAP_OPEN
                yield from ((score + rest, used + more) for rest, more in paths(down, across, step))

    expected, total = np.zeros((3, band.size)), 0
    for score, used in paths(0, 0, None):
        total += math.exp(score)
        for group in used:
            expected[group] += math.exp(score)
    np.testing.assert_allclose(compute_posteriors(band, shapes, scores), expected / total, atol=1e-4)


def test_text_berg(real_data):
    assert compute_textberg_f1(real_data) >= 0.9


def test_a_split_beside_a_join_is_found_or_has_a_low_confidence():
    english = [
        "Our teacher opened a small shop in the spring.",
        "It sold old maps, and we went there every week.",
        "The prices were very low.",
        "They never went up.",
        "In 2021 she moved to Hamburg with her husband.",
    ]
    german = [
        "Unsere Lehrerin eröffnete im Frühling einen kleinen Laden.",
        "Er verkaufte alte Landkarten.",
        "Wir gingen jede Woche hin.",
        "Die Preise waren niedrig und stiegen nie.",
        "2021 zog sie mit ihrem Mann nach Hamburg.",
    ]
    expected = {"[0]:[0]", "[1]:[1, 2]", "[2, 3]:[3]", "[4]:[4]"}
    confident = {str(group) for group in align_sentences(english, german) if group.confidence >= 0.9}
    assert {"[0]:[0]", "[4]:[4]"} <= confident <= expected


def test_short_parts_of_text_berg(real_data):
    assert compute_textberg_f1(real_data, parts=40) >= 0.88
