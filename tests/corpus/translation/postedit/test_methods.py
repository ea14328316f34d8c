from io import BytesIO

import pytest

from corpus.errors import InputError
from corpus.translation.postedit.decoder import read_decoder_scores
from corpus.translation.postedit.draft import build_bitext, find_slots
from corpus.translation.postedit.repair import propose_repairs
from corpus.translation.postedit.rewriting import apply_changes
from corpus.translation.prediction import discomt
from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_tokens
from tests.support.french_fixtures import HOUSE, build_fake_reader, build_prediction_file, parse_parallel_rows

pytestmark = pytest.mark.model

# The worked example of Luong et al. (2015), section 3.2.4.
COURT = [
    (
        "the supreme court has fallen way down from what it used to be .",
        "la cour suprême a chuté de manière ce qu' il était .",
        "0-0 1-2 2-1 3-3 4-4 5-6 7-5 8-7 8-8 9-9 10-10 12-10 13-11",
    )
]


def repair_last_line(rows, method, **options):
    source, translation = parse_parallel_rows(rows)
    changes = propose_repairs(source, translation, method=method, **options).changes
    return apply_changes([row[1] for row in rows], translation, changes).lines[-1]


def build_annotated_documents(rows, *markables):
    return [build_document(build_tokens(*(row[0] for row in rows)), markables)]


def build_linked_pronoun(number, token_index, *antecedents):
    targets = ";".join(f"markable_{antecedent}" for antecedent in antecedents)
    return build_pronoun(number, token_index, type="anaphoric", antecedent=targets)


def build_search_graph(position, **counts):
    lines = ["0 hyp=0 stack=0 forward=1 fscore=-9", "0 hyp=1 stack=1 back=0 score=-1 covered=0-0 out=elle"]
    for word, count in counts.items():
        lines += [f"0 hyp=2 stack=2 back=1 score=-2 covered={position}-{position} out={word} "] * count
    return "graph", BytesIO("\n".join(lines).encode())


@pytest.mark.parametrize("method", ["guillou", "luong"])
def test_the_rules_follow_the_ranked_antecedent_within_its_document(method):
    assert repair_last_line(HOUSE, method) == "Elle a un toit rouge ."
    assert repair_last_line(HOUSE, method, document_starts=[0, 1]) == HOUSE[1][1]


def test_an_annotation_overrules_the_ranker_however_it_is_tokenized():
    rows = [("The house stands on a wall .", "La maison se trouve sur un mur .", HOUSE[0][2]), HOUSE[1]]
    assert repair_last_line(rows, "guillou") == "Elle a un toit rouge ."
    tokens = build_tokens("The ho use stands on a wall", "It has a red roof")
    annotated = [build_document(tokens, [build_noun_phrase(1, (5, 7)), build_linked_pronoun(2, 7, 1)])]
    assert repair_last_line([HOUSE[0], *rows], "guillou", annotated=annotated) == "Il a un toit rouge ."


@pytest.mark.parametrize(("second", "expected"), [("la table", "Elles"), ("le lit", "Ils")])
@pytest.mark.parametrize("is_split", [False, True])
def test_guillou_on_coordinations(second, expected, is_split):
    rows = [
        ("The chair and the table fell .", f"La chaise et {second} sont tombées .", "1-1 4-4"),
        ("They broke .", "Elle cassent .", "0-0 1-1"),
    ]
    markables = [build_noun_phrase(1, (0, 5)), build_linked_pronoun(3, 7, 1)]
    if is_split:
        markables = [
            build_noun_phrase(1, (0, 2)),
            build_noun_phrase(2, (3, 5)),
            build_linked_pronoun(3, 7, 1, 2),
        ]
    assert (
        repair_last_line(rows, "guillou", annotated=build_annotated_documents(rows, *markables))
        == f"{expected} cassent ."
    )


def test_guillou_takes_the_rightmost_noun_and_its_number():
    rows = [
        ("The vacation ended .", "Le temps des vacances est fini .", "1-1 1-3"),
        ("It passed .", "Il passe .", "0-0"),
    ]
    assert repair_last_line(rows, "guillou") == "Elles passe ."


def test_guillou_falls_back_along_the_chain_and_then_to_the_default():
    rows = [HOUSE[0], ("The house is old .", "Quel âge !", ""), ("It leans .", "Ça penche .", "0-0")]
    phrases = [
        build_noun_phrase(1, (0, 2), coref_class="set_1"),
        build_noun_phrase(2, (7, 9), coref_class="set_1"),
    ]
    assert (
        repair_last_line(
            rows,
            "guillou",
            annotated=build_annotated_documents(rows, *phrases, build_linked_pronoun(3, 12, 2)),
        )
        == "Elle penche ."
    )
    assert repair_last_line(rows, "guillou") == "Elle penche ."
    assert repair_last_line(rows[1:], "guillou") == "Il penche ."
    assert repair_last_line([rows[1], ("It leans .", "Elle penche .", "0-0")], "guillou") == "Elle penche ."
    assert repair_last_line(rows[2:], "guillou") == "Ça penche ."


@pytest.mark.parametrize(
    ("french", "expected"),
    [
        ("Elle est temps", "C' est temps"),
        ("Il est temps", "Il est temps"),
        ("Voici le temps", "Voici le temps"),
    ],
)
def test_guillou_on_a_pleonastic_pronoun(french, expected):
    assert repair_last_line([HOUSE[0], ("It is time to go", french, "0-0")], "guillou") == expected


