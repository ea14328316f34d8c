"""Changing a stored scheme, and moving documents to another."""

from msgspec.structs import replace

from annotator.schemes import changing
from annotator.schemes.answers import Answer
from annotator.schemes.proposals import (
    AttributeChange,
    AttributeProposal,
    DocumentMove,
    MoveProposal,
)
from corpus.scheme_changes.editing import build_attribute_draft


def build_answers(choices):
    return [Answer("coref", usage, target) for usage, target in (choices or {}).items()]


def build_move_proposal(document, target, choices=None):
    source = document.annotations.first().scheme
    change_request = DocumentMove(
        source.digest + target.digest, target.pk, [document.pk], build_answers(choices), True
    )
    return MoveProposal(source, target, change_request)


def move_document(document, target, choices=None):
    changing.apply(build_move_proposal(document, target, choices))


def build_function_change(stored, old, new):
    """Renames a value of the second attribute, or removes it."""
    level = stored.scheme.rules.level
    draft = build_attribute_draft(level, 1)
    values = [
        replace(value, name=new) if value.name == old else value
        for value in draft.values
        if new or value.name != old
    ]
    return AttributeChange(stored.digest, 1, replace(draft, values=values), apply=True)


def apply_change(stored, change, choices=None):
    return changing.apply(AttributeProposal(stored, replace(change, choices=build_answers(choices)))).effects
