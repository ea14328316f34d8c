"""Document boundaries: the number of each document's first line, counted from 0."""

import re

from corpus.errors import InputError
from corpus.formats import moses


def read_boundaries(content: bytes, file: str, sentence_count: int) -> list[int]:
    starts: list[int] = []
    for line_number, line in enumerate(moses.read_lines(content, file), 1):
        if not (text := " ".join(moses.split_tokens(line))):
            continue
        if not re.fullmatch("[0-9]{1,9}", text):
            cause = f"{text[:40]!r} is not a line number"
        elif not starts and int(text) != 0:
            cause = f"lines count from 0, so the first document starts at 0, not at {text}"
        elif starts and int(text) <= starts[-1]:
            cause = f"each document must start after the one before, and {text} is not after {starts[-1]}"
        elif int(text) > sentence_count:
            cause = f"no document can start at {text}, since the source has {sentence_count:,} lines"
        else:
            starts.append(int(text))
            continue
        raise InputError(cause, file=file, line=line_number)
    return starts
