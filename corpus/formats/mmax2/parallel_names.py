"""Recognizing translations whose names differ only in a language code, such as talk_en and talk_de."""

import re
from collections import defaultdict
from collections.abc import Mapping

from corpus.languages import is_two_letter_code

_SEPARATORS = "._- "
_LANGUAGE_AFFIX = re.compile(r".+[._ -]([A-Za-z]{2})|([A-Za-z]{2})[._ -].+")


def remove_language_code(name: str, language: str) -> list[str]:
    """Return `name` without each occurrence of `language` in turn, the last occurrence first."""
    stems = []
    for match in re.finditer(re.escape(language), name, re.IGNORECASE):
        prefix, suffix = name[: match.start()], name[match.end() :]
        is_separated = prefix.endswith(tuple(_SEPARATORS)) and suffix.startswith(tuple(_SEPARATORS))
        stems.append((prefix + suffix[is_separated:]).strip(_SEPARATORS))
    return [stem for stem in reversed(stems) if stem]


def get_affix_language(name: str) -> str | None:
    """Return the code in a name such as talk_en or en-talk."""
    match = _LANGUAGE_AFFIX.fullmatch(name)
    code = (match[1] or match[2]).lower() if match else ""
    return code if is_two_letter_code(code) else None


def find_shared_names(documents: Mapping[str, tuple[str, str | None]]) -> dict[str, tuple[str, str]]:
    """Map the path of each such translation to its name without the code, and its language.

    `documents` maps each path to the document's name and its directory's language, if any.
    """
    labelled = {
        path: (name, language)
        for path, (name, directory_language) in documents.items()
        if (language := directory_language or get_affix_language(name))
    }
    languages_by_name: dict[str, set[str]] = defaultdict(set)
    names_by_stem: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for name, language in labelled.values():
        languages_by_name[name].add(language)
        for stem in remove_language_code(name, language):
            names_by_stem[stem][language].add(name)

    def is_shared(stem: str, language: str) -> bool:
        names = names_by_stem[stem]
        is_ambiguous = len(names[language]) > 1 or language in languages_by_name.get(stem, ())
        return len(names) > 1 and not is_ambiguous

    shared = {}
    for path, (name, language) in labelled.items():
        stems = [stem for stem in remove_language_code(name, language) if is_shared(stem, language)]
        if stems and len(languages_by_name[name]) == 1:
            shared[path] = stems[0], language
    return shared
