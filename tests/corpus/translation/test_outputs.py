import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.errors import InputError
from corpus.translation.outputs import FileLines, read_output
from corpus.translation.parallel import SystemOutput, Translation
from corpus.translation.rebase import rebase_output

SOURCE = [["We", "saw", "it", "."]]


def get_linked_words(text, links, **options):
    translation = read_output(SOURCE, "fr", FileLines("text", [text]), FileLines("links", [links]), **options)
    return translation.get_linked_words(0, 2)


def test_links_may_count_words_or_tokens():
    assert get_linked_words("Nous l'avons vu.", "0-0 1-2 2-1") == ["l'", "avons"]
    assert get_linked_words("Nous l'avons vu.", "0-0 1-2 1-3 2-1 3-4") == ["l'"]
    assert get_linked_words("Nous l&apos; avons vu .", "0-0 1-3 2-1 3-4") == ["l'"]


def test_links_that_could_count_either_must_say_which():
    with pytest.raises(InputError, match="links, line 1: the links could count"):
        get_linked_words("Nous l'avons vu hier.", "1-2 2-1")
    assert get_linked_words("Nous l'avons vu hier.", "1-2 2-1", counting="tokens") == ["l'"]


def test_one_stray_link_does_not_switch_the_counting():
    links = FileLines("links", ["2-1 1-2", "2-1 1-3", "2-1 1-2"])
    with pytest.raises(InputError, match="links, line 2: the link 1-3 lies outside"):
        read_output(SOURCE * 3, "fr", FileLines("text", ["Nous l'avons vu."] * 3), links)


def test_an_empty_line_is_a_sentence_left_untranslated():
    result = read_output(
        SOURCE * 3, "fr", FileLines("t", ["Oui", "", "Non", ""]), FileLines("l", ["0-0", "", "0-0"])
    )
    assert result.sentences == [["Oui"], [], ["Non"]]


def build_uppercase_output(source):
    """An output that translates each word by itself in capitals."""
    links = [[(index, index) for index in range(len(line))] for line in source]
    return SystemOutput(source, Translation([[word.upper() for word in line] for line in source], links))


def test_links_follow_another_tokenization():
    result = rebase_output(
        build_uppercase_output([["Earth", "&apos;", "s", "twin", "it's"]]),
        [["Earth", "'s", "twin", "it", "'s"]],
    )
    assert [result.translation.get_linked_words(0, index) for index in (1, 2, 3)] == [
        ["&APOS;", "S"],
        ["TWIN"],
        ["IT'S"],
    ]
    assert not result.changed


def test_another_text_is_not_carried_over():
    assert rebase_output(build_uppercase_output([list("abcde")]), [list("avwxy")]) is None
    assert rebase_output(build_uppercase_output([list("abcdef")]), [list("abXXdef")]) is None
    assert rebase_output(build_uppercase_output([list("abcdef")]), [list("abxdef")]).changed == {(0, 2)}


@given(st.sets(st.integers(1, 11)), st.sets(st.integers(1, 11)))
def test_links_survive_any_change_of_sentence_boundaries(old, new):
    def split_sentences(ends):
        return [
            list("abcdefghijkl"[start:end])
            for start, end in zip([0, *sorted(ends)], [*sorted(ends), 12], strict=True)
        ]

    result = rebase_output(build_uppercase_output(split_sentences(old)), split_sentences(new))
    for line, words in enumerate(split_sentences(new)):
        assert [result.translation.get_linked_words(line, index) for index in range(len(words))] == [
            [word.upper()] for word in words
        ]
