"""The head words of antecedents. A coordination has one for each of its parts."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from corpus.antecedents import Antecedent
from corpus.document import Document, Tokens
from corpus.pipeline.parse import parse_sentences
from corpus.progress import Progress, ignore_progress
from corpus.span import Span, get_positions

if TYPE_CHECKING:
    from spacy.tokens import Token

_COORDINATORS = frozenset({"and", "or", "nor", "&"})
_NOMINAL = ("NOUN", "PROPN", "PRON", "NUM")


def find_heads(
    document: Document, antecedents: Iterable[Antecedent], progress: Progress = ignore_progress
) -> dict[Span, list[int]]:
    """Return the head token indexes by span. Only sentences with no stored head are parsed."""
    tokens = document.tokens
    heads: dict[Span, list[int]] = {}
    unresolved_spans: set[Span] = set()
    for markable, span in antecedents:
        span_indexes = get_positions(span)
        is_coordinated = any(tokens.words[index].lower() in _COORDINATORS for index in span_indexes)
        if len(span_indexes) == 1:
            heads[span] = span_indexes
        elif markable.head is not None and markable.head in span_indexes and not is_coordinated:
            heads[span] = [markable.head]
        else:
            unresolved_spans.add(span)
    if unresolved_spans:
        lines = sorted(
            {tokens.sentence_of(index) for span in unresolved_spans for index in get_positions(span)}
        )
        parsed = _parse_lines(tokens, lines, document.language, progress)
        heads |= {
            span: _find_parsed_heads({parsed[index]: index for index in get_positions(span)})
            for span in unresolved_spans
        }
    return heads


def _parse_lines(
    tokens: Tokens, lines: Sequence[int], language: str, progress: Progress
) -> dict[int, "Token"]:
    token_indexes: list[int] = []
    starts = []
    for line in lines:
        starts.append(len(token_indexes))
        token_indexes += range(*tokens.sentences[line])
    selected_tokens = Tokens(words=[tokens.words[index] for index in token_indexes], sentence_starts=starts)
    sentences = parse_sentences(selected_tokens, language, progress)
    return {token_indexes[start + token.i]: token for start, doc in sentences for token in doc}


def _find_parsed_heads(index_by_token: dict["Token", int]) -> list[int]:
    def get_depth(token: "Token") -> int:
        return sum(ancestor in index_by_token for ancestor in token.ancestors)

    nominal = [
        token for token in index_by_token if token.pos_ in _NOMINAL and token.dep_ not in ("poss", "nummod")
    ]
    # If the parse disagrees with the span, it has several roots; prefer a compound's last word.
    head = min(
        nominal or index_by_token,
        key=lambda token: (token.is_punct, get_depth(token), token.dep_ == "compound"),
    )
    return sorted(
        {index_by_token[conjunct] for conjunct in (head, *head.conjuncts) if conjunct in index_by_token}
    )
