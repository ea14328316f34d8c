"""The markables of several annotations, matched up, and the differences between them."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import msgspec

from corpus.adjudication.matching import convert_sets_to_pointers, match_markables
from corpus.document import Document
from corpus.markable import Key, Markable
from corpus.roles import FUNCTION
from corpus.span import Span

# The name under which gold is matched with the annotations. No account can have it.
GOLD = "(gold)"
NOT_SURE = "not sure. help!"


@dataclass(eq=False)
class AdjudicationItem:
    """One markable, with each annotator's version of it and gold's."""

    choices: dict[str, Markable]
    gold: Markable | None
    # By set attribute and annotator: the items of that annotator's chain, in text order.
    chains: dict[str, dict[str, list["AdjudicationItem"]]] = field(default_factory=dict)
    # By set attribute: the items that all annotators put in one chain with this one, itself included.
    blocks: dict[str, list["AdjudicationItem"]] = field(default_factory=dict)
    # By set attribute and annotator: the member of the chain before this one.
    previous: dict[str, dict[str, "AdjudicationItem"]] = field(default_factory=dict)

    @property
    def span(self) -> Span:
        return next(markable for markable in (*self.choices.values(), self.gold) if markable).span


class AdjudicationItems:
    """The matched markables of `annotations` and `gold`, which must share their tokens and scheme."""

    def __init__(self, annotations: Mapping[str, Document], gold: Document | None = None) -> None:
        self.annotations = {
            name: convert_sets_to_pointers(document) for name, document in annotations.items()
        }
        self.first_document = next(iter(self.annotations.values()))
        self.gold = gold
        self._values: dict[int, dict[str, str | None]] = {}
        self.rules = self.first_document.scheme.rules
        matches = match_markables(self.annotations | ({GOLD: gold} if gold else {}))
        self.items = [AdjudicationItem(gold=match.pop(GOLD, None), choices=match) for match in matches]
        self.items_by_key = {
            (name, markable.key): item for item in self.items for name, markable in item.choices.items()
        }
        attributes = self.rules.level.attributes
        self.pointers, self.sets, self.texts = (
            list(dict.fromkeys(attribute.name.lower() for attribute in attributes if attribute.kind == kind))
            for kind in ("pointer", "set", "freetext")
        )
        for attribute in self.sets:
            self._find_chains(attribute)

    def _find_chains(self, attribute: str) -> None:
        chains: dict[tuple[str, str], list[AdjudicationItem]] = {}
        blocks: dict[tuple[str, ...], list[AdjudicationItem]] = {}
        for item in self.items:
            set_names = {
                name: set_name
                for name, markable in item.choices.items()
                if (set_name := markable.get_relation(attribute))
            }
            item_chains = item.chains[attribute] = {
                name: chains.setdefault((name, set_names[name]), []) for name in set_names
            }
            item.previous[attribute] = {name: chain[-1] for name, chain in item_chains.items() if chain}
            is_chained_by_all = len(set_names) == len(self.annotations)
            item.blocks[attribute] = (
                blocks.setdefault(tuple(set_names.values()), []) if is_chained_by_all else []
            )
            for members in (*item_chains.values(), item.blocks[attribute]):
                members.append(item)

    def get_compared_values(self, name: str, markable: Markable) -> dict[str, str | None]:
        """Return the values of `markable` to compare. An unconfirmed suggestion is None.

        `name` is an annotator's name.
        """
        # Keyed by identity, since gold's markables are passed too. The documents keep them alive.
        if id(markable) not in self._values:
            self._values[id(markable)] = self._compute_compared_values(name, markable)
        return self._values[id(markable)]

    def _compute_compared_values(self, name: str, markable: Markable) -> dict[str, str | None]:
        labels = self.annotations[name].labels(markable, suggestions=True)
        if not markable.certain:
            suggested_attributes = {
                attribute for attribute in labels if markable.get_origin(attribute) == "automatic"
            } - {self.rules.roles.mention}
            labels |= dict.fromkeys(suggested_attributes)
        return labels | {
            attribute: text for attribute in self.texts if (text := markable.values.get(attribute))
        }

    def get_targets(self, name: str, markable: Markable, pointer: str) -> list["AdjudicationItem | Markable"]:
        """Return the targets of `pointer` in annotator `name`'s `markable`: items, or markables of other
        levels.
        """
        markables_by_key = self.annotations[name].by_key
        return [
            self.items_by_key.get((name, key)) or markables_by_key[key]
            for key in markable.get_targets(pointer)
            if key in markables_by_key
        ]

    def is_pointer_agreed(self, item: AdjudicationItem, pointer: str) -> bool:
        target_sets = {
            frozenset(
                target if isinstance(target, AdjudicationItem) else (target.level, target.span)
                for target in self.get_targets(name, markable, pointer)
            )
            for name, markable in item.choices.items()
        }
        return len(target_sets) <= 1

    def has_same_targets_in_gold(self, item: AdjudicationItem, pointer: str) -> bool:
        """Whether gold's markable for `item` points where the first annotator's does."""
        name, choice = next(iter(item.choices.items()))
        targets = (
            target.gold if isinstance(target, AdjudicationItem) else target
            for target in self.get_targets(name, choice, pointer)
        )
        return item.gold is not None and {target and target.key for target in targets} == set(
            item.gold.get_targets(pointer)
        )

    @cached_property
    def _pointer_targets(self) -> set[tuple[str, Key]]:
        return {
            (name, key)
            for name, document in self.annotations.items()
            for markable in document.markables
            for pointer in self.pointers
            for key in markable.get_targets(pointer)
        }

    def is_unused(self, item: AdjudicationItem) -> bool:
        """Return whether `item` is a pre-marked NP that nobody linked or changed. It needs no decision."""
        return all(
            markable.get_origin(self.rules.roles.mention or "") == "automatic"
            and not self.first_document.is_pronoun(markable)
            and (name, markable.key) not in self._pointer_targets
            and not any(len(chains.get(name, ())) > 1 for chains in item.chains.values())
            and not (markable.comment or markable.unsure)
            for name, markable in item.choices.items()
        )

    def find_differences(self, item: AdjudicationItem) -> list[str]:
        """Return the reasons why `item` needs a decision, or [] if it needs none."""
        if self.is_unused(item):
            return []
        choices = item.choices.values()
        values = [self.get_compared_values(name, markable) for name, markable in item.choices.items()]
        conditions = {
            "marked by some only": len(choices) < len(self.annotations),
            "span": len({markable.span for markable in choices}) > 1,
            "values": any(choice_values != values[0] for choice_values in values),
            "antecedent": not all(self.is_pointer_agreed(item, pointer) for pointer in self.pointers),
            "chain": any(item.previous[name] and item.blocks[name][0] is item for name in self.sets),
            "not sure": any(markable.unsure for markable in choices)
            or any(
                self.rules.roles.get_canonical_value(FUNCTION, choice_values) == NOT_SURE
                for choice_values in values
            ),
            "comment": any(markable.comment for markable in choices),
        }
        return [reason for reason, applies in conditions.items() if applies]

    def compute_digest(self, item: AdjudicationItem) -> str:
        """Return a digest of the annotators' choices. It contains no position, so it survives a token fix."""
        choices = [
            (
                (
                    name,
                    markable.id,
                    self.first_document.tokens.get_form(markable.span),
                    markable.comment,
                    markable.unsure,
                ),
                sorted(self.get_compared_values(name, markable).items()),
                [sorted(markable.get_targets(pointer)) for pointer in self.pointers],
                [
                    previous_items[name].choices[name].id if name in previous_items else None
                    for previous_items in item.previous.values()
                ],
            )
            for name, markable in sorted(item.choices.items())
        ]
        return hashlib.sha256(msgspec.json.encode(choices or [item.gold and item.gold.id])).hexdigest()[:16]
