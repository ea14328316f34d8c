"""How often a decoder considered each translation of a pronoun, from a Moses search graph or n-best list."""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import BinaryIO

from corpus.errors import InputError
from corpus.translation.parallel import TokenPosition
from corpus.translation.postedit.draft import PronounSlot, normalize_pronoun, split_token
from corpus.translation.prediction.task import Bitext

# The relative frequency of each French pronoun, by the position of the English pronoun.
DecoderScores = dict[TokenPosition, dict[str, float]]

MAX_LINE_LENGTH = 100_000
_HYPOTHESIS = re.compile(r"([0-9]{1,9})\s+hyp=")
_PHRASE = re.compile(r"\scovered=([0-9]{1,9})-([0-9]{1,9})\s(.*?\s)?out=(.*)")
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_ENTRY = re.compile(r"([0-9]{1,9})\s*\|\|\|(.*)")
_LINKS = re.compile(r"([0-9]{1,9}-[0-9]{1,9}\s*)+")


def read_decoder_scores(
    stream: BinaryIO, file: str, text: Bitext, slots: Sequence[PronounSlot]
) -> DecoderScores:
    """Read either format line by line, since a search graph can be gigabytes long."""
    by_sentence: dict[int, list[PronounSlot]] = defaultdict(list)
    for slot in slots:
        by_sentence[slot.sentence].append(slot)
    counts: dict[TokenPosition, Counter[str]] = defaultdict(Counter)
    for line_number, line in _read_lines(stream, file):
        match = _HYPOTHESIS.match(line) or _ENTRY.match(line)
        if match is None:
            cause = "this is no line of a search graph (0 hyp=…) or of an n-best list (0 ||| …)"
            raise InputError(cause, file=file, line=line_number)
        sentence = int(match[1])
        if sentence >= len(text.source):
            cause = f"it names sentence {sentence}, and the source's are 0 to {len(text.source) - 1}"
            raise InputError(cause, file=file, line=line_number)
        for slot in by_sentence.get(sentence, ()):
            if match.re is _HYPOTHESIS:
                tokens = _get_hypothesis_tokens(line, slot)
            else:
                tokens = _get_n_best_tokens(match[2], slot, text.target[sentence])
            pronouns = (normalize_pronoun(word) for token in tokens for word in split_token(token))
            if pronoun := next(filter(None, pronouns), None):
                counts[sentence, slot.source][pronoun] += 1
    if slots and not counts:
        raise InputError("it has no French pronoun for any “it” or “they” of this source", file=file)
    return {
        position: {word: count / pronoun_counts.total() for word, count in pronoun_counts.items()}
        for position, pronoun_counts in counts.items()
    }


def _read_lines(stream: BinaryIO, file: str) -> Iterator[tuple[int, str]]:
    reader = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape")
    is_empty = True
    for line_number, line in enumerate(iter(lambda: reader.readline(MAX_LINE_LENGTH + 1), ""), 1):
        if "\0" in line or _UNDECODED_BYTE.search(line):
            raise InputError(
                "this is not UTF-8 text, which is what Moses writes", file=file, line=line_number
            )
        if len(line) > MAX_LINE_LENGTH:
            raise InputError(
                f"a line may have at most {MAX_LINE_LENGTH:,} characters", file=file, line=line_number
            )
        if line := line.strip():
            is_empty = False
            yield line_number, line
    if is_empty:
        raise InputError("the file is empty", file=file)


def _get_hypothesis_tokens(line: str, slot: PronounSlot) -> list[str]:
    """The output, without factors, of a hypothesis that covers just the pronoun."""
    match = _PHRASE.search(line)
    if not match or not int(match[1]) == int(match[2]) == slot.source:
        return []
    fields, phrase = match[3] or "", match[4]
    is_quoted = phrase.startswith('"') and phrase.endswith('"') and "|" in phrase
    tokens = [token.split("|") for token in (phrase[1:-1] if is_quoted else phrase).split()]
    if tokens and (is_quoted or "scores=" in fields):
        # The extended graph has "source|target", and does not say how many factors the source word has.
        return [*tokens[0][1:], *(factors[0] for factors in tokens[1:])]
    return [factors[0] for factors in tokens]


def _get_n_best_tokens(entry: str, slot: PronounSlot, best: list[str]) -> list[str]:
    """Return the words linked to the pronoun or, without links, those at its position in `best`."""
    fields = [field.strip() for field in entry.split("|||")]
    tokens = fields[0].split()
    if len(fields) > 1 and _LINKS.fullmatch(fields[-1]):
        links = (map(int, link.split("-")) for link in fields[-1].split())
        return [
            tokens[target_index]
            for source_index, target_index in links
            if source_index == slot.source and target_index < len(tokens)
        ]
    words = [word for token in tokens for word in split_token(token)]
    for _, start, end, first, last in SequenceMatcher(None, best, words, autojunk=False).get_opcodes():
        if start <= slot.target < end:
            return [words[first + slot.target - start]] if end - start == last - first else words[first:last]
    return []
