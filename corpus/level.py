"""A scheme's levels, with their attributes and values."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

AttributeKind = Literal["nominal", "freetext", "set", "pointer"]

# Parts of level names, best first.
_SENTENCE_HINTS = ("sentence", "satz", "utterance", "turn")
_PARAGRAPH_HINTS = ("paragraph", "turn")
_SHORT_SENTENCE_NAMES = ("s", "sent", "sents", "seg", "segment", "segments")


class Value(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    # Ids of the attributes that apply while this value is chosen.
    next: tuple[str, ...] = ()
    key: str = ""
    help: str = ""
    example: str = ""
    # What the value means to the program: one of the value roles in `corpus.roles.ATTRIBUTE_ROLES`.
    role: str = ""


class Attribute(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Attributes on different branches may share a name.

    A nominal attribute's first value is its default. A pointer's two values mean unset and set.
    """

    id: str
    name: str
    kind: AttributeKind = "nominal"
    values: tuple[Value, ...] = ()
    label: str = ""
    help: str = ""
    # The value, in lower case, that means "not labelled yet".
    unlabelled: str | None = None
    # If given, the attribute applies only to markables with one of these forms.
    forms: tuple[str, ...] = ()
    # Limits on a pointer: 0 is any number of targets, no level is any level.
    max_targets: int = 0
    target_levels: tuple[str, ...] = ()
    # Keys of `corpus.roles.ATTRIBUTE_ROLES`. Attributes that share a name share their roles.
    roles: tuple[str, ...] = ()


class Level(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    attributes: tuple[Attribute, ...] = ()
    # False until roles have been assigned, as in a level just read from an MMAX2 scheme file.
    has_roles: bool = False
    # The lower-case forms that count as pronouns if no attribute has the mention role.
    pronoun_forms: tuple[str, ...] = ()


def find_sentence_level(levels: Iterable[str]) -> str | None:
    names = list(levels)
    short_names = (name for name in names if name.lower() in _SHORT_SENTENCE_NAMES)
    return _find_by_hint(names, _SENTENCE_HINTS) or next(short_names, None)


def find_paragraph_level(levels: Iterable[str]) -> str | None:
    return _find_by_hint(list(levels), _PARAGRAPH_HINTS)


def _find_by_hint(names: list[str], hints: tuple[str, ...]) -> str | None:
    return next((name for hint in hints for name in names if hint in name.lower()), None)
