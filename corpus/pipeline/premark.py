"""Adding a document's pronouns and noun phrases as markables."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import count

from msgspec.structs import replace

from corpus.document import Document
from corpus.markable import Markable
from corpus.pipeline.forms import find_pronouns
from corpus.pipeline.language import LanguageRules
from corpus.pipeline.languages import get_language_rules
from corpus.pipeline.noun_phrases import find_noun_phrases
from corpus.pipeline.parse import parse_sentences
from corpus.pipeline.quotes import find_quoted_indices
from corpus.pipeline.suggestions import ValueSuggester
from corpus.progress import Progress, ignore_progress
from corpus.span import Span, get_positions


def can_premark(language: str) -> bool:
    return get_language_rules(language) is not None


def premark(document: Document, progress: Progress = ignore_progress) -> Document:
    """Return `document` with its missing pronouns and NPs appended to its markables."""
    language = get_language_rules(document.language)
    if language is None:
        return document
    new_ids = _generate_ids(document)
    added = [
        replace(
            markable,
            id=next(new_ids),
            level=document.scheme.level,
            values=dict(markable.values),
            origins=dict.fromkeys(markable.values, "automatic"),
        )
        for markable in sorted(
            _find_missing_markables(document, language, progress), key=lambda markable: markable.span
        )
    ]
    progress(1, "Pre-marking")
    return replace(document, markables=[*document.markables, *added])


def _find_missing_markables(
    document: Document, language: LanguageRules, progress: Progress
) -> Iterator[Markable]:
    tokens = document.tokens
    suggester = ValueSuggester(document.scheme)
    suggest_values = cache(suggester.suggest_pronoun_values)
    np_values = suggester.suggest_noun_phrase_values()
    quoted_indices = find_quoted_indices(tokens)
    marked_spans = {markable.span for markable in document.mentions}
    # A long markable may read as a pronoun only because that is the scheme's default.
    spans = (get_positions(pronoun.span) for pronoun in document.pronouns if pronoun.end - pronoun.start <= 3)
    pronoun_indices = {position for span in spans for position in span}

    for parsed in parse_sentences(tokens, document.language, progress):
        pronouns = list(find_pronouns(parsed, tokens.words, document.language, document.scheme.genre))
        new_spans: set[Span] = set()
        for start, end, pronoun in pronouns:
            span = ((start, end),)
            if suggestion := suggest_values(pronoun, tokens.get_form(span), quoted=start in quoted_indices):
                new_spans.add(span)
                if span not in marked_spans and pronoun_indices.isdisjoint(range(start, end)):
                    values, is_certain = suggestion
                    yield Markable(id="", span=span, values=values, certain=is_certain)
        for phrase in find_noun_phrases(parsed, pronouns, language) if np_values else ():
            if phrase.span not in new_spans and marked_spans.isdisjoint((phrase.span, *phrase.alternatives)):
                new_spans.add(phrase.span)
                yield Markable(
                    id="",
                    span=phrase.span,
                    values=np_values or {},
                    head=phrase.head,
                    alternatives=phrase.alternatives,
                )


def _generate_ids(document: Document) -> Iterator[str]:
    """Yield ids above the highest, since a gap may be a deleted markable that a pointer names."""
    used_ids = {markable.id for markable in document.mentions}
    pointer = document.scheme.rules.roles.pointer
    used_ids.update(
        target_id for markable in document.mentions for _, target_id in markable.get_targets(pointer)
    )
    # MMAX2 reads the number as a Java int, so ids that are near its limit do not count as the last.
    last_number = max(
        (
            int(match[1])
            for markable_id in used_ids
            if (match := re.fullmatch("markable_([0-9]{1,8})", markable_id))
        ),
        default=0,
    )
    return (new_id for number in count(last_number + 1) if (new_id := f"markable_{number}") not in used_ids)
