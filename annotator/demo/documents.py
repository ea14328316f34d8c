"""From the demo's bracketed texts to documents."""

import re

from msgspec.structs import replace

from annotator.demo.source import DemoMention, DemoSide
from corpus.document import Document
from corpus.markable import Markable, Origin
from corpus.roles import SIMPLE_ANTECEDENT, SPLIT_REFERENCE
from corpus.scheme import Scheme

CERTAIN = "certain"


def build_starting_point(side: DemoSide, *, name: str, language: str, scheme: Scheme) -> Document:
    """Return the document as the pre-marking pipeline would produce it."""
    markables = []
    for number, mention in enumerate(side.mentions, 1):
        suggestions = _parse_value_names(mention.columns[0]) if mention.is_pronoun else []
        values = {"mention": "pronoun" if mention.is_pronoun else "np"}
        values |= _map_values_to_attributes(
            [suggestion for suggestion in suggestions if suggestion != CERTAIN], scheme
        )
        markables.append(
            Markable(
                id=f"markable_{number}",
                span=((mention.start, mention.end),),
                values=values,
                origins=dict.fromkeys(values, "automatic"),
                certain=CERTAIN in suggestions,
                head=None if mention.is_pronoun else mention.anchor,
            )
        )
    return Document(name=name, language=language, tokens=side.tokens, scheme=scheme, markables=markables)


def apply_label_column(base_document: Document, side: DemoSide, column: int) -> Document:
    """Return `base_document` with the labels of `column`, counted from 1."""
    pairs = list(zip(side.mentions, base_document.markables, strict=True))
    markable_ids = {mention.name: markable.id for mention, markable in pairs if mention.name}
    set_ids: dict[str, str] = {}
    markables = [
        _apply_labels(base_document, markable, _get_column_labels(mention, column), markable_ids, set_ids)
        if mention.is_pronoun and not markable.certain
        else markable
        for mention, markable in pairs
    ]
    return replace(base_document, markables=markables)


def _get_column_labels(mention: DemoMention, column: int) -> str:
    """A column that is left out repeats the one before it."""
    return mention.columns[1 : column + 1][-1]


def _apply_labels(
    base_document: Document,
    suggested: Markable,
    labels: str,
    markable_ids: dict[str, str],
    set_ids: dict[str, str],
) -> Markable:
    values = {"mention": "pronoun"} | _map_values_to_attributes(
        _parse_value_names(labels), base_document.scheme
    )
    if targets := re.findall(r">(\w+)", labels):
        values["antecedent"] = ";".join(markable_ids[target] for target in targets)
        if base_document.scheme.rules.roles.split:
            values["split"] = SPLIT_REFERENCE if len(targets) > 1 else SIMPLE_ANTECEDENT
    for referent in re.findall(r"~(\w+)", labels):
        values["coref_class"] = set_ids.setdefault(referent, f"set_{len(set_ids) + 1}")
    origins: dict[str, Origin] = {
        name: "accepted" for name, value in values.items() if suggested.values.get(name) == value
    }
    return replace(suggested, values=values, origins=origins)


def _parse_value_names(column: str) -> list[str]:
    return [name.strip() for name in re.sub(r"[>~]\w+", "", column).split(",") if name.strip()]


def _map_values_to_attributes(names: list[str], scheme: Scheme) -> dict[str, str]:
    """Return `names` by attribute. In the ParCor schemes, a value name determines its attribute."""
    attributes = (attribute for attribute in scheme.rules.level.attributes if attribute.name != "mention")
    attribute_by_value = {
        value.name: attribute.name for attribute in attributes for value in attribute.values
    }
    return {attribute_by_value[name]: name for name in names}
