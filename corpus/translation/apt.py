"""APT, the accuracy of pronoun translation of Miculicich Werlen and Popescu-Belis (2017)."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec import Struct

from corpus.formats.tables import CellValue
from corpus.translation import forms
from corpus.translation.parallel import Sentences, Translation

CASES = (
    "same",
    "equivalent",
    "different",
    "missing in the output",
    "missing in the reference",
    "missing in both",
)
SAME, EQUIVALENT, DIFFERENT, NOT_IN_OUTPUT, NOT_IN_REFERENCE, IN_NEITHER = range(6)
DEFAULT_WEIGHTS = (1.0, 0.5, 0.0, 0.0, 0.0, 0.0)
PRONOUNS = ("it", "they")
# Placeholder for words outside the target pronouns. No normalized form is all capitals.
OTHER = "OTHER"


class PronounFinding(NamedTuple):
    line: int
    position: int
    reference: list[str]
    output: list[str]
    # An index into CASES.
    case: int


class AptResult(Struct, frozen=True):
    findings: list[PronounFinding]
    weights: tuple[float, ...]

    @property
    def counts(self) -> list[int]:
        cases = [finding.case for finding in self.findings]
        return [cases.count(case) for case in range(len(CASES))]

    @property
    def score(self) -> float | None:
        """None if the source has no pronoun."""
        return compute_weighted_score(self.counts, self.weights)


def compute_weighted_score(counts: Sequence[int], weights: Sequence[float] = DEFAULT_WEIGHTS) -> float | None:
    """Return the APT score from the number of pronouns in each case, or None if there are none."""
    points = sum(weight * count for weight, count in zip(weights, counts, strict=True))
    return points / sum(counts) if any(counts) else None


def compute_apt(
    source: Sentences,
    reference: Translation,
    output: Translation,
    *,
    pronouns: Collection[str] = PRONOUNS,
    language: str = "",
    target_pronouns: Collection[str] | None = None,
    other_equal: bool = False,
    weights: Sequence[float] = DEFAULT_WEIGHTS,
) -> AptResult:
    """Classify the translation of each source pronoun into one of `CASES`.

    `language` selects the default target pronouns, spelling variants and equivalent pairs. Letter case is
    ignored, except for German formal pronouns (see `forms.get_readings`). A translation outside the target
    pronouns is OTHER, and two OTHERs differ unless `other_equal`.
    """
    source_pronouns = {word.lower() for word in pronouns}
    target_words = forms.PRONOUNS.get(language, ()) if target_pronouns is None else target_pronouns
    target_forms = {forms.normalize_form(word, language) for word in target_words}
    equivalent_pairs = forms.EQUIVALENT_PRONOUNS.get(language, ())

    def get_compared_forms(translation: Translation, line: int, source_index: int) -> set[str]:
        readings = {
            form
            for index in translation.get_linked_indexes(line, source_index)
            for form in forms.get_readings(translation.sentences[line], index, language)
        }
        if not (readings and target_forms):
            return readings
        return {form for form in readings if form.lower() in target_forms} or {OTHER}

    def classify_pronoun(line: int, source_index: int) -> int:
        reference_forms, output_forms = (
            get_compared_forms(translation, line, source_index) for translation in (reference, output)
        )
        if not (reference_forms and output_forms):
            return NOT_IN_OUTPUT if reference_forms else NOT_IN_REFERENCE if output_forms else IN_NEITHER
        if reference_forms & output_forms and (other_equal or OTHER not in reference_forms):
            return SAME
        is_equivalent = any(
            (first in reference_forms and second in output_forms)
            or (second in reference_forms and first in output_forms)
            for first, second in equivalent_pairs
        )
        return EQUIVALENT if is_equivalent else DIFFERENT

    findings = []
    for line, words in enumerate(source):
        for index, word in enumerate(words):
            if word.lower() in source_pronouns:
                expected, actual = (
                    reference.get_linked_words(line, index),
                    output.get_linked_words(line, index),
                )
                findings.append(PronounFinding(line, index, expected, actual, classify_pronoun(line, index)))
    return AptResult(findings, tuple(weights))


def build_finding_rows(source: Sentences, result: AptResult) -> list[list[CellValue]]:
    """Return a header and a row for each pronoun. Lines count from 1, and positions from 0."""
    rows: list[list[CellValue]] = [["line", "position", "pronoun", "reference", "output", "case"]]
    for finding in result.findings:
        pronoun = source[finding.line][finding.position]
        reference, output = " ".join(finding.reference), " ".join(finding.output)
        rows.append([finding.line + 1, finding.position, pronoun, reference, output, CASES[finding.case]])
    return rows
