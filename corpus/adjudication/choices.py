"""Applying one annotator's choice to gold."""

import secrets

from msgspec.structs import replace

from corpus.adjudication.items import AdjudicationItem, AdjudicationItems
from corpus.document import Document
from corpus.markable import NO_RELATION, Key, Markable, format_pointer_value


def apply_choice(
    items: AdjudicationItems, gold: Document, item: AdjudicationItem, annotator: str
) -> dict[Key, Markable | None]:
    """Return the new states that give `gold` the annotator's version of `item`.

    `items` must have been built with `gold`. A state of None deletes the markable.
    """
    draft = _GoldDraft(items, gold, annotator)
    if annotator in item.choices:
        draft.copy_choice(item)
    elif item.gold:
        draft.remove(item.gold)
    return {key: state for key, state in draft.states.items() if state != gold.by_key.get(key)}


def _generate_name(prefix: str) -> str:
    """Return a random name, so that concurrent edits by two leads do not collide."""
    return f"{prefix}_{10**8 + secrets.randbelow(9 * 10**8)}"


class _GoldDraft:
    def __init__(self, items: AdjudicationItems, gold: Document, annotator: str) -> None:
        self.items, self.gold, self.annotator = items, gold, annotator
        self.states: dict[Key, Markable | None] = {}
        self._added_markables: dict[AdjudicationItem, Markable] = {}

    def remove(self, markable: Markable) -> None:
        self.states[markable.key] = None
        for referrer in self.gold.markables:
            for pointer in self.items.pointers:
                if referrer.key != markable.key and markable.key in (
                    targets := referrer.get_targets(pointer)
                ):
                    targets.remove(markable.key)
                    self._set_value(referrer, pointer, format_pointer_value(targets, level=referrer.level))
        self._rejoin_chain(markable)

    def _rejoin_chain(self, removed: Markable) -> None:
        """Link the mentions that pointed only to `removed` to what is left of its chain."""
        roles = self.gold.scheme.rules.roles
        referrers = [
            mention for mention in self.gold.mentions if mention.get_targets(roles.pointer) == [removed.key]
        ]
        if not (roles.pointer and referrers):
            return
        removed_targets = removed.get_targets(roles.pointer)
        set_members = self.gold.sets.get(removed.get_relation(roles.chain), [])
        candidates = [
            *(removed_targets if len(removed_targets) == 1 else ()),
            *(member.key for member in set_members if member.key != removed.key),
            referrers[0].key,
        ]
        for referrer in referrers:
            if referrer.key != candidates[0]:
                self._set_value(
                    referrer, roles.pointer, format_pointer_value(candidates[:1], level=referrer.level)
                )

    def copy_choice(self, item: AdjudicationItem) -> None:
        choice = item.choices[self.annotator]
        gold_markable = self._get_or_add_markable(item)
        set_values = {
            name: gold_markable.values[name] for name in self.items.sets if name in gold_markable.values
        }
        state = self._copy_without_links(choice, gold_markable.id)
        self.states[state.key] = replace(state, values=state.values | set_values)
        for pointer in self.items.pointers:
            targets = [
                self._get_or_add_target(target).key
                for target in self.items.get_targets(self.annotator, choice, pointer)
            ]
            if targets:
                self._set_value(state, pointer, format_pointer_value(targets, level=state.level))
        for attribute in self.items.sets:
            self._join_chain(item, state, attribute)

    def _join_chain(self, item: AdjudicationItem, state: Markable, attribute: str) -> None:
        """Join the set of the nearest earlier chain member, together with the later members that belong in
        it.
        """
        block = item.blocks[attribute]
        if block[0] is not item:
            return
        chain = item.chains[attribute].get(self.annotator, [item])
        index = chain.index(item)
        old_set_name = self._get_state(state).get_relation(attribute)
        later_items = [
            member
            for member in chain[index + 1 :]
            if old_set_name and member.gold and member.gold.get_relation(attribute) == old_set_name
        ]
        new_members = [state, *(member.gold for member in [*block[1:], *later_items] if member.gold)]
        set_name = _generate_name("set") if len(new_members) > 1 else ""
        if earlier_items := chain[:index]:
            anchor = self._get_or_add_markable(
                next((member for member in reversed(earlier_items) if member.gold), earlier_items[-1])
            )
            set_name = self._get_state(anchor).get_relation(attribute) or _generate_name("set")
            new_members.append(anchor)
        for markable in new_members:
            if set_name or self._get_state(markable).get_relation(attribute):
                self._set_value(markable, attribute, set_name or NO_RELATION)

    def _get_or_add_target(self, target: AdjudicationItem | Markable) -> Markable:
        if isinstance(target, AdjudicationItem):
            return self._get_or_add_markable(target)
        equivalents = (
            markable
            for markable in self.gold.markables
            if (markable.level, markable.span) == (target.level, target.span)
        )
        return next(equivalents, None) or self._add_markable(target)

    def _get_or_add_markable(self, item: AdjudicationItem) -> Markable:
        """Return gold's markable for `item`, adding a copy of the annotator's if gold has none."""
        if item.gold is None and item not in self._added_markables:
            self._added_markables[item] = self._add_markable(item.choices[self.annotator])
        return item.gold or self._added_markables[item]

    def _add_markable(self, markable: Markable) -> Markable:
        state = self._copy_without_links(markable, _generate_name("markable"))
        self.states[state.key] = state
        return state

    def _copy_without_links(self, markable: Markable, markable_id: str) -> Markable:
        """Return a copy without its comment, its unsure flag and its links, which use the annotator's ids."""
        level = next(candidate for candidate in self.gold.scheme.levels if candidate.name == markable.level)
        link_attributes = {
            attribute.name.lower() for attribute in level.attributes if attribute.kind in ("set", "pointer")
        }
        values = {name: value for name, value in markable.values.items() if name not in link_attributes}
        origins = {name: origin for name, origin in markable.origins.items() if name in values}
        return replace(markable, id=markable_id, values=values, origins=origins, comment="", unsure=False)

    def _get_state(self, markable: Markable) -> Markable:
        return self.states.get(markable.key) or markable

    def _set_value(self, markable: Markable, attribute: str, value: str) -> None:
        state = self._get_state(markable)
        self.states[markable.key] = replace(state, values=state.values | {attribute: value})
