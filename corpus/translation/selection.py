"""The pronoun selection task (Guillou 2016, 6.3): its options, and how an answer scores a system."""

import re
from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import NamedTuple

from corpus.errors import InputError
from corpus.translation.forms import PRONOUNS


class AnswerOption(NamedTuple):
    name: str
    label: str
    key: str
    # The system's forms that it accepts.
    forms: tuple[str, ...] = ()


OTHER = AnswerOption("other", "Other", "o")
# Each of these excludes every other option.
BAD = AnswerOption("bad", "Bad translation", "b")
NOT_REQUIRED = AnswerOption("not-required", "Not required", "n")
DISCUSS = AnswerOption("discuss", "Discuss", "m")
VERDICTS = (BAD, NOT_REQUIRED, DISCUSS)

FRENCH = (
    AnswerOption("il", "il", "1", ("il",)),
    AnswerOption("elle", "elle", "2", ("elle",)),
    AnswerOption("ils", "ils", "3", ("ils",)),
    AnswerOption("elles", "elles", "4", ("elles",)),
    AnswerOption("ce", "ce, c’", "5", ("ce",)),
    AnswerOption("ça", "ça, cela", "6", ("ça",)),
    AnswerOption("on", "on", "7", ("on",)),
    AnswerOption("le", "le, l’", "q", ("le", "l'")),
    AnswerOption("la", "la, l’", "w", ("la", "l'")),
    AnswerOption("les", "les", "e", ("les",)),
    AnswerOption("lui", "lui", "r", ("lui",)),
    AnswerOption("en", "en", "t", ("en",)),
    AnswerOption("y", "y", "y", ("y",)),
)

GENDERS = ("masculine", "feminine", "neuter", "plural")
UNKNOWN_CASE = "unknown"
_GERMAN_CASES = {
    "nominative": ("er", "sie", "es", "sie"),
    "accusative": ("ihn", "sie", "es", "sie"),
    "dative": ("ihm", "ihr", "ihm", "ihnen"),
}
# A row for each case. Its keys lie on the keyboard as the grid does on the page.
GERMAN_GRID = {
    UNKNOWN_CASE: [
        AnswerOption(
            f"{gender}-{UNKNOWN_CASE}", "any", key, tuple(row[index] for row in _GERMAN_CASES.values())
        )
        for index, (gender, key) in enumerate(zip(GENDERS, "1234", strict=True))
    ]
} | {
    case: [
        AnswerOption(f"{gender}-{case}", form, key, (form,))
        for gender, form, key in zip(GENDERS, row, keys, strict=True)
    ]
    for (case, row), keys in zip(_GERMAN_CASES.items(), ("qwer", "asdf", "zxcv"), strict=True)
}
_DEMONSTRATIVES = (
    *("das", "der", "die", "den", "dem", "denen", "dies"),
    *(stem + ending for stem in ("dies", "jen") for ending in ("e", "er", "es", "en", "em")),
)
ADVERB = AnswerOption("adverb", "Pronominal adverb", "p")
GERMAN = (
    AnswerOption("demonstrative-less", "Demonstrative, less likely than the pronoun", "k", _DEMONSTRATIVES),
    AnswerOption("demonstrative-more", "Demonstrative, more likely", "l", _DEMONSTRATIVES),
    ADVERB,
)
_ADVERB_FORM = re.compile(
    "(?:dar?|wor?|hier|dr)(?:an|auf|aus|bei|durch|für|gegen|hinter|in|mit|nach|neben|über|um|unter|von|vor|zu"
    "|zwischen)"
)
_FORMS = {"fr": FRENCH, "de": (*(option for row in GERMAN_GRID.values() for option in row), *GERMAN)}


class SelectionResult(StrEnum):
    """The rows of the thesis's table 6.3."""

    MATCH = "Pronoun match"
    MATCH_WITHOUT_CASE = "Pronoun match, number and gender only"
    MISMATCH = "Pronoun mismatch"
    NOT_TRANSLATED = "Pronoun not translated"
    ADVERB_MATCH = "Pronominal adverb match"
    ADVERB_MISMATCH = "Pronominal adverb mismatch"
    OTHER_MATCH = "Other, and the system has no listed form"
    OTHER_MISMATCH = "Other, but the system has a listed form"
    BAD = "Bad translation"
    NOT_REQUIRED = "Pronoun not required"
    DISCUSS = "To discuss"


_CORRECT_RESULTS = (SelectionResult.MATCH, SelectionResult.MATCH_WITHOUT_CASE, SelectionResult.ADVERB_MATCH)


def has_selection_task(language: str) -> bool:
    return language in _FORMS


def get_options(language: str) -> tuple[AnswerOption, ...]:
    return (*_FORMS[language], OTHER, *VERDICTS)


def is_maskable(form: str, language: str) -> bool:
    return form.lower() in PRONOUNS[language] or _is_adverb(form, language)


def validate_answer(names: Iterable[str], language: str) -> list[str]:
    """Return the sorted option `names`, or raise `InputError` if they are not a valid answer."""
    chosen = sorted(set(names))
    if not chosen or not {option.name for option in get_options(language)}.issuperset(chosen):
        raise InputError("choose at least one of the options")
    if len(chosen) > 1 and (
        exclusive_labels := [option.label for option in VERDICTS if option.name in chosen]
    ):
        raise InputError(f"“{exclusive_labels[0]}” cannot go with another choice")
    return chosen


def classify_answer(answer: Collection[str], forms: Collection[str], language: str) -> SelectionResult:
    """Classify a judge's `answer` against the `forms` with which a system translated the pronoun."""
    for option, result in zip(
        VERDICTS, (SelectionResult.BAD, SelectionResult.NOT_REQUIRED, SelectionResult.DISCUSS), strict=True
    ):
        if option.name in answer:
            return result
    matching_options = [option for option in _FORMS[language] if any(form in option.forms for form in forms)]
    if chosen_names := [option.name for option in matching_options if option.name in answer]:
        has_case = any(not name.endswith(UNKNOWN_CASE) for name in chosen_names)
        return SelectionResult.MATCH if has_case else SelectionResult.MATCH_WITHOUT_CASE
    has_adverb = any(_is_adverb(form, language) for form in forms)
    if ADVERB.name in answer and has_adverb:
        return SelectionResult.ADVERB_MATCH
    if OTHER.name in answer and not matching_options and not has_adverb:
        return SelectionResult.OTHER_MATCH
    if set(answer) == {OTHER.name}:
        return SelectionResult.OTHER_MISMATCH
    if set(answer) <= {ADVERB.name, OTHER.name}:
        return SelectionResult.ADVERB_MISMATCH
    return (
        SelectionResult.MISMATCH
        if any(is_maskable(form, language) for form in forms)
        else SelectionResult.NOT_TRANSLATED
    )


def count_correct_results(results: Iterable[SelectionResult], *, with_other: bool) -> tuple[int, int]:
    """Return the correct count and the total, excluding "discuss" and "not required" results."""
    other_results = (SelectionResult.OTHER_MATCH, SelectionResult.OTHER_MISMATCH)
    excluded = (SelectionResult.DISCUSS, SelectionResult.NOT_REQUIRED, *(() if with_other else other_results))
    counted = [result for result in results if result not in excluded]
    return sum(result in (*_CORRECT_RESULTS, SelectionResult.OTHER_MATCH) for result in counted), len(counted)


def _is_adverb(form: str, language: str) -> bool:
    return language == "de" and _ADVERB_FORM.fullmatch(form) is not None
