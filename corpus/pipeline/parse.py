"""Dependency parses of a document's own tokens and sentences."""

import html
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from corpus.document import Tokens
from corpus.pipeline.spacy_models import load_spacy_model
from corpus.progress import Progress, ignore_progress

if TYPE_CHECKING:
    from spacy.tokens import Doc

# A longer sentence is parsed in parts, which bounds the depth of a tree and the size of a batch.
MAX_PARSE_TOKENS = 200
SENTENCE_BATCH_SIZE = 64
ASCII_PUNCTUATION = str.maketrans(
    "’´‘ʼ′＇“”„«»‐‑", "'" * 6 + '"""""--', "\u00ad\u200b\u200e\u200f\u2060\ufeff"
)


class ParsedSentence(NamedTuple):
    """`doc[i]` is the document's token at `start + i`, normalized for the parser."""

    start: int
    doc: "Doc"


@lru_cache(maxsize=2**16)
def normalize_token(word: str) -> str:
    """Return `word` with ASCII punctuation for typographic variants, and without Moses's escapes."""
    if word.endswith(";") or word.startswith("&"):
        word = html.unescape(word)
    return word if word.isascii() else unicodedata.normalize("NFC", word).translate(ASCII_PUNCTUATION) or word


def normalize_form(form: str) -> str:
    """Return `form` as word lists spell it: normalized, in lower case, and without a clitic's hyphen."""
    return normalize_token(form).lower().removeprefix("-t-").removeprefix("-")


def parse_sentences(
    tokens: Tokens, language: str, progress: Progress = ignore_progress
) -> Iterator[ParsedSentence]:
    """Yield one parse per sentence, or several for a very long one. Together they cover every token."""
    from spacy.tokens import Doc

    model = load_spacy_model(language, progress)
    words = [normalize_token(word) or word or "_" for word in tokens.words]
    parts = [part for start, end in tokens.sentences for part in _split_long_sentence(words, start, end)]
    docs = (
        Doc(model.vocab, words=words[start:end], sent_starts=[index == start for index in range(start, end)])
        for start, end in parts
    )
    for part_index, doc in enumerate(model.pipe(docs, batch_size=SENTENCE_BATCH_SIZE)):
        start = parts[part_index][0]
        if part_index % SENTENCE_BATCH_SIZE == 0:
            progress(start / len(words), "Parsing")
        yield ParsedSentence(start, doc)


def _split_long_sentence(words: list[str], start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > MAX_PARSE_TOKENS:
        cuts = range(start + MAX_PARSE_TOKENS, start + MAX_PARSE_TOKENS // 2, -1)
        cuts_after_punctuation = (cut for marks in (".!?;:", ",") for cut in cuts if words[cut - 1] in marks)
        cut = next(cuts_after_punctuation, cuts[0])
        yield start, cut
        start = cut
    yield start, end
