from io import BytesIO

import pytest

from corpus.errors import InputError
from corpus.translation.outputs import decode_lines
from corpus.translation.parallel import Translation
from corpus.translation.postedit.boundaries import read_boundaries
from corpus.translation.postedit.decoder import read_decoder_scores
from corpus.translation.postedit.draft import build_bitext, find_slots
from corpus.translation.postedit.rewriting import replace_lines
from corpus.translation.prediction.discomt import read_table
from corpus.translation.suite import read_suite

MIXED_ENCODINGS = "Il a été là.\nÇa dépend.\n".encode() + b"C\x92est vrai.\n"


def read_graph(content):
    text = build_bitext([["it", "works"]], Translation([["il", "marche"]], [[(0, 0), (1, 1)]]), [])
    return read_decoder_scores(BytesIO(content), "graph", text, find_slots(text))


@pytest.mark.parametrize(
    "read",
    [
        lambda content: decode_lines("file", content, "fr"),
        lambda content: decode_lines("file", content),
        lambda content: read_table(content, "file"),
        lambda content: read_suite(content, "file"),
        lambda content: read_boundaries(content, "file", 3),
    ],
)
def test_a_foreign_byte_in_utf8_is_refused_with_its_line(read):
    with pytest.raises(InputError, match="file, line 3: this is not UTF-8"):
        read(MIXED_ENCODINGS)


def test_a_lone_carriage_return_ends_no_line_and_survives_a_repair():
    content = b"Il pleut\rsouvent.\nIl est rouge.\nVoici.\n"
    lines = decode_lines("file", content).lines
    assert lines == ["Il pleut souvent.", "Il est rouge.", "Voici."]
    lines[1] = "Elle est rouge."
    assert replace_lines(content, "file", lines) == b"Il pleut\rsouvent.\nElle est rouge.\nVoici.\n"


@pytest.mark.parametrize(
    "ending",
    [
        "out={}",
        "out={}|PRO",
        'scores="core=(0,-1)" out="it|{}"',
        'scores="LM0= -1 -2" out="it|PRP|{}|PRO"',
        'out="it|, {} "',
        "scores=[ 0, -1 ] out=it|{}",
    ],
)
def test_plain_and_extended_search_graphs_give_the_same_scores(ending):
    lines = [
        f"0 hyp=1 stack=1 back=0 covered=0-0 {ending.format(word)}" for word in ("il", "elle", "elle", "elle")
    ]
    assert read_graph("\n".join(["0 hyp=0 stack=0", *lines]).encode()) == {(0, 0): {"il": 0.25, "elle": 0.75}}


@pytest.mark.parametrize(
    ("phrase", "cause"),
    [(b"\xe7a", "this is not UTF-8"), (b"x" * 100_000, "a line may have at most")],
    ids=["byte", "length"],
)
def test_a_bad_line_of_a_search_graph_is_named(phrase, cause):
    with pytest.raises(InputError, match=f"graph, line 2: {cause}"):
        read_graph(b"0 hyp=0 stack=0\n0 hyp=1 covered=0-0 out=" + phrase)
