"""Searching one document by words, labels, antecedent and translation."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct

from corpus.alignment import Range
from corpus.analysis.cross_lingual import CrossLingualIndex
from corpus.analysis.index import AnnotationIndex, IndexedMention
from corpus.analysis.statistics import is_in_range
from corpus.analysis.words import find_token_ranges
from corpus.span import Span, get_positions

ANY_FUNCTION = "(any)"


class SearchQuery(Struct, frozen=True, kw_only=True):
    """Every condition that is set must hold. `words.compile_pattern` defines the syntax of words."""

    # With a condition on mentions, the words must overlap the mention.
    words: str = ""
    # Attributes with their values. These alone also find mentions other than pronouns.
    labels: tuple[tuple[str, str], ...] = ()
    function: str = ""
    form: str = ""
    form_class: str = ""
    phrase: str = ""
    slip: str = ""
    antecedent: str = ""
    min_distance: int | None = None
    max_distance: int | None = None
    across_sentences: bool = False
    # Words that it is aligned to.
    translation: str = ""
    # As in `cross_lingual.Fate`.
    outcome: str = ""
    rendering: str = ""
    partner_function: str = ""
    # Leaves out the pronouns of partial work that were not visited, as the metrics do.
    counted: bool = False

    @property
    def has_outcome_condition(self) -> bool:
        return bool(self.outcome or self.rendering or self.partner_function)

    @property
    def needs_translation(self) -> bool:
        return self.has_outcome_condition or bool(self.translation)

    @property
    def has_distance_condition(self) -> bool:
        return self.min_distance is not None or self.max_distance is not None

    @property
    def is_pronoun_only(self) -> bool:
        pronoun_conditions = (
            self.function,
            self.form,
            self.form_class,
            self.phrase,
            self.slip,
            self.antecedent,
        )
        return (
            any(pronoun_conditions)
            or self.across_sentences
            or self.has_distance_condition
            or self.has_outcome_condition
            or not (self.words or self.labels)
        )


# A mention, or the token range of a search for words only.
Hit = IndexedMention | Range


def get_hit_span(hit: Hit) -> Span:
    return hit.span if isinstance(hit, IndexedMention) else (hit,)


class _LazyPronounList(Sequence[IndexedMention]):
    """The pronouns of an index. `len` does not decode them."""

    def __init__(self, index: AnnotationIndex) -> None:
        self.index_of_document = index

    def __len__(self) -> int:
        return self.index_of_document.pronoun_count + self.index_of_document.unvisited_pronoun_count

    def __getitem__(self, index: Any) -> Any:
        return self.index_of_document.pronouns[index]


def search_index(
    query: SearchQuery,
    index: AnnotationIndex,
    translation: tuple[AnnotationIndex, CrossLingualIndex] | None = None,
) -> Sequence[Hit]:
    """Return the hits in text order. A query with a condition on the translation finds none without one."""
    if query.needs_translation and not (translation and translation[1].has_all_links):
        return []
    hits: Sequence[Hit]
    if query == SearchQuery() or (query == SearchQuery(counted=True) and not index.unvisited_pronoun_count):
        hits = _LazyPronounList(index)
    elif query.is_pronoun_only or query.labels:
        hits = _search_mentions(query, index, translation[1] if translation else None)
    else:
        hits = find_token_ranges(query.words, index.words)
    if hits and query.translation and translation:
        target_positions = _find_word_positions(query.translation, translation[0])
        sources, targets = translation[1].links

        def has_matching_translation(hit: Hit) -> bool:
            for start, end in get_hit_span(hit):
                if not target_positions.isdisjoint(
                    targets[bisect_left(sources, start) : bisect_left(sources, end)]
                ):
                    return True
            return False

        hits = list(filter(has_matching_translation, hits)) if target_positions else []
    return hits


def _find_word_positions(words: str, index: AnnotationIndex) -> set[int]:
    return {
        position for token_range in find_token_ranges(words, index.words) for position in range(*token_range)
    }


def _search_mentions(
    query: SearchQuery, index: AnnotationIndex, crossing: CrossLingualIndex | None
) -> list[IndexedMention]:
    word_positions = _find_word_positions(query.words, index) if query.words else None
    if word_positions == set():
        return []
    matches = index.pronouns
    if query.has_outcome_condition and crossing:
        matches = [
            pronoun
            for pronoun, translation in zip(matches, crossing.translations, strict=True)
            if query.outcome in ("", translation.outcome)
            and query.rendering in ("", translation.rendering)
            and query.partner_function in ("", translation.partner_function)
        ]
    label_set_indexes = {
        label_set_index
        for label_set_index, labels in enumerate(index.label_sets)
        if query.function in ("", ANY_FUNCTION, index.functions[label_set_index])
        and all(label in labels.items() for label in query.labels)
    }
    matches = [mention for mention in matches if mention.labels in label_set_indexes]
    if not query.is_pronoun_only and not label_set_indexes.isdisjoint(index.other_label_sets):
        other_mentions = [mention for mention in index.other_mentions if mention.labels in label_set_indexes]
        matches = sorted(matches + other_mentions, key=lambda mention: mention.start)

    conditions: list[tuple[object, Callable[[IndexedMention], bool]]] = [
        (query.counted and index.unvisited_pronoun_count, lambda mention: mention.is_counted),
        (query.form, lambda mention: mention.form == query.form),
        (query.form_class, lambda mention: mention.form_class == query.form_class),
        (query.phrase, lambda mention: mention.phrase == query.phrase),
        (query.across_sentences, lambda mention: bool(mention.distance)),
        (query.slip, lambda mention: query.slip in mention.possible_errors),
        (
            query.has_distance_condition,
            lambda mention: (
                mention.distance is not None
                and is_in_range(mention.distance, query.min_distance, query.max_distance)
            ),
        ),
    ]
    for is_enabled, predicate in conditions:
        matches = list(filter(predicate, matches)) if is_enabled else matches
    if word_positions:
        matches = [
            mention
            for mention in matches
            if not word_positions.isdisjoint(
                get_positions(mention.span) if mention.later_fragments else range(mention.start, mention.end)
            )
        ]
    if matches and query.antecedent:
        ranges = find_token_ranges(query.antecedent, index.words)
        parts = {part for mention in matches for part in mention.antecedents} if ranges else set()
        matching_parts = {part for part in parts if _contains_any_range(part, ranges)}
        matches = [mention for mention in matches if not matching_parts.isdisjoint(mention.antecedents)]
    return matches


def _contains_any_range(part: Range, ranges: list[Range]) -> bool:
    index = bisect_left(ranges, (part[0], 0))
    return index < len(ranges) and ranges[index][1] <= part[1]


def get_hit_mention(hit: Hit, index: AnnotationIndex) -> IndexedMention | None:
    """Return the hit's mention, or else the first pronoun that starts within its tokens."""
    if isinstance(hit, IndexedMention):
        return hit
    pronoun_index = bisect_left(index.pronouns, hit[0], key=lambda pronoun: pronoun.start)
    return next(
        (pronoun for pronoun in index.pronouns[pronoun_index : pronoun_index + 1] if pronoun.start < hit[1]),
        None,
    )
