"""Projecting functions and antecedents onto a translation through the word links."""

from collections.abc import Iterator
from typing import NamedTuple

from corpus.alignment import Alignment, Range
from corpus.analysis.cross_lingual import find_aligned_pronouns, get_linked_positions, pair_pronouns
from corpus.analysis.index import UNLABELLED
from corpus.assist.cues import find_head_index, get_cues, list_noun_phrases
from corpus.assist.model import Suggestion
from corpus.confirmed import get_confirmed_antecedents
from corpus.document import Document
from corpus.markable import Markable
from corpus.roles import ADDRESSEE_REFERENCE, ANAPHORIC, FUNCTION, MENTION, PLEONASTIC, SPEAKER_REFERENCE
from corpus.span import Span
from corpus.standing import standing

# The functions whose projection is mostly correct on ParCorFull, English to German.\nSee
# benchmarks/projection.py.
RELIABLE_FUNCTIONS = frozenset({ANAPHORIC, PLEONASTIC, SPEAKER_REFERENCE, ADDRESSEE_REFERENCE})


class Projection(NamedTuple):
    pronoun_id: str
    # As the source's scheme names it.
    function: str
    antecedent_id: str | None


def project_labels(source: Document, target: Document, alignment: Alignment) -> Iterator[Projection]:
    """Yield a projection, reliable or not, for each target pronoun that is aligned to a labelled one."""
    if not alignment.has_all_links:
        return
    cues = get_cues(target.language)
    phrases_by_head: dict[int, list[Markable]] = {}
    for phrase in list_noun_phrases(target):
        phrases_by_head.setdefault(find_head_index(phrase, target.tokens.words, cues), []).append(phrase)
    nominal_phrases = {
        phrase.span: phrase for phrase in list_noun_phrases(source) if _is_nominal(source, phrase)
    }
    labels = [standing(source, pronoun).values for pronoun in source.pronouns]
    functions = [values.get(source.scheme.rules.roles.function or "", UNLABELLED) for values in labels]
    linked_positions = [get_linked_positions(pronoun.span, alignment) for pronoun in source.pronouns]
    aligned_indexes = find_aligned_pronouns(linked_positions, [pronoun.span for pronoun in target.pronouns])
    # The target's labels are ignored, so a suggestion is stable while the target is edited.
    partners = pair_pronouns(aligned_indexes, functions, [UNLABELLED] * len(target.pronouns))
    counterparts: dict[Span, Markable | None] = {}
    for source_index, target_index in sorted(partners.items()):
        if functions[source_index] == UNLABELLED:
            continue
        antecedents = get_confirmed_antecedents(source, source.pronouns[source_index], labels[source_index])
        span = tuple(part for antecedent in antecedents for part in antecedent.span)
        if len(span) == 1 and span in nominal_phrases and span not in counterparts:
            head = find_head_index(nominal_phrases[span], source.tokens.words, get_cues(source.language))
            counterparts[span] = _find_counterpart(head, span[0], alignment, phrases_by_head)
        counterpart = counterparts.get(span)
        yield Projection(
            target.pronouns[target_index].id, functions[source_index], counterpart.id if counterpart else None
        )


def add_projected_suggestions(
    suggestions: dict[str, Suggestion], source: Document, target: Document, alignment: Alignment
) -> None:
    """Update `suggestions`, by target pronoun id, so that projections of RELIABLE_FUNCTIONS rank first."""
    source_roles, target_roles = source.scheme.rules.roles, target.scheme.rules.roles
    for pronoun, function, antecedent in project_labels(source, target, alignment):
        role = source_roles.get_value_role(FUNCTION, function)
        if role in RELIABLE_FUNCTIONS and (first_name := target_roles.get_value_name(FUNCTION, role)):
            suggestion = suggestions[pronoun]
            # Several values may share a role, so the one with the same name comes first.
            has_same_name = target_roles.get_value_role(FUNCTION, function) == role
            suggestion.function = function if has_same_name else first_name
            if antecedent:
                suggestion.antecedents = list(dict.fromkeys([antecedent, *suggestion.antecedents]))


def _is_nominal(document: Document, phrase: Markable) -> bool:
    return document.scheme.rules.roles.get_canonical_value(MENTION, phrase.values) not in ("vp", "clause")


def _find_counterpart(
    head: int, antecedent_range: Range, alignment: Alignment, phrases_by_head: dict[int, list[Markable]]
) -> Markable | None:
    """Return the phrase that best covers the antecedent's translation, among those with their head in it."""
    translated = set(get_linked_positions((antecedent_range,), alignment))

    def score_phrase(position: int, phrase: Markable) -> float:
        covered = set(range(phrase.start, phrase.end))
        has_head = position in alignment.targets_by_position.get(head, ())
        return len(covered & translated) / len(covered | translated) + 0.5 * has_head

    scored_phrases = [
        (score_phrase(position, phrase), phrase)
        for position in sorted(translated)
        for phrase in phrases_by_head.get(position, ())
    ]
    return max(scored_phrases, key=lambda scored_phrase: scored_phrase[0])[1] if scored_phrases else None
