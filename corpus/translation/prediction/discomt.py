"""The DiscoMT 2015 prediction format: classes, removed words, source, target with gaps, and alignment."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from corpus.errors import InputError
from corpus.formats import moses
from corpus.translation.prediction.task import (
    CLASSES,
    OTHER,
    Bitext,
    PredictionTask,
    PronounGap,
    TrainingExamples,
)

COLUMN_COUNT = 5
_GAP = re.compile(r"REPLACE_([0-9]{1,9})")
_CLASS_NAMES = {name.lower(): name for name in CLASSES}


class PredictionTable(NamedTuple):
    file: str
    rows: list[list[str]]
    # Each row's line in the file, from 1.
    line_numbers: list[int]


def read_table(content: bytes, file: str) -> PredictionTable:
    table = PredictionTable(file, [], [])
    for line_number, line in enumerate(moses.read_lines(content, file, "fr"), 1):
        if not moses.split_tokens(line):
            continue
        row = _split_cells(line)
        if len(row) < COLUMN_COUNT or any(map(moses.split_tokens, row[COLUMN_COUNT:])):
            raise InputError(
                f"a line needs {COLUMN_COUNT} columns with tabs between them (classes, removed words, "
                f"source, target and alignment), and this one has {len(row)}",
                file=file,
                line=line_number,
            )
        table.rows.append(row[:COLUMN_COUNT])
        table.line_numbers.append(line_number)
    return table


def load_table(path: Path, doc_ids_path: Path | None = None) -> tuple[PredictionTable, list[int]]:
    """Read a prediction file, and return it with the index of each document's first sentence."""
    table = read_table(moses.read_file(path), str(path))
    if doc_ids_path is None:
        return table, []
    return table, parse_document_starts(moses.read_file(doc_ids_path), str(doc_ids_path), table)


def _split_cells(line: str) -> list[str]:
    """A spreadsheet puts cells in quotes. The format's own quotes are tokens, with a space beside them."""
    cells = line.split("\t")
    quoted = re.compile(r'"(?! )(?:[^"]|"")*+"')
    return [next(csv.reader([cell]))[0] if quoted.fullmatch(cell) else cell for cell in cells]


def parse_task(table: PredictionTable, document_starts: Sequence[int] = ()) -> PredictionTask:
    """Build the task from the last three columns, so that it cannot contain the answers."""
    source, target = ([moses.split_tokens(row[column]) for row in table.rows] for column in (2, 3))
    gaps = []
    for sentence, words in enumerate(target):
        for index, word in enumerate(words):
            if match := _GAP.fullmatch(word):
                if int(match[1]) >= len(source[sentence]):
                    cause = f"{word} names no word of the source, which has {len(source[sentence])} tokens"
                    raise InputError(cause, file=table.file, line=table.line_numbers[sentence])
                gaps.append(PronounGap(sentence, int(match[1]), index))
    if not gaps and (not any(target) or any(_GAP.fullmatch(word) for words in source for word in words)):
        raise InputError("the target with its REPLACE_n gaps must be in the fourth column", file=table.file)
    lengths = [
        (len(source_words), len(target_words))
        for source_words, target_words in zip(source, target, strict=True)
    ]
    try:
        links = moses.parse_links([row[4] for row in table.rows], table.file, lengths)
    except InputError as error:
        line = table.line_numbers[error.line - 1] if error.line else None
        raise InputError(error.cause, file=table.file, line=line) from error
    return PredictionTask(
        Bitext(source=source, target=target, links=links, document_starts=[*document_starts]), gaps
    )


def parse_answers(table: PredictionTable) -> list[str]:
    answers = []
    for row, line_number in zip(table.rows, table.line_numbers, strict=True):
        names = moses.split_tokens(row[0])
        if len(names) != (gaps := _count_gaps(row)):
            cause = f"the first column needs one class for each gap, and has {len(names)} for {gaps}"
            raise InputError(cause, file=table.file, line=line_number)
        for name in names:
            if name.lower() not in _CLASS_NAMES:
                cause = f"{name[:40]!r} is not a class; use {', '.join(CLASSES[:-1])} or {OTHER}"
                raise InputError(cause, file=table.file, line=line_number)
            answers.append(_CLASS_NAMES[name.lower()])
    return answers


def parse_examples(table: PredictionTable, document_starts: Sequence[int] = ()) -> TrainingExamples:
    examples = TrainingExamples(parse_task(table, document_starts), parse_answers(table))
    if len(set(examples.answers)) < 2:
        raise InputError("a training file needs gaps of at least two classes", file=table.file)
    return examples


def parse_gold_answers(table: PredictionTable, gold: PredictionTable) -> list[str]:
    """The answers of `gold`, which must have the gaps of `table`."""
    if len(gold.rows) != len(table.rows):
        cause = f"it has {len(gold.rows):,} sentences, and {table.file} has {len(table.rows):,}"
        raise InputError(cause, file=gold.file)
    for row, gold_row, line_number in zip(table.rows, gold.rows, gold.line_numbers, strict=True):
        if moses.split_tokens(row[3]) != moses.split_tokens(gold_row[3]):
            raise InputError(
                f"the target differs from that in {table.file}", file=gold.file, line=line_number
            )
    return parse_answers(gold)


def parse_document_starts(content: bytes, file: str, table: PredictionTable) -> list[int]:
    """Return each document's first sentence index, from a doc-ids file with one id for each sentence."""
    names = [words for line in moses.read_lines(content, file) if (words := moses.split_tokens(line))]
    if len(names) != len(table.rows):
        cause = f"it has {len(names):,} document ids for the {len(table.rows):,} sentences of {table.file}"
        raise InputError(cause, file=file)
    return [index for index, name in enumerate(names) if index == 0 or name != names[index - 1]]


def format_predictions(table: PredictionTable, predictions: Sequence[str]) -> str:
    """Return the file with `predictions` in its first column. Empty lines stay, to keep line numbers."""
    remaining = iter(predictions)
    lines = [""] * table.line_numbers[-1]
    for row, line_number in zip(table.rows, table.line_numbers, strict=True):
        lines[line_number - 1] = "\t".join(
            [" ".join([next(remaining) for _ in range(_count_gaps(row))]), *row[1:]]
        )
    return "".join(f"{line}\n" for line in lines)


def _count_gaps(row: list[str]) -> int:
    return sum(_GAP.fullmatch(word) is not None for word in moses.split_tokens(row[3]))
