"""Finding the pronouns that a suite can hold, and drawing a balanced sample of them."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from corpus.antecedents import Antecedent
from corpus.confirmed import get_confirmed_antecedents
from corpus.document import Document
from corpus.markable import Markable
from corpus.pipeline.language import parse_word_list
from corpus.progress import Progress, ignore_progress
from corpus.roles import ANAPHORIC, EVENT, FUNCTION, MENTION
from corpus.span import get_positions
from corpus.standing import standing
from corpus.translation.categories import CATEGORIES, SOURCE_FORMS, CategoryExclusion, classify_pronoun
from corpus.translation.heads import find_heads
from corpus.translation.labels import get_canonical_labels
from corpus.translation.matching import get_pronoun_forms
from corpus.translation.parallel import TokenPosition, Translation, get_no_space_indexes, get_sentences
from corpus.translation.suite import SuiteFile, SuiteFileText, SuiteItem

# The translations that a category is stratified by. Rarer ones are mostly word alignment errors.
STRATIFIED_FORMS = {
    "fr": parse_word_list("il elle ils elles ce ça on le la l' les tu te vous"),
    "de": parse_word_list("er sie es ihn ihm ihr ihnen das man du dich dir euch Sie Ihnen"),
}
# ParCorFull links an event pronoun to a mention of one of these kinds.
_EVENTS = ("vp", "clause")


class SampleCandidate(NamedTuple):
    text: str
    pronoun: TokenPosition
    category: str
    # The reference's pronoun, or "" if it has none that is expected.
    expected: str


def find_candidates(
    document: Document, reference: Translation, progress: Progress = ignore_progress
) -> tuple[SuiteFileText, Counter[str]]:
    """Return the text with an item for each pronoun that fits a category, and exclusion counts by reason."""
    tokens, roles = document.tokens, document.scheme.rules.roles

    def get_position(token_index: int) -> TokenPosition:
        line = tokens.sentence_of(token_index)
        return line, token_index - tokens.sentences[line][0]

    pronoun_by_span = {pronoun.span: pronoun for pronoun in document.pronouns}
    pronouns = [pronoun for span, pronoun in pronoun_by_span.items() if tokens.get_form(span) in SOURCE_FORMS]
    labels = [get_canonical_labels(document, pronoun) for pronoun in pronouns]
    linked = [_find_non_pronoun_antecedents(document, pronoun) for pronoun in pronouns]
    nominal = [
        [
            antecedent
            for antecedent in antecedents
            if roles.get_canonical_value(MENTION, antecedent.markable.values) not in _EVENTS
        ]
        for antecedents in linked
    ]
    heads = find_heads(document, chain.from_iterable(nominal), progress)
    items, left_out = [], Counter[str]()
    for pronoun, values, antecedents, nouns in zip(pronouns, labels, linked, nominal, strict=True):
        head_indexes = sorted({head for antecedent in nouns for head in heads[antecedent.span]})
        function = values.get(FUNCTION, "")
        category = classify_pronoun(
            tokens.get_form(pronoun.span),
            EVENT if function == ANAPHORIC and antecedents and not nouns else function,
            values,
            [tokens.words[head].lower() for head in head_indexes],
            is_intra=all(get_position(head)[0] == get_position(pronoun.start)[0] for head in head_indexes),
        )
        if isinstance(category, CategoryExclusion):
            left_out[category.reason] += 1
            continue
        covered = sorted({position for antecedent in nouns for position in get_positions(antecedent.span)})
        items.append(
            SuiteItem(
                category=category,
                pronoun=get_position(pronoun.start),
                antecedent=list(map(get_position, covered)),
                heads=list(map(get_position, head_indexes)),
            )
        )
    source, glued = get_sentences(tokens), get_no_space_indexes(tokens, tokens.sentences)
    text = SuiteFileText(name=document.name, items=items, source=source, glued=glued, reference=reference)
    return text, left_out


def _find_non_pronoun_antecedents(document: Document, pronoun: Markable) -> list[Antecedent]:
    """Return the antecedents of `pronoun`, following links through other pronouns."""
    rules = document.scheme.rules
    antecedents, visited_keys, stack = [], {pronoun.key}, [pronoun]
    while stack:
        current = stack.pop()
        for antecedent in get_confirmed_antecedents(document, current, standing(document, current).values):
            if not (rules.roles.distinguishes_pronouns and document.is_pronoun(antecedent.markable)):
                antecedents.append(antecedent)
            elif antecedent.markable.key not in visited_keys:
                visited_keys.add(antecedent.markable.key)
                stack.append(antecedent.markable)
    return antecedents


def build_candidate(text: SuiteFileText, item: SuiteItem, language: str) -> SampleCandidate:
    forms = get_pronoun_forms(text.reference, item, language)
    expected = [
        form for form in forms if language not in STRATIFIED_FORMS or form in STRATIFIED_FORMS[language]
    ]
    return SampleCandidate(text.name, item.pronoun, item.category, expected[0] if expected else "")


def draw_sample(
    pool: Sequence[SampleCandidate],
    quotas: Mapping[str, int],
    seed: int,
    *,
    drawn: Sequence[SampleCandidate] = (),
) -> list[int]:
    """Return the indexes in `pool` to add to `drawn` to fill each quota, round-robin by expected pronoun.

    Candidates are ordered by hash, so `seed` gives the same sample on any machine and for any text order.
    """

    def compute_sort_key(index: int) -> bytes:
        return hashlib.sha256(f"{seed} {pool[index].text} {pool[index].pronoun}".encode()).digest()

    strata_by_category: dict[str, dict[str, list[int]]] = {name: {} for name in CATEGORIES}
    for index in sorted(range(len(pool)), key=compute_sort_key, reverse=True):
        strata_by_category[pool[index].category].setdefault(pool[index].expected, []).append(index)
    chosen = []
    for name, strata in strata_by_category.items():
        form_counts = Counter(previous.expected for previous in drawn if previous.category == name)
        while form_counts.total() < quotas.get(name, 0) and any(strata.values()):
            # Prefer a known form, then the least sampled one, then the lowest hash.
            *_, form = min(
                (not form, form_counts[form], compute_sort_key(indexes[-1]), form)
                for form, indexes in strata.items()
                if indexes
            )
            chosen.append(strata[form].pop())
            form_counts[form] += 1
    return sorted(chosen)


def sample_suite(suite: SuiteFile) -> SuiteFile:
    """Return `suite`, which holds every candidate, reduced to its quotas."""
    indexed_items = [(text_index, item) for text_index, text in enumerate(suite.texts) for item in text.items]
    pool = [
        build_candidate(suite.texts[text_index], item, suite.language) for text_index, item in indexed_items
    ]
    texts = [replace(text, items=[]) for text in suite.texts]
    for index in draw_sample(pool, suite.quotas, suite.seed):
        text_index, item = indexed_items[index]
        texts[text_index].items.append(item)
    return replace(suite, texts=texts)
