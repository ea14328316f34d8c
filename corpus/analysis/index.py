"""A compact index of one annotation, small enough that a whole project can be analysed in memory."""

from collections import Counter
from functools import cached_property, lru_cache

import msgspec
from msgspec import Struct

from corpus.alignment import Range
from corpus.analysis.consistency_checks import find_possible_errors, get_context_phrase
from corpus.analysis.visits import contains_position, find_visited_ranges, is_premarked, is_visited
from corpus.analysis.words import build_searchable_text
from corpus.confirmed import get_confirmed_antecedents
from corpus.document import Document, Tokens
from corpus.markable import Markable
from corpus.pipeline.forms import get_markable_form_class
from corpus.pronoun_forms.pronoun import FormClass
from corpus.roles import (
    ADDRESSEE_REFERENCE,
    ANAPHORIC,
    AUDIENCE,
    CASE,
    CATAPHORIC,
    FUNCTION,
    POSITION,
    PRONOUN_TYPE,
    REFLEXIVITY,
)
from corpus.span import Span
from corpus.standing import standing

# In place of a function: nobody has chosen one or confirmed the suggestion.
UNLABELLED = "(unlabelled)"
# These are determined by the wording. Number and the kind of antecedent vary with the referent.
COMPARED_ROLES = (FUNCTION, AUDIENCE, POSITION, CASE, REFLEXIVITY)

Labels = dict[str, str]


