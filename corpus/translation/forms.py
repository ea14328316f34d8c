"""When two translations count as the same word, and which words are pronouns."""

from collections.abc import Sequence
from functools import lru_cache

from corpus.pipeline.language import parse_word_list
from corpus.pipeline.parse import normalize_token

# Maps spelling variants to the canonical form. "l'" is absent, since its gender is unknown.
CANONICAL_SPELLINGS = {
    "fr": {"c'": "ce", "ç'": "ça", "ca": "ça", "cela": "ça", "l'on": "on", "t'": "te"},
}
# Different pronouns that can often stand for each other.
EQUIVALENT_PRONOUNS = {"fr": (("ce", "il"), ("ce", "ça"))}

# What "it", "they" and "you" can become, in the forms that `normalize_form` gives.
PRONOUNS = {
    "fr": parse_word_list(
        "il elle ils elles ce ça ceci on le la l' les lui leur eux en y tu te toi vous nous se s' soi qui "
        "celui celle ceux celles celui-ci celle-ci ceux-ci celles-ci celui-là celle-là ceux-là celles-là"
    ),
    "de": parse_word_list(
        "er sie es 's ihn ihm ihr ihnen man einem einen du dich dir euch wir uns sich der die das den dem "
        "denen dies diese dieser dieses diesen diesem jene jener jenes jenen jenem"
    ),
}

# German words that are the formal "you" or "your" with a capital, and other pronouns without one.
FORMAL_GERMAN = frozenset(parse_word_list("sie ihnen ihr ihre ihrem ihren ihrer ihres"))
_SENTENCE_END_MARKS = frozenset(".!?…:")
_QUOTATION_MARKS = frozenset("\"'„“”‚‘’«»‹›")


@lru_cache(maxsize=50_000)
def normalize_form(word: str, language: str = "") -> str:
    """Return `word` normalized for letter case, elision and French inversion."""
    form = normalize_token(word).lower()
    if language == "fr" and form.startswith("-"):
        form = form.removeprefix("-t-").removeprefix("-") or form
    return CANONICAL_SPELLINGS.get(language, {}).get(form, form)


def get_readings(sentence: Sequence[str], index: int, language: str) -> tuple[str, ...]:
    """Return the forms that the token at `index` can have. Two tokens match if they share one.

    Only German "Sie", "Ihnen" and "Ihr" keep their capital. Where it proves nothing, at the start of a
    sentence or in "SIE", both forms are returned, the lower-case one first.
    """
    token = sentence[index]
    form = normalize_form(token, language)
    if language != "de" or form not in FORMAL_GERMAN:
        return (form,)
    if token.isupper() or _starts_sentence(sentence, index):
        return form, form.capitalize()
    return (form if token.islower() else form.capitalize(),)


def _starts_sentence(line: Sequence[str], index: int) -> bool:
    """A line may hold several sentences, and direct speech starts one."""
    start = index
    while start and not any(map(str.isalnum, line[start - 1])):
        start -= 1
    marks = "".join(line[start:index])
    opens_quotation = marks[-1:] in ("„", "‚") or ("," in marks and marks[-1] in _QUOTATION_MARKS)
    return start == 0 or opens_quotation or not _SENTENCE_END_MARKS.isdisjoint(marks)
