"""How one document's pronouns are translated (Guillou 2016, 5.2.3 and 6.2)."""

from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from itertools import chain
from typing import Literal

import msgspec
from msgspec import Struct

from corpus.alignment import Alignment
from corpus.analysis.index import UNLABELLED, AnnotationIndex, IndexedMention
from corpus.analysis.visits import contains_position
from corpus.analysis.words import TOKEN_DELIMITER
from corpus.pipeline.forms import get_form_class
from corpus.span import Span, get_positions

# An unmatched pronoun of the original is a deletion, and one of the translation an insertion.
# One without a word link is unlinked, since the aligner may have missed it, until a person checks it.
TranslationOutcome = Literal["matched", "unmatched", "unlinked", "undecided"]
# A pronoun's form and function, with its outcome, its partner's function and its rendering.
TranslationCase = tuple[str, str, str, str, str]

UNTRANSLATED = "(untranslated)"
NO_LINK = "(no link)"
OTHER_WORD = "(no pronoun)"


class PronounTranslation(Struct, frozen=True, array_like=True, gc=False):
    """How one source pronoun is translated."""

    outcome: TranslationOutcome
    # The pronoun that it is translated as, or one of the three constants above.
    rendering: str
    # The aligned pronoun's index among the target's pronouns, and its function.
    partner: int | None = None
    partner_function: str = ""


class CrossLingualIndex(Struct, frozen=True, kw_only=True):
    """The word links and pronoun translations of one direction of a document pair."""

    encoded_translations: bytes
    encoded_cases: bytes
    has_all_links: bool
    # As in the source's `AnnotationIndex`.
    function_roles: dict[str, str]
    # Pairs of 32-bit integers: each link's ends, and each source sentence's range of target sentences.
    encoded_links: bytes
    encoded_sentences: bytes

    @property
    def translations(self) -> list[PronounTranslation]:
        """One for each source pronoun. Empty until all words are aligned, so that no gap is a deletion."""
        return msgspec.msgpack.decode(self.encoded_translations, type=list[PronounTranslation])

    @property
    def cases(self) -> dict[TranslationCase, int]:
        """The count of each case among the counted source pronouns."""
        return msgspec.msgpack.decode(self.encoded_cases, type=dict[TranslationCase, int])

    @property
    def links(self) -> tuple[Sequence[int], Sequence[int]]:
        """Source positions, ascending, and the target position of each."""
        flat = memoryview(self.encoded_links).cast("i")
        return flat[::2], flat[1::2]

    def get_linked_positions(self, position: int) -> Sequence[int]:
        sources, targets = self.links
        return list(targets[bisect_left(sources, position) : bisect_right(sources, position)])

    def get_target_sentences(self, sentence: int) -> range:
        return range(*array("i", self.encoded_sentences[8 * sentence : 8 * sentence + 8]))


def build_cross_lingual_index(
    source: AnnotationIndex,
    target: AnnotationIndex,
    alignment: Alignment,
    target_language: str,
    checked_positions: Container[int] = (),
) -> CrossLingualIndex:
    """Return the index of `source` into `target`.

    `checked_positions` are the source tokens whose word links a person has set.
    """
    ranges = (
        (group.target[0], group.target[-1] + 1) if group.target else (0, 0)
        for group in alignment.groups
        for _ in group.source
    )
    translations = (
        _compute_translations(source, target, alignment, target_language, checked_positions)
        if alignment.has_all_links
        else []
    )
    cases = Counter(
        (
            pronoun.form,
            source.functions[pronoun.labels],
            translation.outcome,
            translation.partner_function,
            translation.rendering,
        )
        for pronoun, translation in zip(source.pronouns, translations, strict=False)
        if pronoun.is_counted
    )
    return CrossLingualIndex(
        encoded_translations=msgspec.msgpack.encode(translations),
        encoded_cases=msgspec.msgpack.encode(cases),
        has_all_links=alignment.has_all_links,
        function_roles=source.function_roles,
        encoded_links=array("i", chain.from_iterable(sorted(alignment.links))).tobytes(),
        encoded_sentences=array("i", chain.from_iterable(ranges)).tobytes(),
    )


