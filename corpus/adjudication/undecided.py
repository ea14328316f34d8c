"""Gold without the values and links on which a decision is still open."""

from collections.abc import Collection

from msgspec.structs import replace

from corpus.adjudication.items import AdjudicationItem, AdjudicationItems
from corpus.adjudication.merge import remove_labels
from corpus.document import Document
from corpus.markable import Key, Markable


def clear_undecided(
    items: AdjudicationItems, gold: Document, open_items: Collection[AdjudicationItem]
) -> Document:
    """Return `gold` with only those values of `open_items` on which it and all annotators agree.

    `items` must have been built with `gold`.
    """
    states: dict[Key, Markable] = {}
    for item in open_items:
        if item.gold:
            states[item.gold.key] = _clear_disputed(items, item, item.gold)
    set_numbers = (
        name.rpartition("_")[2] for mention in gold.mentions for name in map(mention.get_relation, items.sets)
    )
    set_number = max(
        (int(number) for number in set_numbers if number.isdecimal() and len(number) < 100), default=0
    )
    for attribute in items.sets:
        for item in open_items:
            block = item.blocks[attribute]
            if not item.gold or (block and (block[0] is not item or not item.previous[attribute])):
                continue
            # The mentions that all annotators chain together leave the chain that only some joined them to.
            members = [
                member.gold
                for member in block or [item]
                if member.gold and member.gold.get_relation(attribute)
            ]
            set_number += 1
            for member in members:
                state = states.get(member.key, member)
                new_set = {attribute: f"set_{set_number}"} if len(members) > 1 else {}
                state = _remove_values(state, {attribute})
                states[member.key] = replace(state, values=state.values | new_set)
    return replace(gold, markables=[states.get(markable.key, markable) for markable in gold.markables])


def _clear_disputed(items: AdjudicationItems, item: AdjudicationItem, markable: Markable) -> Markable:
    is_marked_by_all = len(item.choices) == len(items.annotations)
    gold_values = items.get_compared_values(next(iter(items.annotations)), markable)
    chosen_values = [items.get_compared_values(name, choice) for name, choice in item.choices.items()]
    disputed = {
        name
        for name, value in gold_values.items()
        if any(values.get(name) != value for values in chosen_values)
        or (not is_marked_by_all and name != items.rules.roles.mention)
    }
    disputed_pointers = {
        pointer
        for pointer in items.pointers
        if not (
            is_marked_by_all
            and items.is_pointer_agreed(item, pointer)
            and items.has_same_targets_in_gold(item, pointer)
        )
    }
    state = _remove_values(markable, disputed_pointers | disputed.intersection(items.texts))
    return remove_labels(
        state, disputed, rules=items.rules, form=items.first_document.tokens.get_form(markable.span)
    )


def _remove_values(markable: Markable, names: Collection[str]) -> Markable:
    return replace(
        markable,
        values={name: value for name, value in markable.values.items() if name not in names},
        origins={name: origin for name, origin in markable.origins.items() if name not in names},
    )
