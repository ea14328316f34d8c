"""Each language's pronoun forms.

A module that is named after a language code maps forms to their grammatical features in `PRONOUNS`.
other_languages.toml lists only the forms.
"""

import tomllib
from functools import cache
from importlib import import_module
from importlib.resources import files
from pkgutil import iter_modules

_MACROLANGUAGES = {"nb": "no", "nn": "no"}
# The spellings of a clitic that keeps the hyphen which joins it to its verb.
_CLITIC_PREFIXES = {"fr": ("-", "-t-"), "pt": ("-",), "ca": ("-",)}
_MAX_CLITIC_LENGTH = 5


@cache
def get_pronoun_forms(language: str) -> tuple[str, ...]:
    """Return the forms as `Tokens.form` spells them, or an empty tuple if `language` has no list."""
    forms = _load_forms(language)
    clitics = [form for form in forms if len(form) <= _MAX_CLITIC_LENGTH and form.isalpha()]
    forms += [prefix + form for prefix in _CLITIC_PREFIXES.get(language, ()) for form in clitics]
    return tuple(dict.fromkeys([*forms, *(form.replace("'", "’") for form in forms)]))


def _load_forms(language: str) -> list[str]:
    if language in {module.name for module in iter_modules(__path__)} - {"pronoun"}:
        return list(import_module(f"{__name__}.{language}").PRONOUNS)
    content = (files(__name__) / "other_languages.toml").read_text(encoding="utf-8")
    forms_by_language: dict[str, str] = tomllib.loads(content)
    return forms_by_language.get(_MACROLANGUAGES.get(language, language), "").split()