class IndexedMention(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    id: str
    # The first fragment of the span.
    start: int
    end: int
    # An index into `Index.label_sets`.
    labels: int
    # From here on, for pronouns only.
    form: str = ""
    form_class: str = ""
    phrase: str = ""
    # In sentences, to the nearest antecedent. Below 0 if that comes in a later sentence.
    distance: int | None = None
    # Every part of every antecedent.
    antecedents: tuple[Range, ...] = ()
    possible_errors: tuple[str, ...] = ()
    later_fragments: Span = ()
    # False for a pronoun of partial work that its annotator has not visited.
    is_counted: bool = True

    @property
    def span(self) -> Span:
        return ((self.start, self.end), *self.later_fragments)


class AnnotationIndex(Struct, frozen=True, kw_only=True, dict=True):
    token_count: int
    # The whole document, or what was visited of partial work.
    counted_ranges: list[Range]
    # See `words.searchable`.
    words: str
    function_attribute: str
    # The role of each function that has one.
    function_roles: dict[str, str]
    # The names of the attributes with COMPARED_ROLES.
    compared_attributes: list[str]
    # The distinct combinations of labels, without unconfirmed suggestions.
    label_sets: list[Labels]
    # The indexes of the label sets that occur on mentions other than pronouns.
    other_label_sets: set[int]
    unvisited_pronoun_count: int
    # Pre-marked in a labelled corpus and not confirmed. They are not among the mentions.
    suggested_pronoun_count: int
    # Of the counted pronouns.
    by_function: dict[str, int]
    by_form_class: dict[str, int]
    by_distance: dict[int, int]
    by_possible_error: dict[str, int]
    # Decoded, a large project's mentions would take five times the memory.
    encoded_pronouns: bytes
    encoded_others: bytes

    @property
    def pronoun_count(self) -> int:
        """The number of counted pronouns."""
        return sum(self.by_function.values())

    @cached_property
    def counted_token_count(self) -> int:
        return sum(end - start for start, end in self.counted_ranges)

    def get_comparable_function(self, function: str) -> str:
        """Return a key that is equal for the same function in two schemes, whatever each calls it."""
        return self.function_roles.get(function, function)

    @property
    def pronouns(self) -> list[IndexedMention]:
        """All pronouns in text order, counted or not."""
        return _decode_mentions(self.encoded_pronouns)

    @property
    def other_mentions(self) -> list[IndexedMention]:
        return _decode_mentions(self.encoded_others)

    @cached_property
    def functions(self) -> list[str]:
        """The function of each label set."""
        return [labels.get(self.function_attribute, UNLABELLED) for labels in self.label_sets]

    @cached_property
    def labels_in_use(self) -> set[tuple[str, str]]:
        return {label for labels in self.label_sets for label in labels.items()}


@lru_cache(maxsize=8)
def _decode_mentions(mentions: bytes) -> list[IndexedMention]:
    return msgspec.msgpack.decode(mentions, type=list[IndexedMention])


def build_index(
    document: Document, *, is_partial: bool = False, is_labelled_corpus: bool = False
) -> AnnotationIndex:
    """Return the index of `document`. If `is_partial`, only what was visited is counted.

    If `is_labelled_corpus`, the document was imported with its labels. Pronouns that pre-marking added to
    it are then suggestions until a person confirms them, so the corpus keeps its published counts.
    """
    roles, token_count = document.scheme.rules.roles, len(document.tokens.words)
    label_set_indexes: dict[tuple[tuple[str, str], ...], int] = {}
    labelled_pronouns: list[tuple[Markable, Labels, int]] = []
    other_mentions, visited_ids, suggested_pronoun_count = [], set(), 0
    for markable in document.mentions:
        labels, is_pronoun = standing(document, markable).values, document.is_pronoun(markable)
        if is_pronoun and is_visited(document, markable, labels):
            visited_ids.add(markable.id)
        elif is_pronoun and is_labelled_corpus and not markable.certain and is_premarked(document, markable):
            suggested_pronoun_count += 1
            continue
        label_set = label_set_indexes.setdefault(tuple(sorted(labels.items())), len(label_set_indexes))
        if is_pronoun:
            labelled_pronouns.append((markable, labels, label_set))
        else:
            other_mentions.append(
                IndexedMention(markable.id, *markable.span[0], label_set, later_fragments=markable.span[1:])
            )

    counted_ranges = [(0, token_count)]
    if is_partial:
        counted_ranges = find_visited_ranges(
            document,
            [markable for markable, _, _ in labelled_pronouns],
            visited_ids,
            is_exhaustive=is_labelled_corpus
            or any(is_premarked(document, mention) for mention in document.mentions),
        )

    def is_counted(pronoun: Markable) -> bool:
        if pronoun.certain:
            return contains_position(counted_ranges, pronoun.start)
        return not is_partial or pronoun.id in visited_ids

    pronouns = [
        _index_pronoun(document, markable, labels, label_set, is_counted=is_counted(markable))
        for markable, labels, label_set in labelled_pronouns
    ]
    counted_pronouns = [pronoun for pronoun in pronouns if pronoun.is_counted]
    function = roles.function or ""
    label_sets = [dict(labels) for labels in label_set_indexes]
    return AnnotationIndex(
        token_count=token_count,
        counted_ranges=counted_ranges,
        words=build_searchable_text(document.tokens.words),
        function_attribute=function,
        function_roles=roles.values.get(FUNCTION, {}),
        compared_attributes=[name for role in COMPARED_ROLES if (name := roles.get_attribute_name(role))],
        label_sets=label_sets,
        other_label_sets={mention.labels for mention in other_mentions},
        unvisited_pronoun_count=len(pronouns) - len(counted_pronouns),
        suggested_pronoun_count=suggested_pronoun_count,
        by_function=Counter(
            label_sets[pronoun.labels].get(function, UNLABELLED) for pronoun in counted_pronouns
        ),
        by_form_class=Counter(pronoun.form_class for pronoun in counted_pronouns),
        by_distance=Counter(pronoun.distance for pronoun in counted_pronouns if pronoun.distance is not None),
        by_possible_error=Counter(slip for pronoun in counted_pronouns for slip in pronoun.possible_errors),
        encoded_pronouns=msgspec.msgpack.encode(pronouns),
        encoded_others=msgspec.msgpack.encode(other_mentions),
    )


def _index_pronoun(
    document: Document, pronoun: Markable, labels: Labels, label_set: int, *, is_counted: bool
) -> IndexedMention:
    tokens, antecedents = document.tokens, get_confirmed_antecedents(document, pronoun, labels)
    parts = tuple(part for antecedent in antecedents for part in antecedent.span)
    canonical_labels = document.scheme.rules.roles.canonicalize_labels(labels)
    return IndexedMention(
        pronoun.id,
        *pronoun.span[0],
        label_set,
        form=tokens.get_form(pronoun.span),
        form_class=_classify_form(document, pronoun, canonical_labels).value,
        phrase=get_context_phrase(tokens, pronoun),
        distance=min(
            (_compute_sentence_distance(tokens, pronoun.start, part) for part in parts), key=abs, default=None
        ),
        antecedents=parts,
        possible_errors=tuple(find_possible_errors(document, pronoun, canonical_labels, antecedents)),
        later_fragments=pronoun.span[1:],
        is_counted=is_counted,
    )


def _compute_sentence_distance(tokens: Tokens, position: int, part: Range) -> int:
    nearest = min(max(position, part[0]), part[1] - 1)
    return tokens.sentence_of(position) - tokens.sentence_of(nearest)


def _classify_form(document: Document, pronoun: Markable, canonical_labels: Labels) -> FormClass:
    """Return the class of the form. Labels disambiguate forms with two classes: "her", "Sie", "mich"."""
    written = " ".join(word for start, end in pronoun.span for word in document.tokens.words[start:end])
    function = canonical_labels.get(FUNCTION)
    form = written.lower() if function in (ANAPHORIC, CATAPHORIC) else written
    form_class = get_markable_form_class(form, document.language)
    if form_class not in (FormClass.FIRST, FormClass.SECOND, FormClass.THIRD):
        return form_class or FormClass.OTHER
    if canonical_labels.get(REFLEXIVITY) == "reflexive":
        return FormClass.REFLEXIVE
    is_possessive = "possessive" in (canonical_labels.get(PRONOUN_TYPE), canonical_labels.get(CASE))
    if is_possessive and written.lower() in ("her", "ihr"):
        return FormClass.POSSESSIVE
    is_addressee = function == ADDRESSEE_REFERENCE and written.lower() in ("sie", "ihnen", "ihr")
    return FormClass.SECOND if is_addressee else form_class
