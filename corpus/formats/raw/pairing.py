"""Sentence groups from a file's own pairing of lines, cells or units."""

from collections.abc import Sequence

from corpus.alignment import Group
from corpus.document import Tokens
from corpus.errors import InputError

# For each row of a file, the sentences that it became.
SentencesByRow = dict[int, tuple[int, ...]]


def group_sentences_by_row(
    tokens: Tokens, piece_starts: Sequence[int], rows: Sequence[int]
) -> SentencesByRow:
    first_sentences = [*map(tokens.sentence_of, piece_starts), len(tokens.sentences)]
    return {
        row: tuple(range(first_sentences[index], first_sentences[index + 1]))
        for index, row in enumerate(rows)
    }


def build_row_groups(source: SentencesByRow, target: SentencesByRow) -> list[Group]:
    return [Group(source.get(row, ()), target.get(row, ())) for row in sorted({*source, *target})]


def map_rows_to_sentences(
    rows: Sequence[int], *, sentence_count: int, original: str, file: str
) -> SentencesByRow:
    """Map the rows of an aligned translation to the `sentence_count` sentences of the stored document
    `original`.
    """
    if len(rows) == sentence_count:
        return {row: (sentence,) for sentence, row in enumerate(rows)}
    if rows[-1] + 1 == sentence_count:  # Its empty lines stand for sentences that were not translated.
        return {sentence: (sentence,) for sentence in range(sentence_count)}
    cause = f"an aligned translation needs a line for each of the {sentence_count:,} sentences of {original}"
    raise InputError(f"{cause}, but this has {len(rows):,}", file=file)
