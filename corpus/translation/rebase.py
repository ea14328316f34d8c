"""Rebasing a translation onto another version of its source.

The source differs when a system tokenized it in its own way, or when a lead has corrected it since.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from corpus.translation.forms import normalize_form
from corpus.translation.parallel import Sentences, SystemOutput, TokenPosition, Translation

# Longer ranges with no common line count as unrelated, since diffing them takes quadratic time.
MAX_DIFF_TOKENS = 2_000
# Below this fraction of common tokens, the two sources are not versions of one text.
MIN_SHARED_FRACTION = 0.8


class RebasedOutput(NamedTuple):
    translation: Translation
    # Tokens of the new source that were not in the system's source.
    changed: frozenset[TokenPosition]


def rebase_output(output: SystemOutput, source: Sentences) -> RebasedOutput | None:
    """Return `output` as a translation of `source`, or None if it translates a different text."""
    if output.source == source:
        return RebasedOutput(output.translation, frozenset())
    origins: dict[TokenPosition, list[TokenPosition]] = {}
    changed = {(line, index) for line, words in enumerate(source) for index in range(len(words))}
    token_count = len(changed)
    for old, new in _match_line_ranges(output.source, source):
        for position, old_positions, is_same in _map_tokens(output.source, old, source, new):
            origins[position] = old_positions
            if is_same:
                changed.remove(position)
    if len(changed) > (1 - MIN_SHARED_FRACTION) * token_count:
        return None
    translation, result = output.translation, Translation([], [], [])
    for line, words in enumerate(source):
        line_origins = [origins.get((line, index), []) for index in range(len(words))]
        lines = sorted({old_line for old_positions in line_origins for old_line, _ in old_positions})
        lengths = (len(translation.sentences[old_line]) for old_line in lines)
        line_offsets = dict(zip(lines, accumulate(lengths, initial=0), strict=False))
        links = {
            (index, line_offsets[old_line] + target_index)
            for index, old_positions in enumerate(line_origins)
            for old_line, old_index in old_positions
            for target_index in translation.get_linked_indexes(old_line, old_index)
        }
        result.sentences.append([word for old_line in lines for word in translation.sentences[old_line]])
        result.links.append(sorted(links))
        glued_lines = lines if translation.glued else []
        glued = [
            line_offsets[old_line] + index
            for old_line in glued_lines
            for index in translation.glued[old_line]
        ]
        result.glued.append(glued)
    return RebasedOutput(result, frozenset(changed))


def _match_line_ranges(old: Sentences, new: Sentences) -> Iterator[tuple[range, range]]:
    """Yield corresponding ranges of old and new lines; equal lines are paired one to one."""
    old_forms, new_forms = (
        ["".join(map(normalize_form, words)) for words in sentences] for sentences in (old, new)
    )
    opcodes = SequenceMatcher(None, old_forms, new_forms).get_opcodes()
    for kind, old_start, old_end, new_start, new_end in opcodes:
        old_lines, new_lines = range(old_start, old_end), range(new_start, new_end)
        if kind == "equal" or (
            len(old_lines) == len(new_lines) and sum(map(len, new[new_start:new_end])) > MAX_DIFF_TOKENS
        ):
            for old_line, new_line in zip(old_lines, new_lines, strict=True):
                yield range(old_line, old_line + 1), range(new_line, new_line + 1)
        elif kind == "replace":
            yield old_lines, new_lines


def _map_tokens(
    old: Sentences, old_lines: range, new: Sentences, new_lines: range
) -> Iterator[tuple[TokenPosition, list[TokenPosition], bool]]:
    """Yield each new token's position, its old positions, and whether its characters are unchanged."""
    old_tokens = [(line, index) for line in old_lines for index in range(len(old[line]))]
    new_tokens = [(line, index) for line in new_lines for index in range(len(new[line]))]
    old_forms = [normalize_form(old[line][index]) for line, index in old_tokens]
    new_forms = [normalize_form(new[line][index]) for line, index in new_tokens]
    if old_forms == new_forms:
        for old_position, new_position in zip(old_tokens, new_tokens, strict=True):
            yield new_position, [old_position], True
        return
    if max(len(old_forms), len(new_forms)) > MAX_DIFF_TOKENS:
        return
    opcodes = SequenceMatcher(None, old_forms, new_forms, autojunk=False).get_opcodes()
    for _, old_start, old_end, new_start, new_end in opcodes:
        if "".join(old_forms[old_start:old_end]) != "".join(new_forms[new_start:new_end]):
            for new_position in new_tokens[new_start:new_end]:
                yield new_position, old_tokens[old_start:old_end], False
            continue
        character_origins = [
            old_tokens[index] for index in range(old_start, old_end) for _ in old_forms[index]
        ]
        offset = 0
        for index in range(new_start, new_end):
            end_offset = offset + len(new_forms[index])
            yield new_tokens[index], sorted(set(character_origins[offset:end_offset])), True
            offset = end_offset
