"""A small annotated text with a French reference and systems' outputs, for MT evaluation."""

import re

from msgspec.structs import replace

from corpus.translation.outputs import FileLines
from corpus.translation.parallel import Translation
from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_tokens

SOURCE = ["I have a bicycle .", "It is red .", "It rains .", "You know that .", "Cars rust when they stand ."]
# "word:3" translates word 3 of its source sentence.
REFERENCE = [
    "J' ai un:3 vélo:3 .",
    "Il:0 est rouge .",
    "Il:0 pleut .",
    "On:0 le sait .",
    "Les voitures:0 rouillent quand elles:3 restent .",
]
GERMAN = [
    "Ich habe ein Rad:3 .",
    "Es:0 ist rot .",
    "Es:0 regnet .",
    "Man:0 weiß das .",
    "Autos:0 rosten , wenn sie:3 stehen .",
]


def replace_reference_lines(**lines):
    """Return the reference with some lines replaced, each named like `line0`."""
    return [lines.get(f"line{index}", line) for index, line in enumerate(REFERENCE)]


# Right, with another word for the antecedent.
OTHER_WORDS = replace_reference_lines(line0="J' ai une:3 bicyclette:3 .", line1="Elle:0 est rouge .")
# The same, and two wrong pronouns.
CARELESS = [
    *OTHER_WORDS[:2],
    "Elle:0 pleut .",
    REFERENCE[3],
    "Les voitures:0 rouillent quand ils:3 restent .",
]


def build_english_document():
    subject = {"type": "anaphoric", "position": "subject"}
    markables = [
        replace(build_noun_phrase(1, (2, 4)), head=3),
        build_pronoun(2, 5, **subject, agreement="singular", antecedent="markable_1"),
        build_pronoun(3, 9, type="pleonastic"),
        build_pronoun(4, 12, type="addressee reference", audience="generic you"),
        build_noun_phrase(5, (16, 17)),
        build_pronoun(6, 19, **subject, agreement="plural", antecedent="markable_5"),
    ]
    return build_document(build_tokens(*SOURCE), markables, name="bicycle")


def parse_translation(marked):
    words = [[word.partition(":") for word in line.split()] for line in marked]
    links = [
        sorted((int(source_index), index) for index, (_, _, source_index) in enumerate(line) if source_index)
        for line in words
    ]
    return Translation([[word for word, _, _ in line] for line in words], links)


def build_output_files(marked):
    """The text and the Moses links."""
    links = [
        " ".join(f"{source_index}-{target_index}" for source_index, target_index in line)
        for line in parse_translation(marked).links
    ]
    return FileLines("out.txt", [re.sub(r":\d+", "", line) for line in marked]), FileLines("out.align", links)
