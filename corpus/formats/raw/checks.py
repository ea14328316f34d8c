"""The size and language checks that apply to every raw format."""

import re
from collections import Counter

from corpus import limits
from corpus.errors import InputError
from corpus.formats.raw.model import LanguageVersion, RawText, build_sample
from corpus.languages import find_contradicting_language, get_language_name
from corpus.validation import check_token_count, check_token_lengths

_CHUNK_LENGTH = 2**18
_WHITESPACE = re.compile(r"\s|\Z")


class LanguageMismatchError(InputError):
    """The text contradicts its language. `Options.trust_languages` overrides this."""


class SwappedLanguagesError(LanguageMismatchError):
    """A text is in the language that was named for its translation."""


def check_text_size(text: str, file: str) -> None:
    """Refuse `text` if its words alone exceed a limit, in less time and memory than tokenizing takes."""
    start = word_count = 0
    while start < len(text):
        boundary = _WHITESPACE.search(
            text, start + _CHUNK_LENGTH, start + _CHUNK_LENGTH + limits.RUN_LENGTH + 1
        )
        end = boundary.end() if boundary else len(text)
        words = text[start:end].split()
        if len(longest := max(words, key=len, default="")) > limits.RUN_LENGTH:
            cause = (
                f"a token may have at most {limits.TOKEN_LENGTH:,} characters, and text without a space "
                f"{limits.RUN_LENGTH:,}; see {longest[:30]!r}"
            )
            raise InputError(cause, file=file)
        # ASCII letters and digits are never split, so this is one token.
        if longest.isascii() and longest.isalnum():
            check_token_lengths([longest], file)
        start, word_count = end, word_count + len(words)
        check_token_count(word_count, file)


def check_text(text: RawText) -> None:
    for version in text.versions:
        if not version.pieces:
            raise InputError(f"there is no {get_language_name(version.language)} text", file=version.file)
        check_text_size(" ".join(version.pieces), version.file)
    for language, count in Counter(version.language for version in text.versions).items():
        if count > 1:
            files = " and ".join(
                _describe_location(version, text) for version in text.versions if version.language == language
            )
            raise InputError(f"{files} are both {get_language_name(language)}; a text has each language once")


def check_languages(text: RawText) -> list[str]:
    """Refuse swapped languages, and an inferred language that the text contradicts.

    Return a note for each other version that reads as some third language.
    """
    mismatches = [
        (version, detected)
        for version in text.versions
        if (detected := find_contradicting_language(version.language, build_sample(version.pieces)))
    ]
    messages = [
        f"{_describe_location(version, text)} is given as {get_language_name(version.language)} "
        f"but reads as {get_language_name(detected)}"
        for version, detected in mismatches
    ]
    languages = {version.language for version in text.versions}
    if any(detected in languages for _, detected in mismatches):
        question = "are the languages swapped?" if len(mismatches) > 1 else "is it the wrong file?"
        raise SwappedLanguagesError(f"{', and '.join(messages)}; {question}")
    if any(version.is_language_inferred for version, _ in mismatches):
        raise LanguageMismatchError(f"{', and '.join(messages)}; name its language, or correct its name")
    return messages


def _describe_location(version: LanguageVersion, text: RawText) -> str:
    shares_file = sum(candidate.file == version.file for candidate in text.versions) > 1
    return f"{version.file} ({version.layout})" if shares_file else version.file
