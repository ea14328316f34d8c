"""What the English says about each "it" and "they": position, function and antecedents."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise
from typing import TYPE_CHECKING, NamedTuple

from corpus.antecedents import Antecedent
from corpus.assist.model import SuggestionModel, rank_candidates
from corpus.document import Document
from corpus.markable import Markable
from corpus.pipeline.forms import find_pronouns
from corpus.pipeline.languages import get_language_rules
from corpus.pipeline.noun_phrases import find_noun_phrases
from corpus.pipeline.parse import parse_sentences
from corpus.pipeline.syntax import NOUNS, SUBJECTS
from corpus.progress import Progress, ignore_progress, scale_progress
from corpus.pronoun_forms.pronoun import Pronoun
from corpus.roles import ANAPHORIC, CATAPHORIC, FUNCTION, NO_EXPLICIT_ANTECEDENT, POSITION
from corpus.schemes import built_in_scheme
from corpus.span import Span, get_positions
from corpus.standing import remove_suggested_links
from corpus.translation.labels import get_canonical_labels
from corpus.translation.parallel import TokenPosition
from corpus.translation.prediction.annotated import SourceTextIndex, follow_chain
from corpus.translation.prediction.tags import build_tokens
from corpus.translation.prediction.task import Bitext

if TYPE_CHECKING:
    from spacy.tokens import Token

PRONOUNS = ("it", "they")
# Mentions of a chain that are kept, and the ranker's candidates.
MAX_CHAIN_LENGTH = 5
MAX_CANDIDATES = 4

# The head of a noun phrase, or the heads of a coordination or split reference.
MentionHeads = tuple[TokenPosition, ...]


class PronounUsage(NamedTuple):
    is_subject: bool = True
    # Pleonastic and event pronouns are not.
    is_anaphoric: bool = True
    # The antecedent, then the earlier mentions of its chain.
    chain: tuple[MentionHeads, ...] = ()
    # What the antecedent may be, best first. An annotation leaves one.
    candidates: tuple[MentionHeads, ...] = ()
    is_annotated: bool = False


def is_source_pronoun(word: str) -> bool:
    """In capitals, "IT" is far more often a noun."""
    return word.lower() in PRONOUNS and word != "IT"


def analyze_pronouns(
    text: Bitext, annotated: Sequence[Document] = (), progress: Progress = ignore_progress
) -> dict[TokenPosition, PronounUsage]:
    """Return the usage of each "it" and "they". Labels in `annotated` override the automatic analysis."""
    offsets = [0, *accumulate(map(len, text.source))]
    source = SourceTextIndex(text.source if annotated else [])
    annotated_pronouns = {
        source_indexes[pronoun.start]: (document, pronoun, source_indexes)
        for document in map(remove_suggested_links, annotated)
        for source_indexes in source.find_occurrences(document.tokens.words)
        for pronoun in document.pronouns
        if is_source_pronoun(document.tokens.text(pronoun.span))
    }
    usage_by_position: dict[TokenPosition, PronounUsage] = {}
    for lines in text.get_document_ranges():
        if any(is_source_pronoun(word) for line in lines for word in text.source[line]):
            document_progress = scale_progress(
                progress, lines.start / len(text.source), lines.stop / len(text.source)
            )
            parse = _ParsedDocument(text.source[lines.start : lines.stop], lines.start, document_progress)
            for index, usage in parse.rank_usages():
                if decision := annotated_pronouns.get(offsets[lines.start] + index):
                    usage = _apply_annotation(usage, *decision, parse, offsets[lines.start])
                usage_by_position[parse.get_position(index)] = usage
    return usage_by_position


class _ParsedDocument:
    """One document of the source. Positions count from its first word."""

    def __init__(self, sentences: list[list[str]], first_sentence: int, progress: Progress) -> None:
        self._first_sentence = first_sentence
        self._starts = [0, *accumulate(map(len, sentences))]
        self._tokens = build_tokens(sentences)
        self._parsed: list[Token] = []
        self._pronouns: dict[int, Pronoun] = {}
        scheme, english = built_in_scheme("parcorfull", "en"), get_language_rules("en")
        assert english is not None
        mentions: dict[Span, tuple[str, int | None]] = {}
        for parsed in parse_sentences(self._tokens, "en", progress):
            self._parsed += parsed.doc
            pronouns = list(find_pronouns(parsed, self._tokens.words, "en", scheme.genre))
            for start, end, pronoun in pronouns:
                self._pronouns[start] = pronoun
                mentions[((start, end),)] = "pronoun", None
            for phrase in find_noun_phrases(parsed, pronouns, english):
                mentions.setdefault(phrase.span, ("np", phrase.head))
        markables = [
            Markable(id=str(number), span=span, level=scheme.level, values={"mention": kind}, head=head)
            for number, (span, (kind, head)) in enumerate(mentions.items())
        ]
        self._document = Document(
            name="", language="en", tokens=self._tokens, scheme=scheme, markables=markables
        )

    def get_position(self, index: int) -> TokenPosition:
        sentence = bisect_right(self._starts, index) - 1
        return self._first_sentence + sentence, index - self._starts[sentence]

    def find_mention_heads(self, phrase: list[int], head: int | None) -> MentionHeads:
        """Return the heads of `phrase`, or an empty tuple if it lies outside this document."""
        indexes = [index for index in phrase if 0 <= index < len(self._parsed)]
        if head not in indexes:
            # An annotator's "X and the Y" is a coordination, whatever the parser made of it.
            for split_index, (index, following) in enumerate(pairwise(indexes)):
                if self._parsed[index].pos_ in ("ADP", "VERB"):
                    break
                if self._parsed[index].lower_ == "and" and self._parsed[following].pos_ == "DET":
                    return self.find_mention_heads(indexes[:split_index], None) + self.find_mention_heads(
                        indexes[split_index + 1 :], None
                    )
            nouns = [index for index in indexes if self._parsed[index].pos_ in NOUNS]
            head = min(
                nouns or indexes, key=lambda index: len(list(self._parsed[index].ancestors)), default=None
            )
        if head is None:
            return ()
        token = self._parsed[head]
        is_coordinated = any(self._parsed[index].lower_ in ("and", "&") for index in indexes)
        heads = {head, *(head + conjunct.i - token.i for conjunct in token.conjuncts if is_coordinated)}
        return tuple(self.get_position(index) for index in sorted(heads.intersection(indexes)))

    def rank_usages(self) -> Iterator[tuple[int, PronounUsage]]:
        words = self._tokens.words
        source_pronouns = [
            pronoun
            for pronoun in self._document.pronouns
            if is_source_pronoun(self._tokens.text(pronoun.span))
        ]
        ranked = rank_candidates(self._document, source_pronouns, SuggestionModel())
        # The ranker returns no chains, so earlier phrases with the same head approximate one.
        heads: dict[str, list[int]] = {}
        for head in sorted({mention.head for mention in self._document.mentions if mention.head is not None}):
            heads.setdefault(words[head].lower(), []).append(head)
        for markable in source_pronouns:
            pronoun, token = self._pronouns[markable.start], self._parsed[markable.start]
            phrases = ranked.get(markable.id, [])[:MAX_CANDIDATES]
            candidates = tuple(
                self.find_mention_heads(get_positions(phrase.span), phrase.head) for phrase in phrases
            )
            chain = list(candidates[:1])
            if phrases and phrases[0].head is not None:
                same_heads = heads[words[phrases[0].head].lower()]
                end = bisect_left(same_heads, phrases[0].head)
                chain += [
                    (self.get_position(index),)
                    for index in reversed(same_heads[max(end - MAX_CHAIN_LENGTH + 1, 0) : end])
                ]
            is_subject = pronoun.case == "nominative" if pronoun.case else token.dep_ in SUBJECTS
            if pronoun.use == "pleonastic":
                yield markable.start, PronounUsage(is_subject, is_anaphoric=False)
            else:
                yield markable.start, PronounUsage(is_subject, True, tuple(chain), candidates)


def _apply_annotation(
    automatic: PronounUsage,
    document: Document,
    pronoun: Markable,
    source_indexes: list[int],
    parse: _ParsedDocument,
    offset: int,
) -> PronounUsage:
    """Return the pronoun's annotated usage, falling back to `automatic` where it has no labels."""
    labels = get_canonical_labels(document, pronoun)
    position = labels.get(POSITION, "")
    is_subject = "non-subject" not in position if "subject" in position else automatic.is_subject
    if labels.get(FUNCTION) not in (None, ANAPHORIC, CATAPHORIC):
        return PronounUsage(is_subject, is_anaphoric=False, is_annotated=True)

    def find_heads(antecedent: Antecedent) -> MentionHeads:
        head = antecedent.markable.head
        indexes = sorted({source_indexes[index] - offset for index in get_positions(antecedent.span)})
        return parse.find_mention_heads(indexes, None if head is None else source_indexes[head] - offset)

    mentions = (
        tuple(position for part in parts for position in find_heads(part))
        for parts in follow_chain(document, pronoun)
    )
    chain = tuple(islice(filter(None, mentions), MAX_CHAIN_LENGTH))
    if not chain and NO_EXPLICIT_ANTECEDENT not in labels.values():
        return automatic._replace(is_subject=is_subject)
    return PronounUsage(is_subject, True, chain, chain[:1], is_annotated=True)
