"""Choosing the language of an imported document."""

from collections.abc import Sequence
from typing import NamedTuple

from corpus.languages import find_contradicting_language, get_language_name, identify_language

_SLICE_COUNT = 8
_SLICE_LENGTH = 50
# Fewer distinct words do not outweigh a path that is evidently meant as a language.
_MIN_EVIDENCE_WORDS = 7
_UNAMBIGUOUS_CODES = ("en", "de", "fr", "pt")


class LanguageChoice(NamedTuple):
    code: str
    is_guess: bool
    notes: list[str]


def choose_language(
    words: Sequence[str],
    *,
    requested: str | None,
    from_path: str | None,
    recorded: str | None,
    is_multilingual_tree: bool,
) -> LanguageChoice:
    """Choose between the user's `requested` language, a file or directory name, and our export's record.

    `requested` comes first, except in a tree whose paths name several languages. `from_path` is
    discarded if the words are clearly in another language.
    """
    if requested and not is_multilingual_tree:
        return LanguageChoice(requested, False, [])
    sample_words = _sample_words(words)
    sample = " ".join(sample_words)
    notes = []
    if from_path:
        is_evident = is_multilingual_tree or from_path in _UNAMBIGUOUS_CODES
        is_confirmed = from_path in (recorded, requested) or (
            is_evident and len(sample_words) < _MIN_EVIDENCE_WORDS
        )
        if is_confirmed or not (detected := find_contradicting_language(from_path, sample)):
            return LanguageChoice(from_path, False, [])
        notes.append(
            f"its path suggests {get_language_name(from_path)}, but the text reads as "
            f"{get_language_name(detected)}"
        )
    if known := requested or recorded:
        return LanguageChoice(known, False, notes)
    return LanguageChoice(identify_language(sample), True, notes)


def _sample_words(words: Sequence[str]) -> list[str]:
    """Return distinct words from the whole document, which may begin with a passage in another language."""
    step = max(len(words) // _SLICE_COUNT, _SLICE_LENGTH)
    sampled = (word for start in range(0, len(words), step) for word in words[start : start + _SLICE_LENGTH])
    return [word for word in dict.fromkeys(sampled) if word[:1].isalpha() and not any(map(str.isdigit, word))]
