"""One annotation, reduced to what agreement compares. Markables are identified by span, never by id."""

from functools import cached_property
from typing import NamedTuple

from corpus.agreement import cells
from corpus.antecedents import antecedents
from corpus.chains import chains
from corpus.document import Document
from corpus.markable import Markable
from corpus.roles import ANAPHORIC, CATAPHORIC, FUNCTION
from corpus.span import Span
from corpus.standing import remove_suggested_links


class PronounJudgement(NamedTuple):
    """One annotator's labels and links for one pronoun."""

    markable: Markable
    # By attribute, for those that apply.
    cells: dict[str, str]
    is_visited: bool
    # Whether it takes antecedents, and whether the absence of any is the annotator's judgement.
    is_referring: bool
    has_no_antecedent: bool
    antecedents: frozenset[Span]
    # The spans of the antecedents' markables, one of which may hold all parts of a split reference.
    antecedent_mentions: frozenset[Span]


def build_judgement(document: Document, pronoun: Markable, *, is_whole: bool = False) -> PronounJudgement:
    """Return the judgement of `pronoun`.

    If `is_whole`, every pronoun counts as visited, and a missing link is a judgement.
    """
    rules = document.scheme.rules
    roles, labels = rules.roles, document.labels(pronoun, suggestions=True)
    attribute_cells = {
        name: cells.UNLABELLED if value is None else cells.format_cell(value, pronoun.get_origin(name))
        for name, value in labels.items()
        if name != roles.mention
    }
    is_linked = bool(pronoun.get_relation(roles.pointer) or pronoun.get_relation(roles.chain))
    is_confirmed = any(cell.startswith(("manual:", "accepted:")) for cell in attribute_cells.values())
    was_touched = pronoun.certain or is_linked or is_confirmed or not attribute_cells
    if not was_touched:
        attribute_cells = dict.fromkeys(attribute_cells, cells.UNLABELLED if is_whole else cells.UNVISITED)
    function = labels.get(roles.function or "") if was_touched else None
    # A corpus of plain chains has links and no functions.
    refers = roles.get_value_role(FUNCTION, function) in (ANAPHORIC, CATAPHORIC) if function else is_linked
    targets = antecedents(document, pronoun) if refers else []
    is_declared_unlinked = bool(function) and not rules.needs_antecedent(labels)
    # Without a function, nothing says that the pronoun needs no antecedent.
    lacks_link = is_whole and not is_linked and (refers or not function)
    return PronounJudgement(
        markable=pronoun,
        cells=attribute_cells,
        is_visited=was_touched or is_whole,
        is_referring=refers,
        has_no_antecedent=(refers and is_declared_unlinked) or lacks_link,
        antecedents=frozenset(target.span for target in targets),
        antecedent_mentions=frozenset(target.markable.span for target in targets),
    )


class AnnotatorJudgements:
    def __init__(self, document: Document, *, is_whole: bool = True) -> None:
        self.document = document = remove_suggested_links(document)
        self.is_whole = is_whole
        self.pronouns: dict[Span, PronounJudgement] = {}
        for pronoun in document.pronouns:
            judgement = build_judgement(document, pronoun, is_whole=is_whole)
            # If one span is marked twice, the more complete markable is used.
            duplicate = self.pronouns.get(pronoun.span)
            if duplicate is None or _rank_completeness(judgement) > _rank_completeness(duplicate):
                self.pronouns[pronoun.span] = judgement
        self.unvisited = {span for span, judgement in self.pronouns.items() if not judgement.is_visited}
        self.certain = {span for span, judgement in self.pronouns.items() if judgement.markable.certain}

    @cached_property
    def chain_indexes(self) -> dict[Span, int]:
        """The chain index of each span. A span in two chains belongs to the earlier one."""
        indexed_chains = list(enumerate(chains(self.document)))
        return {
            member.span: chain_index for chain_index, chain in reversed(indexed_chains) for member in chain
        }

    def find_unvisited(self, spans: set[Span]) -> set[Span]:
        """Return the unvisited pronouns of partial work, and those of `spans` beyond its visited range.

        That range ends with the last sentence in which the annotator marked, labelled or linked anything.
        """
        if self.is_whole:
            return set()
        rules = self.document.scheme.rules
        edited_spans = (
            {span for span, judgement in self.pronouns.items() if judgement.is_visited} - self.certain
            | self.chain_indexes.keys()
            | {
                mention.span
                for mention in self.document.mentions
                if not self.document.is_pronoun(mention)
                and mention.get_origin(rules.roles.mention or "") != "automatic"
            }
        )
        tokens = self.document.tokens
        last_start = max((span[0][0] for span in edited_spans), default=None)
        visited_end = 0 if last_start is None else tokens.sentences[tokens.sentence_of(last_start)][1]
        return self.unvisited | {
            span for span in spans if span[0][0] >= visited_end and span not in self.pronouns
        }

    def get_chains_without(self, excluded_spans: set[Span]) -> list[set[Span]]:
        """Return the chains that still have two members without `excluded_spans`."""
        members_by_chain: dict[int, set[Span]] = {}
        for span, chain_index in self.chain_indexes.items():
            if span not in excluded_spans:
                members_by_chain.setdefault(chain_index, set()).add(span)
        return [chain for chain in members_by_chain.values() if len(chain) > 1]

    @cached_property
    def mentions(self) -> set[Span]:
        return self.get_mentions_without(set())

    def get_mentions_without(self, excluded_spans: set[Span]) -> set[Span]:
        """Return the spans of pronouns and of what a person marked or linked, but no unused pre-marked NP."""
        mention_attribute = self.document.scheme.rules.roles.mention or ""
        marked_spans = {
            mention.span
            for mention in self.document.mentions
            if mention.get_origin(mention_attribute) != "automatic"
        }
        antecedent_spans = (
            judgement.antecedent_mentions
            for span, judgement in self.pronouns.items()
            if span not in excluded_spans
        )
        return (
            marked_spans.union(self.pronouns, *antecedent_spans, *self.get_chains_without(excluded_spans))
            - excluded_spans
        )


def _rank_completeness(judgement: PronounJudgement) -> tuple[bool, int]:
    return bool(judgement.antecedents), len(cells.get_values(tuple(judgement.cells.values())))
