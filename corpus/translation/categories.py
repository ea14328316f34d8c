"""The categories of PROTEST (Guillou 2016, table 8.2), and which one an English pronoun falls in."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from corpus.pipeline.language import parse_word_list
from corpus.roles import ADDRESSEE_REFERENCE, ANAPHORIC, EVENT, GENERIC, PLEONASTIC


class PronounCategory(NamedTuple):
    name: str
    label: str
    # Its size in the thesis.
    quota: int
    forms: tuple[str, ...]
    is_anaphoric: bool = False


CATEGORIES = {
    category.name: category
    for category in (
        PronounCategory("it-intra-subject", "it, intra, subject", 25, ("it",), True),
        PronounCategory("it-intra-non-subject", "it, intra, non-subject", 15, ("it",), True),
        PronounCategory("it-inter-subject", "it, inter, subject", 25, ("it",), True),
        PronounCategory("it-inter-non-subject", "it, inter, non-subject", 5, ("it",), True),
        PronounCategory("they-intra", "they, intra", 25, ("they",), True),
        PronounCategory("they-inter", "they, inter", 25, ("they",), True),
        PronounCategory("they-singular", "they, singular", 15, ("they",), True),
        PronounCategory("group", "it/they, group noun", 10, ("it", "they"), True),
        PronounCategory("it-event", "it, event", 30, ("it",)),
        PronounCategory("it-pleonastic", "it, pleonastic", 30, ("it",)),
        PronounCategory("you-generic", "you, generic", 20, ("you",)),
        PronounCategory("you-singular", "you, deictic, singular", 15, ("you",)),
        PronounCategory("you-plural", "you, deictic, plural", 10, ("you",)),
    )
}
QUOTAS = {name: category.quota for name, category in CATEGORIES.items()}
SOURCE_LANGUAGE = "en"
SOURCE_FORMS = ("it", "they", "you")

# Singular nouns for several people, which English can follow with "it" or "they".
GROUP_NOUNS = parse_word_list(
    "administration agency airline army association audience band bank board cabinet cast charity choir "
    "class club coalition commission committee community company congress corporation council couple court "
    "crew crowd department enemy faculty family federation firm foundation gang generation government group "
    "institution jury majority management military ministry minority navy opposition orchestra organisation "
    "organization parliament party police population public senate society squad staff team tribe union"
)


class CategoryExclusion(NamedTuple):
    reason: str


def classify_pronoun(
    form: str, function: str, labels: Mapping[str, str], heads: Sequence[str], *, is_intra: bool
) -> str | CategoryExclusion:
    """Return the name of the pronoun's category, or the reason why it has none.

    `function` and `labels` come from `get_canonical_labels`. `heads` are the antecedent's lower-case head
    words, and `is_intra` says whether they are all in the pronoun's sentence.
    """
    values = set(labels.values())
    if not function:
        return CategoryExclusion("no confirmed function")
    if form == "you" and (function == GENERIC or "generic you" in values):
        return "you-generic"
    if form == "you" and function == ADDRESSEE_REFERENCE:
        if values & {"singular", "you (sg.)"}:
            return "you-singular"
        return (
            "you-plural"
            if values & {"plural", "you (pl.)"}
            else CategoryExclusion("“you” without its number")
        )
    if form == "it" and function == PLEONASTIC:
        return "it-pleonastic"
    # ParCorFull calls it anaphoric, and gives "event" as the kind of antecedent.
    if form == "it" and EVENT in (function, *values):
        return "it-event"
    if form == "you" or function != ANAPHORIC:
        return CategoryExclusion("a function outside the categories")
    if not heads:
        return CategoryExclusion("no noun phrase as antecedent")
    if len(heads) == 1 and heads[0] in GROUP_NOUNS:
        return "group"
    distance = "intra" if is_intra else "inter"
    if form == "they":
        return "they-singular" if values & {"singular", "they (sg.)"} else f"they-{distance}"
    position = next((name for name in ("subject", "non-subject") if values & {name, f"it ({name})"}), None)
    return f"it-{distance}-{position}" if position else CategoryExclusion("“it” without its position")
