import pytest

from corpus.alignment import Group, ManualLinks, complete_groups, merge_manual_links
from corpus.errors import InputError


def test_sentences_that_no_group_holds_become_unmatched():
    groups = complete_groups([Group((1, 2), (0,)), Group((), (2,))], 4, 3)
    assert list(map(str, groups)) == ["[0]:[]", "[1, 2]:[0]", "[]:[1]", "[]:[2]", "[3]:[]"]


@pytest.mark.parametrize(
    "groups", [[Group((0, 2), (0,))], [Group((0,), (3,))], [Group((1,), (0,)), Group((1,), (1,))]]
)
def test_groups_with_gaps_overlaps_or_missing_sentences_are_refused(groups):
    with pytest.raises(InputError):
        complete_groups(groups, 3, 3)


def test_later_own_links_outrank_earlier_and_automatic_ones():
    imported = ManualLinks((0, 2), (0, 2), [(0, 0), (1, 1)])
    one_word = ManualLinks((1, 2), (0, 0), [(1, 0)])
    assert merge_manual_links([(0, 1), (2, 1), (2, 2)], [imported, one_word]) == [(0, 0), (1, 0), (2, 2)]