def _compute_translations(
    source: AnnotationIndex,
    target: AnnotationIndex,
    alignment: Alignment,
    language: str,
    checked_positions: Container[int],
) -> list[PronounTranslation]:
    source_pronouns, target_pronouns = source.pronouns, target.pronouns
    linked_positions = [get_linked_positions(pronoun.span, alignment) for pronoun in source_pronouns]
    aligned_indexes = find_aligned_pronouns(linked_positions, [pronoun.span for pronoun in target_pronouns])
    source_functions, target_functions = (
        [index.get_comparable_function(index.functions[pronoun.labels]) for pronoun in index.pronouns]
        for index in (source, target)
    )
    partners = pair_pronouns(aligned_indexes, source_functions, target_functions)
    target_words = target.words.split(TOKEN_DELIMITER)[1:]
    translations = []
    for pronoun_index, pronoun in enumerate(source_pronouns):
        function, target_positions = source_functions[pronoun_index], linked_positions[pronoun_index]
        partner_index = partners.get(pronoun_index)
        outcome: TranslationOutcome
        if partner_index is not None:
            partner = target_pronouns[partner_index]
            partner_function, rendering = target.functions[partner.labels], partner.form
            outcome = "matched" if function == target_functions[partner_index] else "unmatched"
            is_judged = partner.is_counted and partner_function != UNLABELLED
        elif target_positions:
            aligned_pronouns = [target_pronouns[index] for index in aligned_indexes[pronoun_index]]
            words = [target_words[position] for position in target_positions]
            outcome, partner_function, rendering = (
                "unmatched",
                "",
                _get_rendering(aligned_pronouns, words, language),
            )
            is_judged = all(
                contains_position(target.counted_ranges, position) for position in target_positions
            )
        else:
            is_checked = any(position in checked_positions for position in get_positions(pronoun.span))
            outcome, rendering = ("unmatched", UNTRANSLATED) if is_checked else ("unlinked", NO_LINK)
            partner_function, is_judged = "", True
        if not (is_judged and pronoun.is_counted and target_pronouns) or function == UNLABELLED:
            outcome = "undecided"
        translations.append(PronounTranslation(outcome, rendering, partner_index, partner_function))
    return translations


def get_linked_positions(span: Span, alignment: Alignment) -> list[int]:
    """Return the target positions that the tokens of `span` are linked to."""
    return [
        target
        for start, end in span
        for position in range(start, end)
        for target in alignment.targets_by_position.get(position, ())
    ]


def find_aligned_pronouns(position_lists: list[list[int]], pronoun_spans: list[Span]) -> list[list[int]]:
    """Return, for each list of positions, the indexes of the `pronoun_spans` that cover one of them."""
    indexes_by_position: dict[int, list[int]] = {}
    for index, span in enumerate(pronoun_spans):
        for position in get_positions(span):
            indexes_by_position.setdefault(position, []).append(index)
    return [
        sorted({index for position in target_positions for index in indexes_by_position.get(position, ())})
        for target_positions in position_lists
    ]


def pair_pronouns(
    candidates: list[list[int]], source_functions: list[str], target_functions: list[str]
) -> dict[int, int]:
    """Return a one-to-one mapping from source to target pronoun indexes, chosen among `candidates`.

    Equal functions are paired first. Both sides prefer the earlier pronoun, so both directions agree.
    """
    partners: dict[int, int] = {}
    paired_targets: set[int] = set()
    for must_match in (True, False):
        for source_index, target_indexes in enumerate(candidates):
            for target_index in target_indexes:
                is_unpaired = source_index not in partners and target_index not in paired_targets
                if is_unpaired and (
                    not must_match
                    or source_functions[source_index] == target_functions[target_index] != UNLABELLED
                ):
                    partners[source_index] = target_index
                    paired_targets.add(target_index)
    return partners


def _get_rendering(marked_pronouns: list[IndexedMention], words: list[str], language: str) -> str:
    """Return the translating pronoun. A scheme may leave some unmarked, so a form in the lexicon counts
    too.
    """
    if marked_pronouns:
        return marked_pronouns[0].form
    return next((word for word in words if get_form_class(word, language)), OTHER_WORD)


class TranslationCounts:
    """The translation outcomes of one language's pronouns, summed over texts."""

    def __init__(self, crossings: Iterable[CrossLingualIndex]) -> None:
        # By function and outcome; by function and the partner's; by form, function and rendering.
        self.outcomes: Counter[tuple[str, str]] = Counter()
        self.partners: Counter[tuple[str, str]] = Counter()
        self.renderings: Counter[tuple[str, str, str]] = Counter()
        self.function_roles: dict[str, str] = {}
        cases: dict[TranslationCase, int] = {}
        for crossing in crossings:
            self.function_roles |= crossing.function_roles
            for case, count in crossing.cases.items():
                cases[case] = cases.get(case, 0) + count
        for (form, function, outcome, partner, rendering), count in cases.items():
            self.outcomes[function, outcome] += count
            self.renderings[form, function, rendering] += count
            if partner and outcome != "undecided":
                self.partners[function, partner] += count

    def count(self, outcome: str = "", function: str = "") -> int:
        """An empty `outcome` or `function` matches any."""
        return sum(
            pronoun_count
            for (case_function, case_outcome), pronoun_count in self.outcomes.items()
            if outcome in ("", case_outcome) and function in ("", case_function)
        )
