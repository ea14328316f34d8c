import codecs
import unicodedata

import pytest

from corpus.errors import InputError
from corpus.translation.outputs import FileLines, tokenize_translation
from corpus.translation.parallel import Translation
from corpus.translation.postedit.boundaries import read_boundaries
from corpus.translation.postedit.draft import PronounChange, split_token
from corpus.translation.postedit.rewriting import apply_changes, replace_lines


@pytest.mark.parametrize(
    ("line", "index", "pronoun", "expected"),
    [
        ("Il dort.", 0, "elle", "Elle dort."),
        ("ILS DORMENT", 0, "elles", "ELLES DORMENT"),
        ("S'il dort, tant mieux.", 1, "elle", "Si elle dort, tant mieux."),
        ("même si elles l’ont vu", 2, "ils", "même s’ils l’ont vu"),
        ("même s' il dort", 2, "elle", "même si elle dort"),
        ("S'IL DORT", 1, "elle", "SI ELLE DORT"),
        ("Je sais qu'il est tard.", 3, "ce", "Je sais que c'est tard."),
        ("Je sais que c'est tard.", 3, "il", "Je sais qu'il est tard."),
        ("parce que c' est vrai", 2, "elle", "parce qu' elle est vrai"),
        ("lorsqu&apos; il sera là , l&apos; ami", 1, "ce", "lorsque ce sera là , l&apos; ami"),
        ("&quot; Il est beau , l&apos; ami", 1, "ce", "&quot; C&apos; est beau , l&apos; ami"),
        ("C'est un jeu.", 0, "il", "Il est un jeu."),
        ("C'EST UN JEU", 0, "il", "IL EST UN JEU"),
        ("Il a été long.", 0, "ce", "Ç'a été long."),
        ("A-t-il dormi ?", 1, "elle", "A-t-elle dormi ?"),
        ("Dorment-ils ?", 1, "elles", "Dorment-elles ?"),
        ("Sera-ce long ?", 1, "il", "Sera-t-il long ?"),
        ("Sera-t-il long ?", 1, "ce", "Sera-ce long ?"),
        ("Est-ce vrai ?", 1, "elle", "Est-elle vrai ?"),
        ("Je le hais.", 1, "la", "Je la hais."),
        ("Je lui aide.", 1, "la", "Je l'aide."),
        ("Prends-le ici.", 1, "la", "Prends-la ici."),
        ("  Hier,\u00a0il   dormait. \t", 2, "elle", "  Hier,\u00a0elle   dormait. \t"),
        (
            unicodedata.normalize("NFD", "L'été, ça dort."),
            3,
            "il",
            unicodedata.normalize("NFD", "L'été, il dort."),
        ),
    ],
)
@pytest.mark.parametrize("by_spaces", [False, True])
def test_a_new_pronoun_is_spelled_for_its_context(line, index, pronoun, expected, by_spaces):
    translation = tokenize_translation(FileLines("", [line]), 1, "fr")
    if by_spaces:
        translation = Translation([unicodedata.normalize("NFC", line).split()], [[]])
    result = apply_changes([line], translation, [PronounChange(0, 0, index, pronoun, "")])
    assert result.lines == [expected]
    ((_, old, new, start),) = result.applied_changes
    assert line[:start] + new + line[start + len(old) :] == expected
    assert len(result.translation.sentences[0]) == len(translation.sentences[0])


def test_an_insertion_shifts_the_links():
    line = "Je vois et j' achète"
    translation = Translation([line.split()], [[(0, 0), (1, 1), (2, 1), (3, 2), (4, 3), (5, 4), (6, 4)]])
    result = apply_changes(
        [line], translation, [PronounChange(0, 2, 1, "la", "", True), PronounChange(0, 6, 4, "le", "", True)]
    )
    assert result.translation.sentences == [["Je", "la", "vois", "et", "je", "l'", "achète"]]
    assert result.translation.links == [[(0, 0), (1, 2), (2, 1), (3, 3), (4, 4), (5, 6), (6, 5)]]


def test_a_word_with_hidden_characters_is_left_alone():
    result = apply_changes(
        ["I\x01l dort"], Translation([["Il", "dort"]], [[]]), [PronounChange(0, 0, 0, "elle", "")]
    )
    assert (result.lines, result.applied_changes) == (["I\x01l dort"], [])


def test_only_tokens_with_a_pronoun_or_punctuation_are_split():
    tokens = ["a-t-il", "-t-il", "maison,", "porte-clés", "M."]
    assert [len(split_token(token)) for token in tokens] == [2, 1, 2, 1, 1]


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "cp1252"),
    ],
)
@pytest.mark.parametrize("end", ["", "\n", "\r\n\r\n"])
def test_every_other_byte_of_a_file_stays(mark, encoding, end):
    first = "La fenêtre a été fermée très tôt à cause de l'été.  "
    before, after = (mark + f"{first}\r\n\n{word} brûle.{end}".encode(encoding) for word in ("Il", "Elle"))
    assert replace_lines(before, "out.fr", [first, "", "Elle brûle."]) == after


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"1\n5\n", "line 1: lines count from 0"),
        (b"0\n5\n5\n", "line 3: each document must start after"),
        (b"0\n\n11\n", "line 3: no document can start at 11"),
        (b"0\nfive\n", "line 2: 'five' is not"),
    ],
)
def test_wrong_boundaries_are_named(content, cause):
    with pytest.raises(InputError, match=cause):
        read_boundaries(content, "starts", 10)
