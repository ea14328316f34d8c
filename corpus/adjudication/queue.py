"""The disputes that a lead has to decide.

A decision is a markable of gold on the level DECISIONS. Its id contains the digest of the disputed
choices,
so it is saved and undone with the edit that applies it, and becomes stale when a choice changes.
"""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from corpus.adjudication.items import AdjudicationItem, AdjudicationItems
from corpus.antecedents import antecedents
from corpus.markable import Markable
from corpus.span import Span, overlaps

MAX_CHAIN_MEMBERS = 3


class Choice(Struct, kw_only=True):
    annotator: str
    # None if this annotator did not mark it.
    span: Span | None = None
    values: dict[str, str | None] = {}
    antecedents: list[Span] = []
    # The nearest earlier members of its chain.
    chain: list[Span] = []
    comment: str = ""
    unsure: bool = False


class Dispute(Struct, kw_only=True):
    # The id of the decision that settles it.
    id: str
    span: Span
    # The id of gold's markable for it, if there is one.
    gold: str | None
    reasons: list[str]
    # An annotator has changed it since it was merged or decided.
    changed: bool
    choices: list[Choice]


def compute_decision_id(items: AdjudicationItems, item: AdjudicationItem) -> str:
    return f"decision_{items.compute_digest(item)}"


def build_dispute_queue(
    items: AdjudicationItems, merged: Mapping[str, str], decisions: Iterable[Markable]
) -> list[Dispute]:
    """Return every dispute in text order, decided or not.

    `merged` is the initial `compute_agreed_digests`.
    """
    decision_ids = {item: compute_decision_id(items, item) for item in items.items}
    current_ids = set(decision_ids.values())
    stale_spans = [decision.span for decision in decisions if decision.id not in current_ids]
    merged_gold_ids = {f"decision_{digest}": gold_id for digest, gold_id in merged.items()}
    changed_gold_ids = {
        gold_id for dispute_id, gold_id in merged_gold_ids.items() if dispute_id not in current_ids
    }
    disputes = []
    for item, dispute_id in decision_ids.items():
        reasons = items.find_differences(item)
        was_merged = bool(item.gold and item.gold.id in changed_gold_ids)
        if reasons:
            is_changed = was_merged or any(overlaps(span, item.span) for span in stale_spans)
        elif item.choices:
            is_new_agreement = (
                dispute_id not in merged_gold_ids
                and not items.is_unused(item)
                and not _matches_gold(items, item)
            )
            is_changed = is_new_agreement or item.span in stale_spans
        else:
            is_changed = was_merged or item.span in stale_spans
        if reasons or is_changed:
            choices = [_build_choice(items, item, name) for name in items.annotations]
            gold_id = item.gold.id if item.gold else None
            disputes.append(
                Dispute(
                    id=dispute_id,
                    span=item.span,
                    gold=gold_id,
                    reasons=reasons,
                    changed=is_changed,
                    choices=choices,
                )
            )
    return disputes


def _matches_gold(items: AdjudicationItems, item: AdjudicationItem) -> bool:
    """Return whether gold already has the span, values and links that all annotators chose."""
    (name, choice), gold = next(iter(item.choices.items())), item.gold
    if gold is None or (gold.span, items.get_compared_values(name, gold)) != (
        choice.span,
        items.get_compared_values(name, choice),
    ):
        return False
    if not all(items.has_same_targets_in_gold(item, pointer) for pointer in items.pointers):
        return False
    return all(
        {member.gold and member.gold.get_relation(attribute) for member in block}
        == {gold.get_relation(attribute)}
        != {""}
        for attribute, block in item.blocks.items()
        if len(block) > 1
    )


def _build_choice(items: AdjudicationItems, item: AdjudicationItem, annotator: str) -> Choice:
    markable = item.choices.get(annotator)
    if markable is None:
        return Choice(annotator=annotator)
    targets = [
        target for pointer in items.pointers for target in items.get_targets(annotator, markable, pointer)
    ]
    earlier_spans: list[Span] = []
    for attribute in items.sets:
        member: AdjudicationItem | None = item
        while (
            member
            and (member := member.previous[attribute].get(annotator))
            and len(earlier_spans) < MAX_CHAIN_MEMBERS
        ):
            earlier_spans.append(member.choices[annotator].span)
    antecedent_spans = [
        (target.choices[annotator] if isinstance(target, AdjudicationItem) else target).span
        for target in targets
    ]
    document = items.annotations[annotator]
    if not antecedent_spans and not earlier_spans and document.is_pronoun(markable):
        # The antecedent of a cataphor is a later member of its set.
        antecedent_spans = [antecedent.span for antecedent in antecedents(document, markable)]
    return Choice(
        annotator=annotator,
        span=markable.span,
        values=items.get_compared_values(annotator, markable),
        antecedents=antecedent_spans,
        chain=earlier_spans,
        comment=markable.comment,
        unsure=markable.unsure,
    )
