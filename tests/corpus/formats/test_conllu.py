import contextlib
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from corpus.antecedents import antecedents
from corpus.chains import chains
from corpus.edit import check_span
from corpus.errors import InputError
from corpus.formats import mmax2
from corpus.formats.conllu import Reader, Writer
from corpus.formats.files import ZipArchive, write_zip
from corpus.span import build_span, get_positions
from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_story, build_tokens
from tests.support.corefud import TREEBANK, build_linked_story, read_with_udapi

pytestmark = pytest.mark.slow

LETTERS = build_tokens("a b c d e f", "g h i j")


def build_reader(content, path="DE/a.conllu"):
    write_zip(archive := io.BytesIO(), [(path, content)])
    return Reader(ZipArchive(archive, "zip"), "zip")


def get_chain_positions(groups):
    return sorted(sorted(tuple(get_positions(mention.span)) for mention in group) for group in groups)


def test_a_split_reference_is_split_ante_and_fuses_nothing():
    entities, split, _ = read_with_udapi(Writer().write(build_linked_story()))
    assert entities == [[(0,), (8,)], [(2,), (12,)], [(5,)]]
    assert split == [([(5,)], [[(0,), (8,)], [(2,), (12,)]])]


def test_links_labels_and_comments_round_trip():
    document = build_linked_story(scheme="parcor-spoken")
    commented = replace(
        document.markables[3],
        comment="a|b, (c-d) = 5%2C\n\tü",
        unsure=True,
        origins={"antecedent": "accepted", "type": "accepted"},
    )
    document = replace(document, markables=[*document.markables[:3], commented, document.markables[4]])
    content = Writer().write(document)
    assert list(build_reader(content)) == [document]
    assert read_with_udapi(content)[2].coref_mentions[3].other["type"] == "anaphoric"


@pytest.mark.parametrize(
    "sets",
    [
        {"set_1": [((0, 3),), ((8, 9),)], "set_2": [((1, 5),), ((9, 10),)]},
        {"set_1": [((0, 3),), ((1, 5),)]},
        {"set_1": [((0, 3),), ((2, 5),), ((4, 5),)]},
        {"set_1": [((0, 2), (3, 4), (5, 6)), ((2, 3),)], "set_2": [((1, 2), (4, 6)), ((7, 8),)]},
        {"set_1": [((4, 8),), ((9, 10),)]},
    ],
    ids=["crossing", "crossing in one chain", "touching", "discontinuous", "across sentences"],
)
def test_udapi_and_our_reader_find_the_same_chains(sets):
    members = [(name, span) for name, spans in sets.items() for span in spans]
    markables = [
        build_noun_phrase(number, *span, coref_class=name) for number, (name, span) in enumerate(members)
    ]
    content = Writer().write(build_document(LETTERS, markables))
    expected = sorted(sorted(tuple(get_positions(span)) for span in spans) for spans in sets.values())
    assert read_with_udapi(content)[0] == expected
    [reimported] = build_reader(content)
    assert (get_chain_positions(chains(reimported)), reimported.tokens) == (expected, LETTERS)


@settings(max_examples=300)
@given(st.lists(st.tuples(st.sets(st.integers(0, 9), min_size=1, max_size=6), st.integers(1, 3)), max_size=7))
def test_any_mentions_are_read_right_or_reported(drawn):
    markables = [
        build_noun_phrase(
            number, *build_span((index, index + 1) for index in words), coref_class=f"set_{chain}"
        )
        for number, (words, chain) in enumerate(drawn)
    ]
    document, notes = build_document(LETTERS, markables), []
    content = Writer(notes.append).write(document)
    entities = read_with_udapi(content)[0]
    expected = get_chain_positions(document.sets.values())
    omitted_count = sum(int(note.split()[2]) for note in notes if "left out" in note)
    assert sum(map(len, entities)) == len(markables) - omitted_count
    assert all(any(set(entity) <= set(chain) for chain in expected) for entity in entities)
    assert omitted_count or entities == expected
    [reimported] = build_reader(content)
    assert get_chain_positions(chains(reimported)) == [entity for entity in entities if len(entity) > 1]


def test_joined_files_keep_their_entities_apart():
    writer = Writer()
    entities, _, _ = read_with_udapi(
        writer.write(build_linked_story()) + writer.write(build_linked_story(name="other"))
    )
    assert len(entities) == 6


def test_suggestions_are_omitted_and_certain_values_are_marked():
    automatic = dict.fromkeys(["mention", "type"], "automatic")
    suggestion = replace(build_pronoun(1, 5, type="pleonastic"), origins=automatic)
    certain = replace(build_pronoun(2, 8, type="speaker reference"), origins=automatic, certain=True)
    content = Writer().write(build_document(build_story().tokens, [suggestion, certain]))
    first, second = (dict(mention.other) for mention in read_with_udapi(content)[2].coref_mentions)
    assert "type" not in first
    assert (second["type"], second["parcor.automatic"]) == ("speaker%20reference", "mention+type")
    assert next(iter(build_reader(content))).markables[1] == certain


