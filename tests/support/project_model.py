"""A project as plain dictionaries, with its metrics written from their definitions in docs/.

It imports nothing from the product. A document's pronouns are numbered from 0, and a label is a
function with the number of its antecedent, or None.
"""

from collections import Counter
from dataclasses import dataclass, field

GOLD = "(gold)"
# The tokens that lead up to each pronoun; the last also has those that follow it.
SEGMENT_LENGTHS = (7, 4, 3, 3)
PRONOUN_COUNT = len(SEGMENT_LENGTHS)


@dataclass
class ModelAnnotation:
    labels: dict = field(default_factory=dict)
    is_finished: bool = False
    is_set_aside: bool = False
    is_practice: bool = False
    saw_gold: bool = False
    was_edited_after_gold: bool = False
    # Only for gold.
    sources: tuple = ()
    needs_finishing: bool = False
    has_whole_sources: bool = False

    @property
    def is_begun(self):
        return bool(self.labels or self.is_finished or self.sources)

    @property
    def is_whole(self):
        return self.is_finished or self.has_whole_sources

    def get_function(self, pronoun):
        return self.labels.get(pronoun, (None, None))[0]


@dataclass
class ModelDocument:
    # By annotator or GOLD, oldest first.
    annotations: dict = field(default_factory=dict)
    assignees: set = field(default_factory=set)
    primary: str | None = None
    is_training: bool = False
    is_deleted: bool = False
    extra_token_count: int = 0

    @property
    def gold(self):
        """Gold that serves as a reference, or None."""
        gold = self.annotations.get(GOLD)
        return (
            gold
            if gold and not gold.is_set_aside and (gold.is_finished or not gold.needs_finishing)
            else None
        )

    @property
    def is_used_for_practice(self):
        return self.is_training and self.gold is not None


@dataclass
class ModelProject:
    documents: dict
    members: set

    def get_documents(self):
        return {name: document for name, document in self.documents.items() if not document.is_deleted}

    def get_active_work(self, document):
        return {
            name: work
            for name, work in document.annotations.items()
            if name in self.members and work.is_begun and not (work.is_set_aside or work.is_practice)
        }

    def get_preferred(self, document):
        work = self.get_active_work(document)
        names = sorted(work, key=lambda name: (name != document.primary, not work[name].is_whole))
        return document.gold or (work[names[0]] if names else None)

    def compute_progress(self):
        """By annotator: their documents, how many of those are finished, and their complete pronouns."""
        progress = {}
        for document in self.get_documents().values():
            work = self.get_active_work(document)
            for name in document.assignees & self.members if not document.is_used_for_practice else ():
                own = document.annotations.get(name, ModelAnnotation())
                if not own.is_begun and not own.is_set_aside:
                    work[name] = own
            for name, own in work.items():
                documents, finished, complete = progress.get(name, (0, 0, 0))
                progress[name] = documents + 1, finished + own.is_finished, complete + len(own.labels)
        return progress

    def get_compared_pairs(self, first, second):
        def get_compared(document, name):
            if name == GOLD:
                return document.gold
            work = document.annotations.get(name)
            if work is None or work.is_practice or work.was_edited_after_gold:
                return None
            return work if work.is_finished or name in self.get_active_work(document) else None

        pairs = (
            (get_compared(document, first), get_compared(document, second))
            for document in self.get_documents().values()
        )
        return [pair for pair in pairs if all(pair)]

    def compute_kappa(self, first, second):
        """The number of pronouns compared, and Cohen's kappa or None."""
        items = [
            (first_work.get_function(pronoun), second_work.get_function(pronoun))
            for first_work, second_work in self.get_compared_pairs(first, second)
            for pronoun in first_work.labels.keys() & second_work.labels.keys()
        ]
        first_counts, second_counts = (Counter(item[side] for item in items) for side in (0, 1))
        item_count = len(items)
        chance = sum(count * second_counts[function] for function, count in first_counts.items())
        observed = item_count * sum(first_work == second_work for first_work, second_work in items)
        return item_count, (observed - chance) / (item_count**2 - chance) if chance < item_count**2 else None

    def compute_muc_recall(self, first, second):
        found_count = link_count = 0
        for key, response in self.get_compared_pairs(first, second):
            visited = [
                pronoun
                for pronoun in range(PRONOUN_COUNT)
                if all(work.is_whole or pronoun in work.labels for work in (key, response))
            ]
            for antecedent in {antecedent for _, antecedent in key.labels.values() if antecedent}:
                members = [
                    pronoun for pronoun in visited if key.labels.get(pronoun, (None, None))[1] == antecedent
                ]
                # Each mention's entity in the response; an unlinked pronoun is an entity of its own.
                entities = {antecedent} | {
                    response.labels.get(pronoun, (None, None))[1] or ("alone", pronoun) for pronoun in members
                }
                link_count += len(members)
                found_count += len(members) + 1 - len(entities)
        return found_count / link_count if link_count else None

    def compute_rates(self):
        """The tokens counted, and the number of pronouns with each function."""
        token_count, functions = 0, Counter()
        for document in self.get_documents().values():
            if work := self.get_preferred(document):
                lengths = (SEGMENT_LENGTHS[0] + document.extra_token_count, *SEGMENT_LENGTHS[1:])
                token_count += (
                    sum(lengths) if work.is_whole else sum(lengths[pronoun] for pronoun in work.labels)
                )
                functions.update(function for function, _ in work.labels.values())
        return token_count, dict(functions)
