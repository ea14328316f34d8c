"""Resolving a pronoun's antecedents.

The editor has its own implementation; both run tests/cases/antecedents.json.
"""

from typing import NamedTuple

from corpus.document import Document
from corpus.markable import Markable
from corpus.roles import CATAPHORIC, FUNCTION, SPLIT, SPLIT_REFERENCE
from corpus.span import Span


class Antecedent(NamedTuple):
    markable: Markable
    # The markable's span, or one part of it where a discontinuous markable holds a split reference.
    span: Span


def antecedents(document: Document, pronoun: Markable) -> list[Antecedent]:
    """Return the targets of the pronoun's pointer, or else the antecedents that its set implies."""
    rules = document.scheme.rules
    if keys := rules.get_antecedent_keys(pronoun):
        targets = (document.by_key[key] for key in keys if key in document.by_key)
        return [Antecedent(target, target.span) for target in targets]

    members = [
        member
        for member in document.sets.get(pronoun.get_relation(rules.roles.chain), [])
        if member.id != pronoun.id
        and not (rules.roles.distinguishes_pronouns and document.is_pronoun(member))
    ]
    if not members:
        return []
    labels = document.labels(pronoun, suggestions=True)
    if rules.roles.get_canonical_value(SPLIT, labels) == SPLIT_REFERENCE:
        return [Antecedent(member, (part,)) for member in members for part in member.span]
    if rules.roles.get_canonical_value(FUNCTION, labels) == CATAPHORIC:
        nearest = next((member for member in members if member.start > pronoun.start), None)
    else:
        preceding_members = (member for member in members if member.start < pronoun.start)
        nearest = max(
            preceding_members, key=lambda member: (min(member.end, pronoun.start), member.start), default=None
        )
    return [Antecedent(nearest, nearest.span)] if nearest else []
