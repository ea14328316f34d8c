"""An annotation's confirmed labels under ParCor's canonical names."""

from corpus.document import Document
from corpus.markable import Markable
from corpus.roles import ATTRIBUTE_ROLES, propose_value_role
from corpus.standing import standing


def get_canonical_labels(document: Document, markable: Markable) -> dict[str, str]:
    """Return the confirmed labels of `markable` by attribute role, without suggestions.

    A ParCor label that the scheme does not declare, as in ParCorFull 2017, has no stored role and
    is read by its name.
    """
    rules = document.scheme.rules
    labels = standing(document, markable).values
    canonical_labels = rules.roles.canonicalize_labels(labels)
    for name in labels.keys() & ATTRIBUTE_ROLES.keys():
        is_declared = any(
            value.name.lower() == labels[name].lower()
            for attribute in rules.level.attributes
            if attribute.name.lower() == name
            for value in attribute.values
        )
        if not is_declared and (value_role := propose_value_role((name,), labels[name])):
            canonical_labels[name] = value_role
    return canonical_labels
