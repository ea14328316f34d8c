"""AutoPRF and APT counts of one system on one text, in a form that can be summed over texts."""

from collections.abc import Sequence

from msgspec import Struct

from corpus.pipeline.languages import get_language_rules
from corpus.translation import apt, autoprf
from corpus.translation.forms import get_readings, normalize_form
from corpus.translation.parallel import Sentences, SystemOutput, Translation
from corpus.translation.rebase import rebase_output


class SystemScore(Struct, frozen=True):
    counts: autoprf.AutoPrfCounts
    # The number of pronouns in each of APT's cases.
    cases: list[int]
    # Pronouns in sentences that the reference does not translate. They are in no other count.
    unreferenced_count: int


def score_output(
    output: SystemOutput,
    source: Sentences,
    reference: Translation,
    *,
    source_language: str,
    target_language: str,
) -> SystemScore | None:
    """Score `output` against `reference`, which translates `source`.

    Return None if `source` has pronouns that were not in the source that the system translated.
    """
    rebased_output, pronouns = rebase_output(output, source), _get_scored_pronouns(source_language)
    if rebased_output is None or any(
        source[line][index] in pronouns for line, index in rebased_output.changed
    ):
        return None
    # Every other token is blanked, so that both metrics have the same denominator.
    counted = [_keep_pronouns(sentence, pronouns, source_language) for sentence in source]
    unreferenced_count = 0
    for line, reference_sentence in enumerate(reference.sentences):
        if not reference_sentence:
            unreferenced_count += sum(map(bool, counted[line]))
            counted[line] = []
    translation = rebased_output.translation
    return SystemScore(
        counts=autoprf.compute_autoprf(counted, reference, translation, pronouns),
        cases=apt.compute_apt(
            counted, reference, translation, pronouns=pronouns, language=target_language
        ).counts,
        unreferenced_count=unreferenced_count,
    )


def sum_scores(scores: Sequence[SystemScore]) -> SystemScore:
    return SystemScore(
        counts=autoprf.sum_counts(score.counts for score in scores),
        cases=[sum(column) for column in zip(*(score.cases for score in scores), strict=True)],
        unreferenced_count=sum(score.unreferenced_count for score in scores),
    )


def _keep_pronouns(sentence: list[str], pronouns: frozenset[str], language: str) -> list[str]:
    """Return `sentence` with "" for each token that is not one of `pronouns`, or is a formal "Sie"."""
    return [
        token
        if token in pronouns and normalize_form(token, language) in get_readings(sentence, index, language)
        else ""
        for index, token in enumerate(sentence)
    ]


def _get_scored_pronouns(language: str) -> frozenset[str]:
    """Return the papers' pronouns for English, and otherwise the third-person subject pronouns."""
    module = get_language_rules(language)
    if language == "en" or module is None:
        return frozenset(autoprf.PRONOUNS if module else ())
    return frozenset(
        spelling
        for form, pronoun in module.pronouns.items()
        if (pronoun.kind, pronoun.person) == ("personal", 3) and pronoun.case in (None, "nominative")
        for spelling in (form, form.capitalize())
    )
