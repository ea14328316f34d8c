import pytest

from corpus.translation.selection import SelectionResult, classify_answer, count_correct_results, get_options


@pytest.mark.parametrize(
    ("language", "answer", "forms", "result"),
    [
        ("de", "feminine-accusative", "sie", SelectionResult.MATCH),
        ("de", "feminine-dative", "sie", SelectionResult.MISMATCH),
        ("de", "masculine-unknown", "ihm", SelectionResult.MATCH_WITHOUT_CASE),
        ("de", "masculine-unknown", "es", SelectionResult.MISMATCH),
        ("de", "neuter-nominative demonstrative-less", "dieses", SelectionResult.MATCH),
        ("de", "neuter-nominative", "ist", SelectionResult.NOT_TRANSLATED),
        ("de", "adverb", "darüber", SelectionResult.ADVERB_MATCH),
        ("de", "adverb", "es", SelectionResult.ADVERB_MISMATCH),
        ("fr", "la", "l'", SelectionResult.MATCH),
        ("fr", "il ce", "ce", SelectionResult.MATCH),
        ("fr", "il", "", SelectionResult.NOT_TRANSLATED),
        ("fr", "other", "celui-ci", SelectionResult.OTHER_MATCH),
        ("fr", "other", "il", SelectionResult.OTHER_MISMATCH),
        ("fr", "other elle", "il", SelectionResult.MISMATCH),
        ("fr", "bad", "il", SelectionResult.BAD),
        ("fr", "not-required", "il", SelectionResult.NOT_REQUIRED),
    ],
)
def test_results(language, answer, forms, result):
    assert classify_answer(answer.split(), forms.split(), language) == result


def test_accuracy_has_the_arithmetic_of_the_thesis():
    """Its post-editor: 114 of 210 with "other" (table 7.4), and 86 right without (7.10)."""
    results = (
        [SelectionResult.MATCH] * 86
        + [SelectionResult.OTHER_MATCH] * 28
        + [SelectionResult.MISMATCH] * 90
        + [SelectionResult.BAD] * 6
    )
    accuracies = (
        count_correct_results([*results, SelectionResult.DISCUSS], with_other=with_other)
        for with_other in (True, False)
    )
    assert [round(correct_count / total, 3) for correct_count, total in accuracies] == [0.543, 0.473]


@pytest.mark.parametrize("language", ["de", "fr"])
def test_each_option_has_its_own_key(language):
    assert len({option.key for option in get_options(language)}) == len(get_options(language))
