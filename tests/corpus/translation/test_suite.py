from collections import Counter

import pytest
from msgspec.structs import replace

from corpus.antecedents import Antecedent
from corpus.errors import InputError
from corpus.translation.categories import QUOTAS, CategoryExclusion, classify_pronoun
from corpus.translation.display import build_highlighted_display, build_masked_display
from corpus.translation.heads import find_heads
from corpus.translation.matching import is_reference_match
from corpus.translation.sampling import SampleCandidate, draw_sample, find_candidates
from corpus.translation.suite import SuiteFile, SuiteItem, read_suite, write_suite
from tests.support import mt_fixtures
from tests.support.builders import build_document, build_noun_phrase, build_tokens

REFERENCE = mt_fixtures.parse_translation(mt_fixtures.REFERENCE)
TEXT, _ = find_candidates(mt_fixtures.build_english_document(), REFERENCE)
SUITE = SuiteFile(name="Suite", language="fr", seed=1, quotas=QUOTAS, texts=[TEXT])


def test_the_quotas_are_those_of_the_thesis():
    assert list(QUOTAS.values()) == [25, 15, 25, 5, 25, 25, 15, 10, 30, 30, 20, 15, 10]


@pytest.mark.parametrize(
    ("form", "function", "values", "heads", "category"),
    [
        ("it", "anaphoric", ["non-subject"], ["car"], "it-intra-non-subject"),
        ("it", "anaphoric", ["it (subject)"], ["car"], "it-intra-subject"),
        ("it", "anaphoric", ["subject"], ["company"], "group"),
        ("they", "anaphoric", ["singular"], ["team"], "group"),
        ("they", "anaphoric", ["singular"], ["visitor"], "they-singular"),
        ("they", "anaphoric", ["they (sg.)"], ["visitor"], "they-singular"),
        ("they", "anaphoric", ["plural"], ["team", "coach"], "they-intra"),
        ("it", "anaphoric", ["event"], [], "it-event"),
        ("you", "generic", [], [], "you-generic"),
        ("you", "addressee reference", ["deictic you", "you (pl.)"], [], "you-plural"),
        ("you", "addressee reference", ["deictic you"], [], None),
        ("it", "anaphoric", ["subject"], [], None),
        ("it", "anaphoric", [], ["car"], None),
        ("it", "cataphoric", ["subject"], ["car"], None),
    ],
)
def test_categories(form, function, values, heads, category):
    result = classify_pronoun(form, function, dict(enumerate(values)), heads, is_intra=True)
    assert (None if isinstance(result, CategoryExclusion) else result) == category


def test_suggestions_are_not_labels():
    document = mt_fixtures.build_english_document()
    for index, name in ((1, "antecedent"), (2, "type")):
        document.markables[index] = replace(document.markables[index], origins={name: "automatic"})
    text, left_out = find_candidates(document, REFERENCE)
    assert [item.category for item in text.items] == ["you-generic", "they-intra"]
    assert left_out == {"no noun phrase as antecedent": 1, "no confirmed function": 1}


@pytest.mark.model
def test_the_parser_finds_each_head_of_a_coordination():
    tokens = build_tokens(
        "Hello .", "The old doors of the town hall creak .", "We saw a red car and two bikes ."
    )
    phrases = [build_noun_phrase(1, (2, 9)), build_noun_phrase(2, (13, 19))]
    heads = find_heads(build_document(tokens), [Antecedent(phrase, phrase.span) for phrase in phrases])
    assert [[tokens.words[index] for index in heads[phrase.span]] for phrase in phrases] == [
        ["doors"],
        ["car", "bikes"],
    ]


def test_a_sample_is_balanced_and_seeded():
    forms = ["ils"] * 40 + ["elles"] * 6 + [""] * 10
    pool = [SampleCandidate("t", (index, 0), "they-intra", form) for index, form in enumerate(forms)]

    def sample(size, seed=1, pool=pool):
        return {pool[index].pronoun[0] for index in draw_sample(pool, {"they-intra": size}, seed)}

    assert Counter(forms[index] for index in sample(10)) == {"ils": 5, "elles": 5}
    assert Counter(forms[index] for index in sample(48)) == {"ils": 40, "elles": 6, "": 2}
    assert sample(10) == sample(10, pool=pool[::-1]) != sample(10, seed=2)


@pytest.mark.parametrize(
    ("head", "pronoun", "expected"),
    [
        ("le:3 Vélo:3", "est:0 -il:0", True),
        ("ve\u0301lo:3", "Il:0", True),
        ("une:3 bicyclette:3", "Elle:0", False),
        ("un:3 cycle:3", "Il:0", False),
        ("un vélo:3", "C':0 est:0", False),
        ("un vélo", "Il:0", False),
        ("J’ ai un vélo .", "Il est rouge", True),
        ("un vélo:3", "Il", False),
    ],
)
def test_the_pronoun_and_the_head_must_both_match(head, pronoun, expected):
    reference = mt_fixtures.parse_translation(mt_fixtures.replace_reference_lines(line1="Il:0 est:0 rouge"))
    output = mt_fixtures.parse_translation(mt_fixtures.replace_reference_lines(line0=head, line1=pronoun))
    assert is_reference_match(TEXT.items[0], reference, output, "fr") == expected


def test_a_gap_has_five_sentences_of_history_and_a_far_head_is_still_shown():
    text = replace(TEXT, source=[["it"]] * 9, glued=[])
    item = SuiteItem(category="group", pronoun=(8, 0), heads=[(1, 0)])
    output = mt_fixtures.parse_translation(["x:0"] * 8 + ["C':0 est:0"])
    display = build_masked_display(text, item, output, "fr")
    assert [row.line for row in display.rows] == [3, 4, 5, 6, 7, 8]
    assert display.rows[-1].target == [("", "gap"), (" est", "")]
    assert [row.line for row in build_highlighted_display(text, item, output).rows if row.is_highlighted] == [
        1,
        8,
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_round_trips(encoding):
    assert read_suite(write_suite(SUITE).decode().encode(encoding), "s") == SUITE


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"pronoun":[1,0]', '"pronoun":[1,-1]', "item 1 names a word that is not there"),
        ('"pronoun":[1,0]', '"pronoun":[1,1]', "item 1 is 'is'"),
        ('"pronoun":[1,0]', '"pronoun":[2,0]', "listed twice"),
        ('"category":"you-generic"', '"category":"thou"', "'thou' is not a category"),
        ("[[3,2],[3,3]]", "[[3,9]]", "a link lies outside sentence 1"),
        ('"seed":1', '"seed":-1', "damaged"),
        ('"texts"', "texts", "damaged"),
    ],
)
def test_a_damaged_file_is_refused(old, new, message):
    with pytest.raises(InputError, match=f"s.json: .*{message}"):
        read_suite(write_suite(SUITE).replace(old.encode(), new.encode()), "s.json")