def test_guillou_leaves_objects_alone():
    assert repair_last_line([HOUSE[0], ("I see it .", "Je le vois .", "2-1")], "guillou") == "Je le vois ."


def test_luongs_worked_example():
    source, translation = parse_parallel_rows(COURT)
    (change,) = propose_repairs(
        source, translation, method="luong", decoder=build_search_graph(9, il=35, elle=29, ce=36)
    ).changes
    # The paper misprints the second mean as 0.395.
    assert change.reason.endswith("il 0.375, elle 0.445")
    expected = "la cour suprême a chuté de manière ce qu' elle était ."
    assert apply_changes([COURT[0][1]], translation, [change]).lines == [expected]


def test_a_confident_decoder_outweighs_luongs_antecedent():
    assert repair_last_line(COURT, "luong", decoder=build_search_graph(9, il=61, elle=39)) == COURT[0][1]


@pytest.mark.parametrize(
    ("source", "french", "links", "expected"),
    [
        ("I see it .", "Je le vois .", "2-1", "Je la vois ."),
        ("I talk to it .", "Je le parle .", "3-1", "Je lui parle ."),
        ("I think of it .", "J' y pense .", "3-1", "J' y pense ."),
        ("It leans .", "Cela penche .", "0-0", "Cela penche ."),
        ("It leans .", "Penche .", "0-0", "Elle penche ."),
        ("I see it and I buy it", "Je vois et j' achète", "1-1 2-1 5-4 6-4", "Je la vois et je l' achète"),
    ],
)
def test_luongs_objects_exceptions_and_insertions(source, french, links, expected):
    first = ("The house stands .", "La maison tient .", "1-1")
    assert repair_last_line([first, (source, french, links)], "luong") == expected


@pytest.mark.parametrize("links", ["", " ||| 0-0 1-1"])
def test_decoder_scores_from_an_n_best_list(links):
    text = build_bitext(*parse_parallel_rows(HOUSE))
    entries = [
        f"1 ||| {word} a un toit rouge . ||| lm= -3 ||| -4{links}" for word in ("Il", "Elle", "Il", "Ça")
    ]
    scores = read_decoder_scores(BytesIO("\n".join(entries).encode()), "list", text, find_slots(text))
    assert scores == {(1, 0): {"il": 0.5, "elle": 0.25, "ça": 0.25}}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"Il a un toit", "line 1: this is no line"),
        (b"2 ||| Il", "sentence 2"),
        (b"", "empty"),
        (b"0 ||| Il", "no French pronoun"),
    ],
)
def test_a_wrong_decoder_file_is_named(content, cause):
    with pytest.raises(InputError, match=cause):
        repair_last_line(HOUSE, "luong", decoder=("list", BytesIO(content)))


@pytest.mark.parametrize(("elle", "expected"), [(0.2, "Il"), (0.7, "Il"), (0.98, "Elle")])
def test_the_default_changes_only_when_confident(elle, expected):
    assert (
        repair_last_line(HOUSE, "default", read=build_fake_reader(elle=elle, il=1 - elle)).split()[0]
        == expected
    )


def test_an_annotated_antecedent_counts_for_more_than_a_ranked_one():
    annotated = build_annotated_documents(HOUSE, build_noun_phrase(1, (0, 2)), build_linked_pronoun(2, 7, 1))
    assert repair_last_line(
        HOUSE, "default", read=build_fake_reader(elle=0.7, il=0.3), annotated=annotated
    ).startswith("Elle")


def test_the_default_uses_a_trained_predictor():
    examples = discomt.parse_examples(
        discomt.read_table(build_prediction_file().replace("ils\t", "elles\t").encode(), "")
    )
    rows = [("They sleep here .", "Ils dorment ici .", "0-0 1-1 2-2 3-3")]
    read = build_fake_reader(ils=0.5, elles=0.5)
    assert repair_last_line(rows, "default", read=read) == "Ils dorment ici ."
    assert repair_last_line(rows, "default", read=read, examples=examples) == "Elles dorment ici ."


@pytest.mark.parametrize(
    ("source", "french", "probabilities", "expected"),
    [
        ("It costs little .", "Elle coûte peu .", {"cela": 0.6, "ça": 0.3}, "Cela coûte peu ."),
        ("It will be easy .", "Elle sera facile .", {"cela": 0.9}, "Ce sera facile ."),
        ("It is easy .", "Elle est facile .", {"ce": 0.9}, "C' est facile ."),
        ("It is a game .", "Il est un jeu .", {"il": 0.9}, "C' est un jeu ."),
        ("It is a bit late .", "Il est un peu tard .", {"il": 0.9}, "Il est un peu tard ."),
        ("They sleep .", "Il dorment .", {"ils": 0.9}, "Ils dorment ."),
        ("It sleeps .", "Ça dort .", {"il": 0.9}, "Ça dort ."),
        ("It costs little .", "Elle coûte peu .", {"cela": 0.8, "elle": 0.1}, "Elle coûte peu ."),
    ],
)
def test_the_default_on_other_kinds_of_pronoun(source, french, probabilities, expected):
    assert (
        repair_last_line([(source, french, "0-0")], "default", read=build_fake_reader(**probabilities))
        == expected
    )
