"""Comparing a stored annotation with the same annotation after another tool has saved it."""

from collections.abc import Set

from msgspec.structs import replace

from corpus.chains import chains
from corpus.document import Document
from corpus.markable import NO_RELATION, Key, Markable
from corpus.rules import Rules


def find_changes(stored: Document, imported: Document, levels: Set[str]) -> dict[Key, Markable | None]:
    """Return the states that give `stored` the meaning of `imported` on `levels`; None is a deletion.

    What MMAX2 does when it validates and saves is no change: writing default values, changing
    letter case, renumbering sets, and dropping values that do not apply or are outside the scheme.
    """
    rules = {level.name: imported.scheme.build_rules(level.name) for level in imported.scheme.levels}
    changes: dict[Key, Markable | None] = {
        key: None for key in stored.by_key if key[0] in levels and key not in imported.by_key
    }
    chain_attribute = imported.scheme.rules.roles.chain
    for key, markable in imported.by_key.items():
        before = stored.by_key.get(key)
        if key[0] not in levels or before == markable:
            continue
        ignored = chain_attribute if key[0] == imported.scheme.level else None
        form = imported.tokens.get_form(markable.span)
        if before is None or not _has_same_meaning(before, markable, rules[key[0]], form, ignored):
            changes[key] = markable
    if chain_attribute and (changes or _get_partition(stored) != _get_partition(imported)):
        # Set names are comparable only within one file, so they are all taken from `imported`.
        for markable in imported.mentions:
            before = stored.by_key.get(markable.key)
            set_name = markable.get_relation(chain_attribute)
            if before and markable.key not in changes and before.get_relation(chain_attribute) != set_name:
                values = before.values | {chain_attribute: set_name or NO_RELATION}
                changes[markable.key] = replace(before, values=values)
    return changes


def _get_partition(document: Document) -> set[frozenset[Key]]:
    return {frozenset(member.key for member in chain) for chain in chains(document)}


def _has_same_meaning(
    before: Markable, after: Markable, rules: Rules, form: str, ignored: str | None
) -> bool:
    if (before.span, before.comment, before.unsure) != (after.span, after.comment, after.unsure):
        return False
    applicable = rules.get_applicable_attributes(after, form)
    for name in {*applicable, *after.values} - {ignored or ""}:
        attribute = applicable.get(name)
        old_value, new_value = before.values.get(name, ""), after.values.get(name, "")
        if attribute is None:
            defaults = {
                candidate.values[0].name
                for candidate in rules.level.attributes
                if candidate.name.lower() == name and candidate.values
            }
            is_same = new_value.lower() in {old_value.lower(), "", NO_RELATION, *map(str.lower, defaults)}
        elif attribute.kind == "nominal":
            default = attribute.values[0].name if attribute.values else ""
            is_same = (old_value or default).lower() == (new_value or default).lower()
        elif attribute.kind == "freetext":
            is_same = new_value in (old_value, old_value.lower())
        else:
            is_same = set(before.get_targets(name)) == set(after.get_targets(name))
        is_suggestion = (before.get_origin(name) == "automatic", after.get_origin(name) == "automatic")
        if not is_same or (attribute and is_suggestion[0] != is_suggestion[1]):
            return False
    return True
