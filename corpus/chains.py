"""Chains: the mentions of one entity."""

from collections import Counter

from corpus.document import Document
from corpus.markable import NO_RELATION, Key, Markable


def chains(document: Document) -> list[list[Markable]]:
    """Return the groups of two or more mentions that sets and pointers join, in text order.

    A pointer with several targets is a split reference, and joins nothing: John and Mary stay apart.
    """
    parents: dict[Key, Key] = {}

    def find_root(key: Key) -> Key:
        while (parent_key := parents.get(key, key)) != key:
            parents[key] = parents.get(parent_key, parent_key)
            key = parent_key
        return key

    for first, *other_members in document.sets.values():
        for member in other_members:
            parents[find_root(member.key)] = find_root(first.key)
    pointer = document.scheme.rules.roles.pointer
    for mention in (candidate for candidate in document.mentions if pointer in candidate.values):
        targets = document.scheme.rules.get_antecedent_keys(mention)
        if len(targets) == 1 and targets[0] in document.by_key:
            parents[find_root(mention.key)] = find_root(targets[0])

    groups: dict[Key, list[Markable]] = {}
    for key in sorted({*parents, *parents.values()}, key=lambda key: (document.by_key[key].span, key)):
        groups.setdefault(find_root(key), []).append(document.by_key[key])
    return [group for group in groups.values() if len(group) > 1]


def compute_set_changes(document: Document) -> dict[str, str]:
    """Return the new set values, by markable id, that make the sets consistent with the pointers.

    Where a scheme has both, a link is stored only as a pointer, so that it touches one markable.
    Each linked mention without a set joins its chain's set, and a set of one member is dissolved.
    """
    attribute = document.scheme.rules.roles.chain
    if attribute is None:
        return {}
    numbers = (name.rpartition("_")[2] for name in document.sets)
    last_set_number = max(
        (int(number) for number in numbers if number.isdecimal() and len(number) < 100), default=0
    )
    set_names = {member.id: name for name, members in document.sets.items() for member in members}
    changes: dict[str, str] = {}
    for chain in chains(document) if document.scheme.rules.roles.pointer else ():
        members = [member for member in chain if member.level == document.scheme.level]
        name = next((set_names[member.id] for member in members if member.id in set_names), None)
        if name is None and len(members) > 1:
            last_set_number += 1
            name = f"set_{last_set_number}"
        changes |= {member.id: name for member in members if name and member.id not in set_names}
    set_sizes = Counter((set_names | changes).values())
    return changes | {
        markable_id: NO_RELATION for markable_id, name in set_names.items() if set_sizes[name] == 1
    }
