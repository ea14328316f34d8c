"""The pipeline's rules for each language. A module here is named after its language code."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from corpus.pipeline.language import LanguageRules


@cache
def get_supported_languages() -> tuple[str, ...]:
    return tuple(sorted(module.name for module in iter_modules(__path__) if module.name.isalpha()))


def get_language_rules(code: str) -> LanguageRules | None:
    """Return the rules for the language `code`, or None if it has no module."""
    if code not in get_supported_languages():
        return None
    language: LanguageRules = import_module(f"{__name__}.{code}").LANGUAGE
    return language
