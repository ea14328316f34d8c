"""JSON Lines: one annotated document a line. docs/exports.md describes the fields."""

from collections.abc import Mapping
from typing import Any

import msgspec

from corpus.alignment import Alignment
from corpus.antecedents import antecedents
from corpus.chains import chains
from corpus.document import Document
from corpus.markable import Markable
from corpus.standing import remove_suggested_links, standing


def write_line(
    document: Document, alignments: Mapping[str, Alignment], metadata: Mapping[str, object]
) -> bytes:
    """Return `document` as one JSON line.

    `alignments` are from `document`, by target language. `metadata` is added to the top-level fields.
    """
    document = remove_suggested_links(document)
    tokens = document.tokens
    line = {
        "text": document.name,
        "language": document.language,
        **metadata,
        "scheme": document.scheme.name,
        "words": tokens.words,
        "sentences": tokens.sentences,
        "paragraph_starts": tokens.paragraph_starts,
        "no_space_after": tokens.no_space_after,
        "mentions": [_serialize_mention(document, mention) for mention in document.mentions],
        "chains": [[_get_qualified_id(document, member) for member in chain] for chain in chains(document)],
        "other_markables": [
            {
                "id": _get_qualified_id(document, markable),
                "span": markable.span,
                "values": markable.values,
                "origins": markable.origins,
            }
            for markable in document.markables
            if markable.level != document.scheme.level
        ],
        "alignments": {
            language: {
                "sentences": alignment.groups,
                "words": alignment.links,
                "has_all_words": alignment.has_all_links,
            }
            for language, alignment in alignments.items()
        },
    }
    return msgspec.json.encode(line) + b"\n"


def _get_qualified_id(document: Document, markable: Markable) -> str:
    return markable.id if markable.level == document.scheme.level else f"{markable.level}:{markable.id}"


def _serialize_mention(document: Document, mention: Markable) -> dict[str, Any]:
    rules = document.scheme.rules
    values, origins, suggestions = standing(document, mention)
    is_pronoun = document.is_pronoun(mention)
    linked = antecedents(document, mention) if is_pronoun or mention.get_relation(rules.roles.pointer) else []
    return {
        "id": mention.id,
        "span": mention.span,
        "text": document.tokens.text(mention.span),
        "head": mention.head,
        "pronoun": is_pronoun,
        "values": values,
        "origins": dict.fromkeys(values, "manual") | origins,
        "offers": suggestions,
        "antecedents": [
            {"id": _get_qualified_id(document, antecedent.markable), "span": antecedent.span}
            for antecedent in linked
        ],
        "unsure": mention.unsure,
        "comment": mention.comment,
    }
