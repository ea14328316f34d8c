"""Whether a document is a labelled corpus, or only a text that is ready for annotators."""

from corpus.document import Document
from corpus.markable import NO_RELATION, Markable


def is_labelled(document: Document) -> bool:
    """Return whether manually labelled or linked mentions outnumber the unconfirmed pre-marked pronouns."""
    rules = document.scheme.rules
    empty_values = {"", "none", NO_RELATION, *(attribute.unlabelled for attribute in rules.level.attributes)}

    def has_label(mention: Markable) -> bool:
        return any(
            name != rules.roles.mention
            and mention.get_origin(name) != "automatic"
            and value.lower() not in empty_values
            for name, value in mention.values.items()
        )

    balance = 0
    for mention in document.mentions:
        if has_label(mention):
            balance += 1
        elif mention.origins and not mention.certain and document.is_pronoun(mention):
            balance -= 1
    return balance > 0
