"""Matching up the markables of several annotations."""

from collections.abc import Callable, Mapping

from msgspec.structs import replace

from corpus.antecedents import antecedents
from corpus.document import Document
from corpus.markable import NO_RELATION, Markable, format_pointer_value
from corpus.span import overlaps

# At most one markable from each annotation, by its name.
Match = dict[str, Markable]

# Keys on which markables may match, strongest first. The second argument is whether it is a pronoun.
_MATCH_KEYS: list[Callable[[Markable, bool], object]] = [
    lambda markable, is_pronoun: (markable.span, is_pronoun),
    lambda markable, _: markable.span,
    lambda markable, is_pronoun: (markable.id, is_pronoun),
    lambda markable, is_pronoun: (markable.start, is_pronoun),
    lambda markable, is_pronoun: (markable.end, is_pronoun),
]


def match_markables(annotations: Mapping[str, Document]) -> list[Match]:
    """Match markables with equal spans, then overlapping ones of one kind that share an id or a boundary."""
    matches: list[Match] = []
    pronoun_ids = {
        name: {pronoun.id for pronoun in document.pronouns} for name, document in annotations.items()
    }
    for name, document in annotations.items():
        pending, open_matches = document.mentions, matches
        for get_key in _MATCH_KEYS:
            matches_by_key: dict[object, list[Match]] = {}
            for match in open_matches:
                for key in {
                    get_key(member, member.id in pronoun_ids[annotator])
                    for annotator, member in match.items()
                }:
                    matches_by_key.setdefault(key, []).append(match)
            unmatched = []
            for markable in pending:
                candidates = matches_by_key.get(get_key(markable, markable.id in pronoun_ids[name]), [])
                if best_match := _find_best_match(
                    markable, [match for match in candidates if name not in match]
                ):
                    best_match[name] = markable
                else:
                    unmatched.append(markable)
            pending, open_matches = unmatched, [match for match in open_matches if name not in match]
        matches += [{name: markable} for markable in pending]
    return sorted(matches, key=lambda match: next(iter(match.values())).span)


def _find_best_match(markable: Markable, candidates: list[Match]) -> Match | None:
    """Return the overlapping candidate with the same id, or else the first that overlaps `markable`."""
    best = None
    for match in candidates:
        for member in match.values():
            if member.span == markable.span or overlaps(markable.span, member.span):
                if member.id == markable.id:
                    return match
                best = best or match
    return best


def convert_sets_to_pointers(document: Document) -> Document:
    """Return `document` with each pronoun's links as pointers only.

    An export adds sets to pointers, which must not count as a disagreement.
    """
    rules = document.scheme.rules
    pointer, chain = rules.roles.pointer, rules.roles.chain
    if not (pointer and chain):
        return document
    new_states = {}
    for pronoun in document.pronouns:
        if pronoun.get_relation(chain) and (
            pronoun.get_relation(pointer)
            or rules.needs_antecedent(document.labels(pronoun, suggestions=True))
        ):
            targets = list(
                dict.fromkeys(antecedent.markable.key for antecedent in antecedents(document, pronoun))
            )
            if targets:
                links = {pointer: format_pointer_value(targets, level=pronoun.level), chain: NO_RELATION}
                new_states[pronoun.key] = replace(pronoun, values=pronoun.values | links)
    return replace(
        document, markables=[new_states.get(markable.key, markable) for markable in document.markables]
    )
