import pytest

from corpus.errors import InputError
from corpus.translation.apt import compute_apt
from corpus.translation.autoprf import AutoPrfCounts, compute_autoprf
from corpus.translation.files import parse_alignment, read_sentences, read_translation, read_word_list
from corpus.translation.parallel import Translation


def build_translation(*lines):
    """Every word of a line translates the first word of the source."""
    sentences = [line.split() for line in lines]
    return Translation(sentences, [[(0, index) for index in range(len(words))] for words in sentences])


def test_autoprf_gives_the_published_counts(real_data):
    directory, warnings = real_data / "translation/autoprf", []
    source = read_sentences(directory / "pronoun-test.tok.en")
    reference = read_translation(
        source, directory / "pronoun-test.tok.fr", directory / "pronoun-test.tok.en-fr.alig"
    )
    output = read_translation(
        source, directory / "mt-output.fr", directory / "mt-output.en-fr.alig", warnings.append
    )
    counts = compute_autoprf(source, reference, output)
    assert (counts.matches, counts.candidate_words, counts.reference_words) == (626, 1961, 1828)
    assert round(counts.f, 4) == 0.3304
    assert "mt-output.en-fr.alig, line 869" in warnings[0]


def test_apt_gives_the_published_cases(real_data):
    directory = real_data / "translation/apt"
    source = read_sentences(directory / "china.low.es")
    reference = read_translation(source, directory / "china.low.en.ref", directory / "china.ref.symal")
    output = read_translation(source, directory / "china.low.en", directory / "china.symal")
    pronouns = read_word_list(directory / "list_es")
    plain = compute_apt(source, reference, output, pronouns=pronouns)
    assert (plain.counts, plain.score) == ([38, 0, 42, 10, 2, 3], 0.4)
    published = [line.split("\t") for line in (directory / "output1.detail").read_text().splitlines()[1:]]
    assert [(finding.line, finding.position, finding.case + 1) for finding in plain.findings] == [
        (int(row[0]), int(row[1]), int(row[-1])) for row in published
    ]
    targets = read_word_list(directory / "list_en")
    listed = compute_apt(
        source, reference, output, pronouns=pronouns, target_pronouns=targets, other_equal=True
    )
    assert (listed.counts, round(listed.score, 4)) == ([60, 0, 20, 10, 2, 3], 0.6316)


def test_matches_are_clipped():
    counts = compute_autoprf(
        [["it"], ["IT"]], build_translation("il y", "x"), build_translation("il il il", "x")
    )
    assert counts == AutoPrfCounts(1, 1, 3, 2)
    assert (counts.precision, counts.recall, counts.f) == (1 / 3, 1 / 2, 0.4)


def test_scores_without_pronouns_are_undefined():
    assert compute_autoprf([["a"]], build_translation("b"), build_translation("b")).f is None
    assert compute_apt([["a"]], build_translation("b"), build_translation("b")).score is None


def test_apt_knows_french_spellings_and_pairs():
    reference = build_translation("C’", "-t-il", "cela", "ce", "elle", "chose", "il", "", "")
    output = build_translation("ce", "il", "ça", "il", "il", "chose", "", "il", "")
    result = compute_apt([["It"]] * 9, reference, output, language="fr")
    assert (result.counts, result.score) == ([3, 1, 2, 1, 1, 1], 3.5 / 9)


@pytest.mark.parametrize(("link", "lines"), [("0-1", 100), ("9-0", 100), ("1-0", 10)])
def test_only_rare_and_slight_overflow_of_the_source_is_accepted(link, lines):
    words, warnings = [["a"]] * lines, []
    with pytest.raises(InputError, match=f"links, line 3: the link {link} .* has 1 and 1 tokens"):
        parse_alignment(words, words, ["0-0", "0-0", link] + ["0-0"] * (lines - 3), "links", warnings.append)
    words = [["a"]] * 100
    assert parse_alignment(words, words, ["0-0 1-0"] + [""] * 99, "links", warnings.append)[0] == [(0, 0)]
    assert len(warnings) == 1
