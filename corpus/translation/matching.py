"""Automatic evaluation of a suite (Guillou 2016, 8.3.2). Mismatches are referred to a judge."""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from corpus.errors import InputError
from corpus.pipeline.languages import get_language_rules
from corpus.translation.categories import CATEGORIES
from corpus.translation.forms import PRONOUNS, get_readings, normalize_form
from corpus.translation.parallel import SystemOutput, TokenPosition, Translation
from corpus.translation.rebase import RebasedOutput, rebase_output
from corpus.translation.suite import SuiteFile, SuiteFileText, SuiteItem

_MORE_ARTICLES = {"fr": ("d'",), "de": ("eines", "ins", "ans", "vom")}
# As translations of "you", these are right only with a capital.
_THIRD_PERSON_GERMAN = ("sie", "ihnen")


class ItemEvaluation(NamedTuple):
    text: SuiteFileText
    item: SuiteItem
    translation: Translation
    # None if the system's source had a different token at the pronoun's position.
    matches: bool | None


def get_pronoun_forms(translation: Translation, item: SuiteItem, language: str) -> list[str]:
    """Return one form for each word that translates the pronoun.

    An ambiguous "Sie" or "Ihnen" is read as formal if the item is a "you", and otherwise as third person.
    """
    is_formal = _is_second_person(item)
    forms = (
        readings[-1] if is_formal and readings[0] in _THIRD_PERSON_GERMAN else readings[0]
        for readings in _get_pronoun_readings(translation, item, language)
    )
    return list(dict.fromkeys(forms))


def get_head_forms(translation: Translation, position: TokenPosition, language: str) -> list[str]:
    """Return the forms that translate the head at `position`.

    Function words are dropped unless nothing else is linked: "le vélo" must not match "le cycle".
    """
    forms = _get_linked_forms(translation, position, language)
    return [form for form in forms if form not in _get_function_words(language)] or forms


def is_reference_match(item: SuiteItem, reference: Translation, output: Translation, language: str) -> bool:
    """Whether the pronoun's translation, and that of each head, shares a word with the reference's.

    In a sentence that is the reference's word for word, everything matches, whether it has links or not.
    """

    def is_same_sentence(line: int) -> bool:
        sentences = [side.sentences[line] for side in (reference, output)]
        reference_text, output_text = ("".join(map(normalize_form, sentence)) for sentence in sentences)
        if not reference_text or reference_text != output_text:
            return False
        expected, actual = (_get_readings_by_offset(sentence, language) for sentence in sentences)
        return all(expected[offset] & actual[offset] for offset in expected.keys() & actual.keys())

    def get_parts(translation: Translation) -> list[set[str]]:
        pronoun = {form for forms in _get_pronoun_readings(translation, item, language) for form in forms}
        return [pronoun, *(set(get_head_forms(translation, head, language)) for head in item.compared_heads)]

    parts = zip((item.pronoun, *item.compared_heads), get_parts(reference), get_parts(output), strict=True)
    return all(expected & actual or is_same_sentence(line) for (line, _), expected, actual in parts)


def build_wording(item: SuiteItem, translation: Translation, language: str) -> str:
    """As "elle | bicyclette". Empty if a verdict on it cannot be applied to other translations.

    That is so if a part has no translation, and for a lower-case "sie" that translates "you", which
    `get_accepted_wordings` would read as "Sie".
    """
    heads = (get_head_forms(translation, head, language) for head in item.compared_heads)
    parts = [get_pronoun_forms(translation, item, language), *heads]
    text = " | ".join(map(" ".join, parts)) if all(parts) else ""
    return text if text == _restore_formal_case(text, item, language) else ""


def get_accepted_wordings(item: SuiteItem, language: str) -> set[str]:
    """Return `item.accepted` as `build_wording` writes it.

    Earlier suite files have "sie" for a formal "Sie".
    """
    return {_restore_formal_case(text, item, language) for text in item.accepted if text}


def evaluate_text(text: SuiteFileText, output: RebasedOutput, language: str) -> Iterator[ItemEvaluation]:
    for item in text.items:
        is_same = item.pronoun not in output.changed
        is_match = is_reference_match(item, text.reference, output.translation, language) if is_same else None
        yield ItemEvaluation(text, item, output.translation, is_match)


def evaluate_suite(suite: SuiteFile, output: SystemOutput) -> list[ItemEvaluation]:
    """Evaluate every item of `suite`. `output` translates the concatenation of the suite's texts."""
    rebased_output = rebase_output(output, suite.source)
    if rebased_output is None:
        raise InputError("the source that the system was given is not that of the suite")
    translation = rebased_output.translation
    evaluations: list[ItemEvaluation] = []
    start = 0
    for text in suite.texts:
        lines = slice(start, start + len(text.source))
        text_translation = Translation(
            translation.sentences[lines], translation.links[lines], translation.glued[lines]
        )
        changed = frozenset((line - start, index) for line, index in rebased_output.changed)
        evaluations += evaluate_text(text, RebasedOutput(text_translation, changed), suite.language)
        start = lines.stop
    return evaluations


def _is_second_person(item: SuiteItem) -> bool:
    return "you" in CATEGORIES[item.category].forms


def _restore_formal_case(text: str, item: SuiteItem, language: str) -> str:
    if language != "de" or not _is_second_person(item):
        return text
    return " ".join(form.capitalize() if form in _THIRD_PERSON_GERMAN else form for form in text.split(" "))


def _get_pronoun_readings(translation: Translation, item: SuiteItem, language: str) -> list[tuple[str, ...]]:
    """Only the pronouns among the linked words, if there are any: "c'est" must not match "il est"."""
    sentence = translation.sentences[item.pronoun[0]]
    readings = (
        get_readings(sentence, index, language) for index in translation.get_linked_indexes(*item.pronoun)
    )
    words = [forms for forms in readings if any(map(str.isalnum, forms[0]))]
    return [forms for forms in words if forms[0].lower() in PRONOUNS.get(language, ())] or words


def _get_readings_by_offset(sentence: list[str], language: str) -> dict[tuple[int, int], set[str]]:
    """By each token's character range without spaces, so that two tokenizations can be compared."""
    ranges = pairwise(accumulate((len(normalize_form(token)) for token in sentence), initial=0))
    return {bounds: set(get_readings(sentence, index, language)) for index, bounds in enumerate(ranges)}


def _get_linked_forms(translation: Translation, position: TokenPosition, language: str) -> list[str]:
    forms = (normalize_form(word, language) for word in translation.get_linked_words(*position))
    return list(dict.fromkeys(form for form in forms if any(map(str.isalnum, form))))


@cache
def _get_function_words(language: str) -> frozenset[str]:
    module = get_language_rules(language)
    return frozenset([*(module.spelling.openers if module else ()), *_MORE_ARTICLES.get(language, ())])
