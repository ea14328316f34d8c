"""Language codes, names and writing directions."""

from functools import cache

from babel import Locale, UnknownLocaleError

from corpus.errors import InputError

# Differences in log probability: the lead that counts as evidence, and the prior for a common language.
MIN_SCORE_LEAD = 15.0
COMMON_LANGUAGE_PRIOR = 10.0
# Without the prior, a few words of German may score highest as Luxembourgish.
COMMON_LANGUAGES = ("en", "de", "fr", "pt", "es", "it", "nl", "cs", "pl", "ru", "sv", "ar", "zh", "ja")
# py3langid does not separate the members of a group reliably.
_RELATED_LANGUAGES = (
    {"no", "nb", "nn", "da"},
    {"hr", "bs", "sr", "sh"},
    {"id", "ms"},
    {"zh", "wuu", "yue"},
    {"ar", "ary", "arz"},
    {"he", "hbo"},
    {"el", "grc"},
    {"tl", "fil"},
)


@cache
def _load_language_names() -> dict[str, str]:
    return {code: name for code, name in Locale("en").languages.items() if code.isalpha()}


def get_language_name(code: str) -> str:
    return _load_language_names().get(code, code)


def parse_language_code(text: str) -> str:
    """Return the language code for text such as "EN", "en-GB" or "English"."""
    normalized_text = text.strip().lower()
    code = normalized_text.replace("_", "-").partition("-")[0]
    if code in _load_language_names():
        return code
    for code, name in _load_language_names().items():
        if name.lower() == normalized_text:
            return code
    raise InputError(f"{text!r} is not a language; give a code such as en or de")


def parse_language_tag(text: str) -> str:
    """As `parse_language_code`, but keep a region or script: return "pt-BR" for "PT_br"."""
    code = parse_language_code(text)
    prefix, *subtags = text.strip().replace("_", "-").split("-")
    if prefix.lower() != code:
        return code
    return "-".join([code, *(tag.title() if len(tag) == 4 else tag.upper() for tag in subtags if tag)])


def parse_language_tags(text: str) -> tuple[str, ...]:
    """Return the tags in a list such as "en,pt-BR" or "English German"."""
    return tuple(map(parse_language_tag, text.replace(",", " ").split()))


def is_two_letter_code(text: str) -> bool:
    return len(text) == 2 and text.lower() in _load_language_names()


@cache
def is_right_to_left(code: str) -> bool:
    try:
        return Locale.parse(code).text_direction == "rtl"
    except UnknownLocaleError:
        return False


def score_languages(text: str) -> dict[str, float]:
    """Return a log probability for each known language, or nothing if `text` holds no evidence."""
    import py3langid  # Its model takes a moment to load.

    scores: dict[str, float] = dict(py3langid.rank(text[:10_000]))
    if len(set(scores.values())) == 1:
        return {}
    return {
        code: score + COMMON_LANGUAGE_PRIOR * (code in COMMON_LANGUAGES)
        for code, score in scores.items()
        if code != "zxx"
    }


def identify_language(text: str) -> str:
    """Return the most probable language of `text`, which is English where there is no evidence."""
    scores = score_languages(text)
    return max(scores, key=scores.__getitem__, default="en")


def find_contradicting_language(code: str, text: str) -> str | None:
    """Return the language that `text` is in, if that is clearly not `code`; otherwise None."""
    if not (scores := score_languages(text)):
        return None
    best, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    related = next((group for group in _RELATED_LANGUAGES if code in group), {code}) & scores.keys()
    if related:
        return best if scores[best] - max(map(scores.__getitem__, related)) > MIN_SCORE_LEAD else None
    # The model does not know `code`, so only an unambiguous common language counts against it.
    is_unambiguous = scores[best] - scores[second] > MIN_SCORE_LEAD + COMMON_LANGUAGE_PRIOR
    return best if is_unambiguous and best in COMMON_LANGUAGES else None
