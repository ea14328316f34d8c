"""Language tags in file names and declarations, and choosing among regional variants.

A tag is a language code with an optional region or script, such as "pt" or "pt-BR".
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache

from babel import Locale
from babel.core import get_global

from corpus.errors import InputError
from corpus.languages import COMMON_LANGUAGES, get_language_name, is_two_letter_code, parse_language_tag

MAX_FILE_NAME_LENGTH = 255

_THREE_LETTERS = {"eng": "en", "deu": "de", "ger": "de", "fra": "fr", "fre": "fr", "por": "pt", "spa": "es"}
_EXTENSIONS = re.compile(
    r"\.(?:txt|text|tok|srt|vtt|sbv|ass|ssa|tsv|tab|csv|xlsx|tmx|xml|sgml?|zip)(?=\.|$)", re.I
)
_TAG = re.compile(r"(\w\w)(?:[-_](?:[a-z]{2}|419|han[st]))?")
_REGION = r"(?:[-_](?:[A-Z]{2}|us|gb|br|cn|tw|419|Han[st]))?"
_SUFFIX = re.compile(rf"(?:(?P<name>.*?)[._ -]+)??\(?(?P<language>[^\W\d_]{{2,}}{_REGION})\)?")
_PREFIX = re.compile(r"(?P<language>[^\W\d_]{2,})[._-]+(?P<name>.+)")


@cache
def _get_tags_by_name() -> dict[str, str]:
    """Languages by their names in the languages that our users write in, and by their own names."""
    names = [item for locale in ("es", "pt", "fr", "de", "en") for item in Locale(locale).languages.items()]
    names += [(code, Locale(code).languages[code]) for code in COMMON_LANGUAGES]
    tags = {name.lower(): code.replace("_", "-") for code, name in names if len(code.partition("_")[0]) == 2}
    return tags | _THREE_LETTERS


def get_language(tag: str) -> str:
    return tag.partition("-")[0]


def parse_language_name(word: str) -> str | None:
    """Return the tag for "DE", "de_AT", "deu", "German" or "Deutsch", and None for any other word."""
    match = _TAG.fullmatch(word.lower())
    if match and is_two_letter_code(match[1]):
        return parse_language_tag(word)
    return _get_tags_by_name().get(word.lower())


@lru_cache(maxsize=256)
def parse_declared_language(value: str) -> str | None:
    """As `parse_language_name`, for a value that can only be a language, so that any ISO 639 code counts."""
    code, separator, subtags = value.strip().replace("_", "-").partition("-")
    with suppress(InputError):
        return parse_language_name(value) or parse_language_tag(value)
    alias = get_global("language_aliases").get(code.lower(), "")
    return parse_language_tag(f"{alias}{separator}{subtags}") if is_two_letter_code(alias) else None


def select_tags(available: Iterable[str], requested: tuple[str, ...], file: str) -> list[list[str]]:
    """Return the matching tags for each of `requested`, or for each language if that is empty."""
    variants: dict[str, list[str]] = {}
    for tag in dict.fromkeys(available):
        variants.setdefault(get_language(tag), []).append(tag)
    selection = []
    for tag in requested:
        language = get_language(tag)
        tags = variants.get(language, [])
        matches = [candidate for candidate in (tag, language) if candidate in tags][:1]
        if not matches and tag == language:
            matches = tags
        if not matches:
            name = get_language_name(tag)
            all_tags = ", ".join(variant for group in variants.values() for variant in group)
            raise InputError(f"there is no {name} text, only {all_tags}", file=file)
        selection.append(matches)
    return selection or list(variants.values())


def get_file_stem(path: str) -> str:
    return _EXTENSIONS.sub("", path.replace("\\", "/").rpartition("/")[2])


def split_language_from_path(path: str) -> tuple[list[str], str | None]:
    """Return the parts of `path` without its language, and that language's tag.

    A language directory decides, so that "en/just-do-it.txt" is not Italian. One called "en-de" allows both.
    """
    directories, stem = path.split("/")[:-1], get_file_stem(path)
    nearest = next(filter(parse_language_name, reversed(directories)), "")
    allowed = set(map(parse_language_name, re.split("[-_]", nearest)))
    directories = [directory for directory in directories if not parse_language_name(directory)]
    for pattern in (_SUFFIX, _PREFIX) if len(stem) <= MAX_FILE_NAME_LENGTH else ():
        match = pattern.fullmatch(stem)
        tag = parse_language_name(match["language"]) if match else None
        if match and tag and (not nearest or get_language(tag) in allowed):
            return [*directories, *filter(None, [match["name"]])], tag
    return [*directories, stem], parse_language_name(nearest)
