from scorch.conll import parse_file

from corpus.formats.conll2012 import write_conll2012
from tests.support.builders import build_document, build_noun_phrase, build_tokens
from tests.support.corefud import build_linked_story


def read_chains_with_scorer(document):
    """Return the chains, with each mention as (sentence, first word, last word), and the writer's notes."""
    notes = []
    [(_, entities)] = parse_file(write_conll2012(document, notes.append).decode().splitlines())
    return sorted(
        sorted((sentence, int(first), int(last)) for sentence, first, last in chain)
        for chain in entities.values()
    ), notes


def test_a_scorer_reads_the_chains_without_the_split_reference():
    assert read_chains_with_scorer(build_linked_story(name="a (b)")) == (
        [[(0, 0, 0), (1, 0, 0)], [(0, 2, 2), (1, 4, 4)]],
        [],
    )


def test_what_brackets_cannot_hold_is_reported():
    spans = [((0, 1), (2, 3)), ((1, 4),), ((4, 6),)]
    markables = [build_noun_phrase(number, *span, coref_class="set_1") for number, span in enumerate(spans)]
    chains, notes = read_chains_with_scorer(build_document(build_tokens("a b c d e", "f g"), markables))
    assert chains == [[(0, 0, 2), (0, 4, 5)]]
    assert [note.split()[3] for note in notes] == ["discontinuous", "mention(s)", "sentence(s)"]
