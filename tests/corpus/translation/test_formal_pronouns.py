import pytest

from corpus.translation.apt import CASES, compute_apt
from corpus.translation.forms import get_readings
from corpus.translation.matching import build_wording, get_accepted_wordings, is_reference_match
from corpus.translation.parallel import Translation
from corpus.translation.selection import SelectionResult, classify_answer
from corpus.translation.suite import SuiteItem
from tests.support import mt_fixtures

YOU = SuiteItem(category="you-singular", pronoun=(0, 0))
IT = SuiteItem(category="it-event", pronoun=(0, 0))


@pytest.mark.parametrize(
    ("reference", "output", "expected"),
    [
        ("Können Sie:0 helfen ?", "Können sie:0 helfen ?", False),
        ("Heute sind sie:0 müde .", "Nun sind Sie:0 müde .", False),
        ("Ich danke Ihnen:0 .", "Wir danken ihnen:0 .", False),
        ("Das ist Ihr:0 Haus .", "Es ist ihr:0 Haus .", False),
        ("Können Sie:0 helfen ?", "Helfen Sie:0 ?", True),
        ("Heute sind sie:0 müde .", "Sie:0 sind müde .", True),
        ("Können Sie:0 helfen ?", "– Sie:0 helfen ?", True),
        ("Heute sind sie:0 müde .", "Ja . Sie:0 sind müde .", True),
        ("Heute sind sie:0 müde .", "Er rief , „ Sie:0 sind müde .", True),
        ("Heute sind sie:0 müde .", "Ich weiß , Sie:0 sind müde .", False),
        ("Heute sind sie:0 müde .", "HEUTE SIND SIE:0 MÜDE", True),
        ("Heute ist er:0 müde .", "Nun ist Er:0 müde .", True),
    ],
)
def test_german_formal_pronouns_match_by_case_except_at_a_sentence_start(reference, output, expected):
    translations = mt_fixtures.parse_translation([reference]), mt_fixtures.parse_translation([output])
    for first, second in (translations, translations[::-1]):
        assert is_reference_match(YOU, first, second, "de") == expected
        (finding,) = compute_apt([["they"]], first, second, language="de").findings
        assert CASES[finding.case] == ("same" if expected else "different")


@pytest.mark.parametrize(("pronoun", "expected"), [("Sie", True), ("sie", False)])
def test_an_unlinked_copy_of_the_reference_must_have_its_case(pronoun, expected):
    reference = Translation([["Können", "Sie", "helfen", "?"]], [[]])
    assert (
        is_reference_match(YOU, reference, Translation([["können", pronoun, "helfen?"]], [[]]), "de")
        == expected
    )


@pytest.mark.parametrize(
    ("item", "output", "expected"),
    [
        (YOU, "Sie:0 helfen", "Sie"),
        (YOU, "Helfen Sie:0", "Sie"),
        (YOU, "Helfen sie:0", ""),
        (YOU, "Ihr:0 helft", "ihr"),
        (IT, "Sie:0 hilft", "sie"),
        (IT, "Hilft Sie:0", "Sie"),
    ],
)
def test_an_accepted_wording_keeps_the_formal_case(item, output, expected):
    assert build_wording(item, mt_fixtures.parse_translation([output]), "de") == expected


def test_lower_case_wordings_of_earlier_files_are_read_by_their_source_pronoun():
    for category, expected in (("you-singular", "Sie"), ("it-event", "sie")):
        assert get_accepted_wordings(
            SuiteItem(category=category, pronoun=(0, 0), accepted=["sie"]), "de"
        ) == {expected}


def test_a_capital_after_a_colon_is_ambiguous():
    assert get_readings(["Er", "rief", ":", "Sie", "kommen"], 3, "de") == ("sie", "Sie")


def test_a_formal_pronoun_is_not_the_selected_third_person():
    results = [classify_answer(["plural-nominative"], [form], "de") for form in ("sie", "Sie")]
    assert results == [SelectionResult.MATCH, SelectionResult.MISMATCH]
