"""Building the initial gold from what all annotators agree on."""

from collections.abc import Collection

from msgspec.structs import replace

from corpus.adjudication.items import AdjudicationItem, AdjudicationItems
from corpus.document import Document
from corpus.markable import Key, Markable, Origin, format_pointer_value
from corpus.rules import Rules

_ORIGINS_BY_PRECEDENCE: list[Origin] = ["manual", "accepted", "automatic"]


def merge_annotations(items: AdjudicationItems) -> Document:
    """Return the markables, values and links that all annotators share. Other levels come from the first."""
    first, level = items.first_document, items.first_document.scheme.level
    first_annotator = next(iter(items.annotations))
    shared_items = [item for item in items.items if len(item.choices) == len(items.annotations)]
    other_level_markables = [markable for markable in first.markables if markable.level != level]
    kept_keys = {markable.key for markable in other_level_markables} | {
        item.choices[first_annotator].key for item in shared_items
    }
    set_numbers: dict[AdjudicationItem, int] = {}
    markables = []
    for item in shared_items:
        markable = item.choices[first_annotator]
        values = _find_agreed_values(items, item, first_annotator)
        for pointer in items.pointers:
            targets = markable.get_targets(pointer)
            if targets and items.is_pointer_agreed(item, pointer) and kept_keys.issuperset(targets):
                values[pointer] = markable.values[pointer]
        for name, block in item.blocks.items():
            if len(block) > 1:
                values[name] = f"set_{set_numbers.setdefault(block[0], len(set_numbers) + 1)}"
        origins = {
            name: min(
                (choice.get_origin(name) for choice in item.choices.values()),
                key=_ORIGINS_BY_PRECEDENCE.index,
            )
            for name in values
        }
        agreed = replace(
            markable,
            values=values,
            origins={name: origin for name, origin in origins.items() if origin != "manual"},
            certain=all(choice.certain for choice in item.choices.values()),
            comment="",
            unsure=False,
        )
        markables.append(_unlabel_disputed(items, item, agreed, first_annotator))
    return replace(
        first,
        markables=markables
        + [_remove_dangling_targets(markable, kept_keys, first) for markable in other_level_markables],
    )


def _find_agreed_values(
    items: AdjudicationItems, item: AdjudicationItem, first_annotator: str
) -> dict[str, str]:
    markable = item.choices[first_annotator]
    choice_labels = [
        items.annotations[name].labels(choice, suggestions=True) for name, choice in item.choices.items()
    ]
    values = {}
    for name, value in markable.values.items():
        stored_values = {choice.values.get(name, "").lower() for choice in item.choices.values()}
        effective_values = {labels.get(name) for labels in choice_labels}
        if name not in items.pointers + items.sets and (
            len(stored_values) == 1 or (len(effective_values) == 1 and None not in effective_values)
        ):
            values[name] = value
    return values


def _unlabel_disputed(
    items: AdjudicationItems, item: AdjudicationItem, agreed: Markable, first_annotator: str
) -> Markable:
    form = items.first_document.tokens.get_form(agreed.span)
    labels = [items.rules.get_labels(choice, form) for choice in item.choices.values()]
    original = item.choices[first_annotator]
    disputed = {
        name
        for name in items.rules.get_labels(original, form)
        if name not in agreed.values and len({choice_labels.get(name) for choice_labels in labels}) > 1
    }
    # With the first annotator's values, so that `remove_labels` can tell what depended on a disputed
    # attribute.
    first_values = {name: original.values[name] for name in disputed & original.values.keys()}
    state = replace(agreed, values=agreed.values | first_values)
    return remove_labels(state, disputed, rules=items.rules, form=form)


def remove_labels(markable: Markable, names: Collection[str], *, rules: Rules, form: str) -> Markable:
    """`markable` without a label for the nominal attributes `names`, and without what depended on them.

    An absent value would read as the scheme's first. So an attribute that has no placeholder for
    "unlabelled" keeps that value as a suggestion, which counts nowhere until a person confirms it.
    """
    previously_applicable = rules.get_applicable_attributes(markable, form)
    attributes = {
        name: previously_applicable[name]
        for name in names
        if name in previously_applicable and previously_applicable[name].kind == "nominal"
    }
    if not attributes:
        return markable
    values = markable.values | {
        name: attribute.unlabelled or attribute.values[0].name for name, attribute in attributes.items()
    }
    origins: dict[str, Origin] = {
        name: origin for name, origin in markable.origins.items() if name not in attributes
    }
    origins |= {name: "automatic" for name, attribute in attributes.items() if not attribute.unlabelled}
    applicable = rules.get_applicable_attributes(replace(markable, values=values), form)
    values = {
        name: value
        for name, value in values.items()
        if name in applicable or name not in previously_applicable
    }
    origins = {name: origin for name, origin in origins.items() if name in values}
    return replace(markable, values=values, origins=origins, certain=False)


def _remove_dangling_targets(markable: Markable, kept_keys: set[Key], document: Document) -> Markable:
    attributes = next(level.attributes for level in document.scheme.levels if level.name == markable.level)
    repaired = {
        name: format_pointer_value(
            [key for key in markable.get_targets(name) if key in kept_keys], level=markable.level
        )
        for name in (attribute.name.lower() for attribute in attributes if attribute.kind == "pointer")
        if not kept_keys.issuperset(markable.get_targets(name))
    }
    return replace(markable, values=markable.values | repaired)


def compute_agreed_digests(items: AdjudicationItems) -> dict[str, str]:
    """Return the gold markable's id by digest, for each item that needs no decision."""
    return {
        items.compute_digest(item): item.gold.id
        for item in items.items
        if item.gold and item.choices and not items.find_differences(item)
    }
