"""Checks of a pronoun's link. frontend/src/model/checks.ts repeats them; both run tests/cases/links.json."""

from typing import Literal

from corpus.antecedents import Antecedent
from corpus.document import Document
from corpus.markable import Markable
from corpus.roles import ANAPHORIC, CATAPHORIC, FUNCTION, NO_EXPLICIT_ANTECEDENT, SPLIT

LinkErrorKind = Literal["unlinked", "direction", "distant"]


def find_link_error(
    document: Document, pronoun: Markable, canonical_labels: dict[str, str], antecedents: list[Antecedent]
) -> LinkErrorKind | None:
    """Return the possible error in the link from `pronoun` to `antecedents`, or None.

    `canonical_labels` maps attribute roles to value roles.
    """
    tokens, roles = document.tokens, document.scheme.rules.roles
    function = canonical_labels.get(FUNCTION)
    if function not in (ANAPHORIC, CATAPHORIC) or not (roles.pointer or roles.chain):
        return None
    if canonical_labels.get(SPLIT) == NO_EXPLICIT_ANTECEDENT:
        return None
    targets = [antecedent.markable for antecedent in antecedents]
    if not targets and not pronoun.get_relation(roles.pointer):
        # A set may hold only pronouns, as when it begins with "somebody", or NPs on the wrong side.
        set_members = document.sets.get(pronoun.get_relation(roles.chain), [])
        targets = [member for member in set_members if member.id != pronoun.id]
    if not targets:
        return "unlinked"
    is_cataphoric = function == CATAPHORIC
    if all((target.start > pronoun.start) != is_cataphoric for target in targets):
        return "direction"
    last_tokens = (antecedent.span[-1][1] - 1 for antecedent in antecedents)
    if is_cataphoric and any(
        tokens.sentence_of(token_index) > tokens.sentence_of(pronoun.start) for token_index in last_tokens
    ):
        return "distant"
    return None
