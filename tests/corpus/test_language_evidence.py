import pytest

from corpus.languages import find_contradicting_language, identify_language

ENGLISH = "The old bridge was closed in May, because the city said that it was too weak."


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("mt", ENGLISH, "en"),
        ("mt", "She smiled .", "en"),
        ("to", ENGLISH, "en"),
        ("de", ENGLISH, "en"),
        ("en", ENGLISH, None),
        ("de", "Yes.", None),
        ("de", "123", None),
        ("mt", "Il-pont il-qadim ingħalaq f'Mejju għax kien dgħajjef wisq.", None),
        ("nb", "Den gamle broen ble stengt i mai fordi den var for svak.", None),
    ],
)
def test_only_clear_evidence_contradicts_a_language(code, text, expected):
    assert find_contradicting_language(code, text) == expected


def test_a_few_words_are_identified_as_a_common_language():
    assert identify_language("Eins. Ja. Nein.") == "de"
