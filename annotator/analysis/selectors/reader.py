"""The content of the parallel reader."""

from typing import NamedTuple

from annotator.analysis.selectors.basis import describe_authors
from annotator.analysis.selectors.concordance import load_work_tokens
from annotator.analysis.selectors.scope import AnalysisScope, AnnotationPair
from annotator.texts.models import Document
from corpus.alignment import Group, get_token_range
from corpus.analysis.reader import ReaderSide, format_parallel_text


class WordLinkChoices(NamedTuple):
    """What the form for one token's links shows."""

    # Counted from 1.
    group_number: int
    position: int
    is_right: bool
    text: str
    # The position and text of each token on the same side of the sentence group.
    words: list[tuple[int, str]]
    # The position and text of each token on the opposite side, and whether it is linked.
    choices: list[tuple[int, str, bool]]
    # The token's language, then the translation's.
    languages: list[str]


class ParallelReader:
    """Two aligned documents with their indexes. `source` is on the left."""

    def __init__(self, source: Document, target: Document, groups: list[Group]) -> None:
        self.groups = groups
        scope = AnalysisScope(source.text.project, text=source.text.name)
        works_by_document = {work.document_id: work for work in scope.searchable_works}
        self.works = AnnotationPair(works_by_document[source.pk], works_by_document[target.pk])
        directions = [self.works, AnnotationPair(self.works.target, self.works.source)]
        self.cross_lingual_indexes = list(scope.load_cross_lingual_indexes(directions).values())
        self.left, self.right = (
            ReaderSide(load_work_tokens(work), index, crossing, letter)
            for work, index, crossing, letter in zip(
                self.works, scope.load_indexes(self.works), self.cross_lingual_indexes, "AB", strict=True
            )
        )

    def format_as_text(self) -> str:
        languages = [work.language for work in self.works]
        sentence_pairs = format_parallel_text(self.left, self.right, self.groups, languages)
        return f"{self.works.source.text}. {describe_authors(self.works)}\n{sentence_pairs}"

    def get_link_choices(self, position: int, *, is_right: bool) -> WordLinkChoices | None:
        """Return None if the chosen side has no token at `position`."""
        side, opposite_side = (self.right, self.left) if is_right else (self.left, self.right)
        tokens, opposite_tokens = side.tokens, opposite_side.tokens
        if position >= len(tokens.words):
            return None
        sentence_index = tokens.sentence_of(position)
        group_index = next(
            index
            for index, group in enumerate(self.groups)
            if sentence_index in (group.target if is_right else group.source)
        )
        group = self.groups[group_index].swap_sides() if is_right else self.groups[group_index]
        linked_positions = self.cross_lingual_indexes[is_right].get_linked_positions(position)
        # A link may point outside the group, if the sentences were regrouped after it was set.
        candidates = sorted({*range(*get_token_range(opposite_tokens, group.target)), *linked_positions})
        return WordLinkChoices(
            group_number=group_index + 1,
            position=position,
            is_right=is_right,
            text=tokens.words[position],
            words=[(index, tokens.words[index]) for index in range(*get_token_range(tokens, group.source))],
            choices=[
                (index, opposite_tokens.words[index], index in linked_positions) for index in candidates
            ],
            languages=[work.language for work in (self.works[::-1] if is_right else self.works)],
        )
