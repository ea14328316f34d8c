"""Reconciling pointers and sets after an export was edited in MMAX2.

An export writes each link twice, as a pointer and as a set, and MMAX2 edits the two independently.
Where they contradict each other, the one that was edited wins.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Set

from msgspec.structs import replace

from corpus.chains import chains
from corpus.document import Document
from corpus.formats.mmax2.side_files import MarkableRecord
from corpus.markable import NO_RELATION, Key, Markable, format_pointer_value
from corpus.roles import ANAPHORIC, CATAPHORIC, EVENT, EXTRATEXTUAL_REFERENCE, FUNCTION, PLEONASTIC


def reconcile_links(
    document: Document, records: Mapping[str, MarkableRecord], missing_targets: Set[Key]
) -> Document:
    """`records` are in format 2, by mention id. `missing_targets` were absent already at the export."""
    roles, level = document.scheme.rules.roles, document.scheme.level
    if (pointer := roles.pointer) is None:
        return document
    links = _Links(document)
    relinked, removed_from_set = set(), set()
    for mention in document.mentions:
        record = records.get(mention.id)
        if record is None:
            continue
        old_targets = Markable(id="", span=(), level=level, values={pointer: record.pointer}).get_targets(
            pointer
        )
        targets = links.targets[mention.id]
        if record.is_pointer_hidden and not targets and pointer not in _get_applicable(document, mention):
            targets = old_targets
        targets = [key for key in targets if key in document.by_key or key in missing_targets]
        links.targets[mention.id] = targets
        # A link that went with its deleted target is not an edit of the link.
        surviving = [
            key
            for key in old_targets
            if key in missing_targets or (key[1] in records if key[0] == level else key in document.by_key)
        ]
        set_name, target_id = links.sets[mention.id], links.get_target_id(mention.id)
        if set(targets) not in (set(old_targets), set(surviving)):
            is_in_old_set = set_name == record.chain or any(
                links.sets.get(key[1]) == set_name for key in surviving
            )
            had_link = len(old_targets) == 1 or record.is_chain_derived
            has_link = target_id is not None and document.is_pronoun(mention)
            is_stale = record.is_chain_derived or links.sets.get(target_id or "") != set_name
            if is_in_old_set and (had_link or has_link) and is_stale:
                relinked.add(mention.id)
        elif (
            target_id is not None
            and target_id in records
            and record.chain
            and records[target_id].chain == record.chain
        ):
            is_still_in_one_set = set_name and set_name == links.sets[target_id]
            if not is_still_in_one_set:
                removed_from_set.add(mention.id)
    detached_ids = links.detach(relinked, records)
    for mention_id in removed_from_set - detached_ids:
        links.targets[mention_id] = []
    links.remove_derived_sets(
        {mention_id for mention_id, record in records.items() if record.is_chain_derived}
    )
    return links.build_document()


def reconcile_unrecorded_links(document: Document) -> Document:
    """For side files in format 1, which do not record links, and a scheme that began here.

    Such an export had each pointer's source and target in one set.
    """
    roles = document.scheme.rules.roles
    if roles.pointer is None or roles.chain is None:
        return document
    links = _Links(document)
    in_sets = [mention for mention in document.mentions if links.sets[mention.id]]
    functions = {
        mention.id: roles.get_canonical_value(FUNCTION, document.labels(mention)) for mention in in_sets
    }
    targeted = set(map(links.get_target_id, links.targets))
    noun_phrase_counts = Counter(
        links.sets[mention.id] for mention in in_sets if not document.is_pronoun(mention)
    )
    # MMAX2 writes the set attribute on every markable, and we write it only on members.
    is_saved_by_mmax2 = len(in_sets) < len(document.mentions) and all(
        roles.chain in mention.values for mention in document.mentions
    )
    # Chains that came from another corpus are sets without pointers.
    has_only_derived_sets = max(noun_phrase_counts.values(), default=0) < 2 and all(
        functions[mention.id] or mention.id in targeted or not document.is_pronoun(mention)
        for mention in in_sets
    )
    relinked = set()
    for mention in in_sets:
        set_name, function = links.sets[mention.id], functions[mention.id]
        if target_id := links.get_target_id(mention.id):
            is_stale = links.sets[target_id] != set_name
        elif is_saved_by_mmax2 and has_only_derived_sets and function:
            # Event and extratextual pronouns are linked to each other by a set alone.
            may_be_peer = function in (ANAPHORIC, CATAPHORIC, EVENT, EXTRATEXTUAL_REFERENCE)
            is_stale = function == PLEONASTIC or (
                noun_phrase_counts[set_name] > 0 or not (may_be_peer or mention.id in targeted)
            )
        else:
            is_stale = False
        if is_stale:
            relinked.add(mention.id)
    if not relinked:
        return document
    links.detach(relinked, {})
    return links.build_document()


def drop_outdated_suggested_links(
    document: Document, records: Mapping[str, MarkableRecord], surviving_ids: Set[str]
) -> Document:
    """Drop each withheld link that an edit in MMAX2 has answered, or whose target was deleted."""
    roles, level = document.scheme.rules.roles, document.scheme.level
    changed = {}
    for mention in document.mentions:
        names = [
            name for name in (roles.pointer, roles.chain) if name and mention.get_origin(name) == "automatic"
        ]
        if not names:
            continue
        record = records[mention.id]
        is_linked_by_set = roles.chain not in names and mention.get_relation(roles.chain) not in (
            "",
            record.chain,
        )
        has_lost_target = any(
            key[1] not in surviving_ids if key[0] == level else key not in document.by_key
            for key in mention.get_targets(roles.pointer)
        )
        if has_lost_target or (record.span and is_linked_by_set):
            changed[mention.key] = _remove_values(mention, names)
    return replace(document, markables=list((document.by_key | changed).values())) if changed else document


def _get_applicable(document: Document, mention: Markable) -> Set[str]:
    return document.scheme.rules.get_applicable_attributes(
        mention, document.tokens.get_form(mention.span)
    ).keys()


def _remove_values(markable: Markable, names: list[str]) -> Markable:
    return replace(
        markable,
        values={name: value for name, value in markable.values.items() if name not in names},
        origins={name: origin for name, origin in markable.origins.items() if name not in names},
    )


class _Links:
    """The pointer targets and the set of each mention, by id, while they are being reconciled."""

    def __init__(self, document: Document) -> None:
        self._document, self._roles = document, document.scheme.rules.roles
        self.targets = {mention.id: mention.get_targets(self._roles.pointer) for mention in document.mentions}
        self.sets = {mention.id: mention.get_relation(self._roles.chain) for mention in document.mentions}

    def get_target_id(self, mention_id: str) -> str | None:
        """Return the one mention that this one points to. A split reference joins no chain."""
        targets = self.targets[mention_id]
        is_mention = len(targets) == 1 and targets[0][0] == self._document.scheme.level
        return targets[0][1] if is_mention and targets[0][1] in self.sets else None

    def detach(self, mention_ids: Set[str], records: Mapping[str, MarkableRecord]) -> set[str]:
        """Take these mentions out of their sets, with those that point to them. Return all their ids."""
        sources = defaultdict(list)
        for mention_id in self.targets:
            sources[self.get_target_id(mention_id)].append(mention_id)
        detached, pending = set(mention_ids), list(mention_ids)
        while pending:
            target_id = pending.pop()
            for source_id in sources[target_id]:
                was_moved = source_id in records and records[source_id].chain != self.sets[source_id]
                if source_id not in detached and (
                    self.sets[source_id] == self.sets[target_id] or not was_moved
                ):
                    detached.add(source_id)
                    pending.append(source_id)
        affected_sets = {self.sets[mention_id] for mention_id in detached}
        self.sets |= dict.fromkeys(detached, "")
        sizes = Counter(self.sets.values())
        self.sets |= {
            mention_id: ""
            for mention_id, name in self.sets.items()
            if name in affected_sets and sizes[name] == 1
        }
        return detached

    def remove_derived_sets(self, derived_ids: Set[str]) -> None:
        """Remove derived set values wherever the pointers and the other values hold the set together."""
        exported_sets = dict(self.sets)
        self.sets |= dict.fromkeys(derived_ids & self.sets.keys(), "")
        chain_indexes = {
            member.key: index for index, chain in enumerate(chains(self.build_document())) for member in chain
        }
        components = defaultdict(set)
        for mention in self._document.mentions:
            components[exported_sets[mention.id]].add(chain_indexes.get(mention.key, mention.key))
        self.sets |= {
            mention_id: name for mention_id, name in exported_sets.items() if len(components[name]) > 1
        }

    def build_document(self) -> Document:
        pointer, chain = self._roles.pointer, self._roles.chain
        changed = {}
        for mention in self._document.mentions:
            state = mention
            if pointer and self.targets[mention.id] != mention.get_targets(pointer):
                value = format_pointer_value(self.targets[mention.id], level=mention.level)
                state = _remove_values(state, [pointer])
                state = replace(
                    state, values=state.values | ({} if value == NO_RELATION else {pointer: value})
                )
            if chain and self.sets[mention.id] != mention.get_relation(chain):
                state = _remove_values(state, [chain])
            if state is not mention:
                changed[mention.key] = state
        return replace(self._document, markables=list((self._document.by_key | changed).values()))
