"""Checks of the limits on an upload, a document, a span and a scheme, shared by every input path."""

from collections.abc import Iterable
from itertools import accumulate, pairwise

from corpus import limits
from corpus.document import Tokens
from corpus.errors import InputError
from corpus.level import Level
from corpus.markable import Markable
from corpus.span import Span


def check_upload_size(size: int, file: str | None = None) -> None:
    if size > limits.UPLOAD_BYTES:
        raise InputError(f"an upload may have at most {limits.UPLOAD_BYTES >> 20} MB", file=file)


def cut_long_sentences(starts: list[int], token_count: int) -> list[int]:
    """Return `starts` with extra boundaries in sentences over the limit. Only for inferred boundaries."""
    sentences = pairwise([*starts, token_count])
    return [position for start, end in sentences for position in range(start, end, limits.SENTENCE_TOKENS)]


def check_token_count(token_count: int, file: str | None = None) -> None:
    if token_count > limits.DOCUMENT_TOKENS:
        raise InputError(
            f"a document may have at most {limits.DOCUMENT_TOKENS:,} tokens; split it", file=file
        )


def check_token_lengths(words: Iterable[str], file: str | None = None) -> None:
    if len(longest := max(words, key=len, default="")) > limits.TOKEN_LENGTH:
        cause = f"a token may have at most {limits.TOKEN_LENGTH:,} characters; one begins {longest[:30]!r}"
        raise InputError(cause, file=file)


def check_tokens(tokens: Tokens, file: str | None = None) -> None:
    if not 0 < len(tokens.words) <= limits.DOCUMENT_TOKENS:
        raise InputError(f"a document needs from 1 to {limits.DOCUMENT_TOKENS:,} tokens", file=file)
    check_token_lengths(tokens.words, file)
    for number, (start, end) in enumerate(tokens.sentences, 1):
        if end - start > limits.SENTENCE_TOKENS:
            cause = f"a sentence may have at most {limits.SENTENCE_TOKENS:,} tokens"
            raise InputError(f"{cause}, and sentence {number:,} has {end - start:,}", file=file)


def check_markable_count(count: int, file: str | None = None) -> None:
    if count > limits.DOCUMENT_MARKABLES:
        raise InputError(f"a document may have at most {limits.DOCUMENT_MARKABLES:,} markables", file=file)


def check_fragments(span: Span) -> None:
    if len(span) > limits.SPAN_FRAGMENTS:
        raise InputError(f"a span may have at most {limits.SPAN_FRAGMENTS:,} fragments")


def check_mentions(mentions: Iterable[Markable], file: str | None = None) -> None:
    """Check the size and overlap of `mentions`: the editor draws each, and exports repeat their words."""
    count_mentions_per_token(mentions, file)


def count_mentions_per_token(mentions: Iterable[Markable], file: str | None = None) -> list[int]:
    """Return the number of mentions on each token, up to the last covered one. Raises InputError over a
    limit.
    """
    fragments: list[tuple[int, int]] = []
    for mention in mentions:
        check_mention_size(mention, file)
        fragments += mention.span
    deltas = [0] * (max((end for _, end in fragments), default=0) + 1)
    for start, end in fragments:
        deltas[start] += 1
        deltas[end] -= 1
    counts = list(accumulate(deltas))
    check_mention_overlap(max(counts), file)
    return counts[:-1]


def check_mention_size(mention: Markable, file: str | None = None) -> None:
    if mention.end - mention.start <= limits.MENTION_TOKENS:
        return
    if (size := sum(end - start for start, end in mention.span)) > limits.MENTION_TOKENS:
        cause = f"a markable may cover at most {limits.MENTION_TOKENS:,} tokens"
        raise InputError(f"{cause}, and {mention.id} covers {size:,}", file=file)


def check_mention_overlap(mention_count: int, file: str | None = None) -> None:
    if mention_count > limits.MENTIONS_ON_A_TOKEN:
        raise InputError(f"at most {limits.MENTIONS_ON_A_TOKEN} markables may share a token", file=file)


def check_level_size(level: Level, file: str | None = None) -> None:
    if len(level.attributes) > limits.SCHEME_ATTRIBUTES:
        raise InputError(f"a level may have at most {limits.SCHEME_ATTRIBUTES} attributes", file=file)
    values = [value for attribute in level.attributes for value in attribute.values]
    if max(len(values), sum(len(value.next) for value in values)) > limits.SCHEME_VALUES:
        cause = f"a scheme may have at most {limits.SCHEME_VALUES:,} values, and as many dependencies"
        raise InputError(cause, file=file)
