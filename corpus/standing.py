"""Separating a markable's confirmed values from the pipeline's suggestions."""

from typing import NamedTuple

from msgspec.structs import replace

from corpus.document import Document
from corpus.markable import Markable, Origin
from corpus.rules import Rules


class Standing(NamedTuple):
    """A mention's labels and free text. Its sets and pointers are for `chains` and `antecedents`."""

    values: dict[str, str]
    # The origins of non-manual values, and of a suggested link that was accepted.
    origins: dict[str, Origin]
    offers: dict[str, str]


def get_suggested_names(markable: Markable, rules: Rules) -> list[str]:
    """Return the attributes whose automatic value is unconfirmed."""
    return rules.get_suggested_names(markable)


def standing(document: Document, markable: Markable) -> Standing:
    """Return the confirmed values and the suggestions. Nominal values are in lower case; unlabelled are
    omitted.
    """
    rules = document.scheme.rules
    suggested_names = get_suggested_names(markable, rules)
    applicable = rules.get_applicable_attributes(markable, document.tokens.get_form(markable.span))
    effective_values = markable.values
    if rules.has_implied_labels(markable):
        defaults = {
            name: value for name, value in document.labels(markable, suggestions=True).items() if value
        }
        effective_values = defaults | {name: value for name, value in effective_values.items() if value}
    values, suggestions = {}, {}
    for name, value in effective_values.items():
        if attribute := applicable.get(name):
            value = value.lower() if attribute.kind == "nominal" else value
            if attribute.kind in ("set", "pointer") or value == attribute.unlabelled:
                continue
        elif name in (rules.roles.chain, rules.roles.pointer) or value.lower() in ("none", "empty"):
            continue
        if value and (
            name in suggested_names or (attribute is None and markable.get_origin(name) == "automatic")
        ):
            suggestions[name] = value
        elif value:
            values[name] = value
    origins = {name: origin for name, origin in markable.origins.items() if origin != "manual"}
    links = [
        name for name in (rules.roles.chain, rules.roles.pointer) if name and markable.get_relation(name)
    ]
    reported_names = [*values, *(name for name in links if origins.get(name) == "accepted")]
    return Standing(values, {name: origins[name] for name in reported_names if name in origins}, suggestions)


def remove_suggested_links(document: Document) -> Document:
    """Return `document` with only those sets and pointers that a person made or confirmed."""
    roles = document.scheme.rules.roles
    link_names = [name for name in (roles.chain, roles.pointer) if name]
    changed_markables = {
        markable.key: replace(
            markable, values={name: value for name, value in markable.values.items() if name not in links}
        )
        for markable in document.markables
        if not markable.origins.keys().isdisjoint(link_names)
        and (links := [name for name in link_names if markable.get_origin(name) == "automatic"])
    }
    return (
        replace(document, markables=list((document.by_key | changed_markables).values()))
        if changed_markables
        else document
    )
