"""The links that people made or confirmed, without unconfirmed suggestions."""

from collections.abc import Mapping

from corpus.antecedents import Antecedent, antecedents
from corpus.document import Document
from corpus.markable import Markable


def get_confirmed_antecedents(
    document: Document, pronoun: Markable, labels: Mapping[str, str]
) -> list[Antecedent]:
    """Return the confirmed antecedents of an anaphoric or cataphoric pronoun with these confirmed
    `labels`.
    """
    rules = document.scheme.rules
    link_attribute = rules.roles.pointer if pronoun.get_relation(rules.roles.pointer) else rules.roles.chain
    if link_attribute is None or pronoun.get_origin(link_attribute) == "automatic":
        return []
    if rules.roles.function and not rules.needs_antecedent(labels):
        return []
    return antecedents(document, pronoun)