def test_entities_that_another_tool_changed_win_over_our_pointers():
    content = Writer().write(build_linked_story()).decode()
    before, _, after = content.rpartition("(e1-")
    [reimported] = build_reader(f"{before}(e2-{after}".encode())
    assert get_chain_positions(chains(reimported)) == [[(2,), (8,), (12,)]]


def test_a_treebank_is_read():
    reader = build_reader(TREEBANK.encode(), "de_test-corefud-dev.conllu")
    (garden, notes, is_guess, *_), (rain, *_) = map(reader.read, reader.read_sections(reader.paths[0]))
    assert (garden.name, rain.name, garden.language, is_guess) == ("garten", "regen", "de", False)
    text = garden.tokens.text
    assert [text((sentence,)) for sentence in garden.tokens.sentences] == [
        "Jörg traf Mia in dem Garten.",
        "Sie lobten seine Rosen sehr dort",
    ]
    assert [text(mention.span) for mention in garden.mentions if mention not in garden.pronouns] == [
        *("Jörg", "Mia", "dem Garten", "seine Rosen … dort")
    ]
    links = {
        text(mention.span): [text(antecedent.span) for antecedent in antecedents(garden, mention)]
        for mention in garden.pronouns
    }
    assert links == {"Sie": ["Jörg", "Mia"], "seine": ["Jörg"]}
    assert garden.mentions[1].values == {"mention": "np", "etype": "person", "infstat": "new"}
    assert garden.mentions[2].head == 5
    assert notes == ["1 bridging link(s) are left out", "1 mention(s) of empty nodes are left out"]


@pytest.mark.parametrize(
    "content",
    [
        TREEBANK.replace("\n", "\r\n").encode("utf-8-sig"),
        TREEBANK.encode("utf-16"),
        TREEBANK.replace("\n", "\n\n").encode(),
        TREEBANK.replace("\n\n", "\n").strip().encode(),
        TREEBANK.replace("\n", "\t\t\n").encode(),
    ],
)
def test_untidy_files_read_like_clean_ones(content):
    assert list(build_reader(content)) == list(build_reader(TREEBANK.encode()))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Entity=e3)|", "", "line 10: a mention of e3 begins here and never ends"),
        ("Entity=(e3-place-2", "_", "line 11: a mention of e3 ends here and never began"),
        ("e2<e4", "e9<e4", "line 15: SplitAnte names e9"),
        ("(e5[2/2]", "(e6[2/2]", "line 21: the part e6"),
        ("2\ttraf\t_\t", "2 traf _ ", "line 6: a word's line needs 10 columns"),
        ("3\tMia", "5\tMia", "line 7: the first column should number this word 3"),
        ("Mia", "M\x01a", "line 7: a word cannot"),
    ],
)
def test_a_fault_is_named_with_its_line(old, new, message):
    with pytest.raises(InputError, match=f"DE/a.conllu, {message}"):
        list(build_reader(TREEBANK.replace(old, new).encode()))


PIECES = [
    b"",
    b"(",
    b")",
    b"[1/2]",
    b"[0/0]",
    b"-",
    b"\t",
    b"\n",
    b"<",
    b"e1",
    b"%00",
    b"\xff",
    b"9" * 5000,
    b"#",
]


@settings(max_examples=400)
@given(
    st.sampled_from([TREEBANK.encode(), Writer().write(build_linked_story()), b""]),
    st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 9), st.sampled_from(PIECES) | st.binary(max_size=9)),
        max_size=3,
    ),
)
def test_any_bytes_give_valid_documents_or_an_input_error(content, changes):
    for fraction, removed_count, inserted in changes:
        index = int(fraction * len(content))
        content = content[:index] + inserted + content[index + removed_count :]
    with contextlib.suppress(InputError):
        for document in build_reader(content):
            for markable in document.markables:
                check_span(markable.span, len(document.tokens.words))
                assert set(markable.get_targets("antecedent")) <= document.by_key.keys()


@pytest.mark.parametrize("directory", ["parcorfull/TED/EN", "parcorfull/news/DE", "pcc"])
def test_udapi_reads_the_chains_of_real_corpora(real_data, directory):
    for document in mmax2.open_corpus(real_data / "mmax2" / directory):
        notes = []
        entities, _, _ = read_with_udapi(Writer(notes.append).write(document))
        assert not [note for note in notes if "left out" in note]
        assert [entity for entity in entities if len(entity) > 1] == get_chain_positions(chains(document))
