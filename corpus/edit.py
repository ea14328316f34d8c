"""Edits: the changes that take an annotation from one version to the next."""

import re
from collections.abc import Callable, Sequence
from typing import Annotated

from msgspec import Meta, Struct

from corpus import limits
from corpus.errors import InputError
from corpus.level import Attribute
from corpus.markable import COREF, Key, Markable
from corpus.rules import Rules
from corpus.span import Span, build_span
from corpus.validation import check_fragments

Name = Annotated[str, Meta(max_length=limits.NAME_LENGTH, pattern=r"^[^\x00-\x1f]+\Z")]

# MMAX2 reads the number of an id as a Java int.
NEW_ID_PATTERN = re.compile(r"markable_[0-9]{1,9}")
SET_NAME_PATTERN = re.compile(r"set_[0-9]{1,9}")
INVALID_XML_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Change(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    id: Name
    level: Name = COREF
    # The revision that the client saw, or None for a markable that never existed.
    seen: Name | None
    # None deletes the markable.
    state: Markable | None

    def __post_init__(self) -> None:
        # While decoding, so that nothing is locked, rebased or checked item by item for an oversized edit.
        if self.state:
            check_state_size(self.state)

    @property
    def key(self) -> Key:
        return self.level, self.id


class Edit(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Changes that are applied atomically, and once however often they are sent.

    The client generates the id, which becomes the revision of each markable that the edit touches.
    A client can therefore queue an edit on top of one that is not acknowledged yet.
    """

    id: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{8,64}\Z")]
    changes: Annotated[list[Change], Meta(min_length=1, max_length=limits.EDIT_MARKABLES)]
    # The client's base digest. If the tokens or the scheme have changed since, the edit is rebased.
    made_on: Name | None = None


def check_state_size(state: Markable) -> None:
    """Refuse a state with a list or a name beyond its limit. `check_state` bounds the texts that are new."""
    sizes = (
        ("alternative spans", len(state.alternatives), limits.MAX_ALTERNATIVE_SPANS),
        ("values", max(len(state.values), len(state.origins)), limits.MAX_MARKABLE_VALUES),
    )
    for description, size, maximum in sizes:
        if size > maximum:
            raise InputError(f"a markable has {size:,} {description}; the maximum is {maximum:,}")
    for span in (state.span, *state.alternatives):
        check_fragments(span)
    for name in (*state.values, *state.origins):
        _check_length(name, "an attribute name")


def check_span(span: Span, token_count: int) -> None:
    check_fragments(span)
    if not span or span != build_span(span) or span[0][0] < 0 or span[-1][1] > token_count:
        raise InputError(f"{[list(part) for part in span]} is not a span of this document")


def check_positions(markable: Markable, token_count: int) -> None:
    heads = [] if markable.head is None else [((markable.head, markable.head + 1),)]
    for span in (markable.span, *markable.alternatives, *heads):
        check_span(span, token_count)


def check_state(
    state: Markable,
    earlier_states: Sequence[Markable],
    *,
    rules: Rules,
    form: str,
    in_use: Callable[[str, str], bool] = lambda name, value: False,
) -> None:
    """Raise InputError if the scheme does not allow `state`.

    A value from `earlier_states` always passes: imports bring values from outside their own scheme,
    and neither another edit nor an undo may fail on them. So does a value that `in_use` accepts.
    """
    if not earlier_states and not NEW_ID_PATTERN.fullmatch(state.id):
        raise InputError(f"a new markable's id must be markable_ and a number, not {state.id!r}")
    if all(earlier_state.comment != state.comment for earlier_state in earlier_states):
        check_text(state.comment, "a comment")
    if orphaned_names := state.origins.keys() - state.values.keys():
        raise InputError(f"{min(orphaned_names)!r} has an origin but no value")
    applicable = rules.get_applicable_attributes(state, form)
    for name, value in state.values.items():
        if any(earlier_state.values.get(name) == value for earlier_state in earlier_states):
            continue
        check_text(value, name)
        # A value may belong to an inactive branch, such as a suggested position before the function is set.
        named_attributes = [
            attribute for attribute in rules.level.attributes if attribute.name.lower() == name
        ]
        candidates = [applicable[name]] if name in applicable else named_attributes
        if not any(_is_allowed(attribute, state, value) for attribute in candidates) and not in_use(
            name, value
        ):
            cause = (
                f"{value!r} is not a value of {name!r} here"
                if named_attributes
                else f"the scheme has no attribute {name!r}"
            )
            raise InputError(cause)


def _is_allowed(attribute: Attribute, state: Markable, value: str) -> bool:
    name = attribute.name.lower()
    match attribute.kind:
        case "nominal":
            return any(choice.name.lower() == value.lower() for choice in attribute.values)
        case "set":
            return not state.get_relation(name) or SET_NAME_PATTERN.fullmatch(value) is not None
        case "pointer":
            targets = state.get_targets(name)
            return (
                state.key not in targets
                and len(set(targets)) == len(targets) <= (attribute.max_targets or len(targets))
                and all(level in (attribute.target_levels or (level,)) for level, _ in targets)
            )
        case "freetext":
            return True


def _check_length(text: str, description: str) -> None:
    if len(text) > limits.FREE_TEXT_LENGTH:
        raise InputError(f"{description} may have at most {limits.FREE_TEXT_LENGTH:,} characters")


def check_text(text: str, description: str) -> None:
    _check_length(text, description)
    if match := INVALID_XML_CHARACTER.search(text):
        raise InputError(f"{description} holds the control character U+{ord(match[0]):04X}")
