"""A translation, line by line: line i translates sentence i of the source."""

from msgspec import Struct

from corpus.alignment import Alignment, Link, get_token_range
from corpus.document import Tokens

# The tokens of each line.
Sentences = list[list[str]]
# For each line, the positions of the tokens with no space after them. No lines at all means none.
NoSpaceIndexes = list[list[int]]
# A line index and a token index within that line, both from 0.
TokenPosition = tuple[int, int]


class Translation(Struct, frozen=True):
    sentences: Sentences
    # For each line, ascending, by position within the source sentence and within the line.
    links: list[list[Link]]
    glued: NoSpaceIndexes = []

    def get_linked_indexes(self, line: int, source_position: int) -> list[int]:
        """Return the indexes of the tokens in `line` that are linked to a source token."""
        return [target for source, target in self.links[line] if source == source_position]

    def get_linked_words(self, line: int, source_position: int) -> list[str]:
        return [self.sentences[line][index] for index in self.get_linked_indexes(line, source_position)]


class SystemOutput(Struct, frozen=True):
    """A system's translation, with the source as it was when the system was given it."""

    source: Sentences
    translation: Translation


def get_sentences(tokens: Tokens) -> Sentences:
    return [tokens.words[start:end] for start, end in tokens.sentences]


def get_no_space_indexes(tokens: Tokens, ranges: list[tuple[int, int]]) -> NoSpaceIndexes:
    glued = set(tokens.no_space_after)
    return [[index - start for index in range(start, end - 1) if index in glued] for start, end in ranges]


def detokenize_sentence(words: list[str], glued: list[int]) -> str:
    """Return `get_linked_words` as one line of text. `glued` lists the tokens with no space after them."""
    return " ".join(
        "".join(word if index in glued else f"{word} " for index, word in enumerate(words)).split()
    )


def build_reference(source: Tokens, target: Tokens, alignment: Alignment) -> Translation:
    """Return `target` as a translation. Each source sentence of a group gets the group's whole target."""
    ranges = [
        get_token_range(target, alignment.groups_by_sentence[line].target)
        for line in range(len(source.sentences))
    ]
    links = [
        sorted(
            (source_index - start, target_index - first)
            for source_index in range(start, end)
            for target_index in alignment.targets_by_position.get(source_index, ())
            if first <= target_index < last
        )
        for (start, end), (first, last) in zip(source.sentences, ranges, strict=True)
    ]
    return Translation(
        [target.words[first:last] for first, last in ranges], links, get_no_space_indexes(target, ranges)
    )
