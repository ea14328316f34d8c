"""Sentence pairs with their pronouns and antecedents indexed, as in Guillou (2016), 5.2.3."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from corpus.alignment import Group, Range, get_token_range
from corpus.analysis.cross_lingual import CrossLingualIndex, PronounTranslation
from corpus.analysis.index import AnnotationIndex, IndexedMention
from corpus.document import Tokens

UNMATCHED, UNDECIDED = "∅", "?"
LEGEND = (
    f"[it]1 and [es]1 match. [it]{UNMATCHED} has no match, and [it]{UNDECIDED} cannot be judged yet. "
    "{the ship}A3 is an antecedent, and →A3 marks its pronouns."
)


class ReaderWord(NamedTuple):
    position: int
    text: str
    space: str
    # How many antecedents begin here, and the names of those that end here.
    opens: int
    closes: list[str]
    # The pronoun that contains it, whether it is that pronoun's first and last word, and its markers.
    pronoun: IndexedMention | None = None
    is_first: bool = False
    is_last: bool = False
    number: str = ""
    refers_to: str = ""
    function: str = ""
    outcome: str = ""

    @property
    def opening(self) -> str:
        return "{" * self.opens


class ReaderSide:
    """One document of the pair. `letter` is the prefix of its antecedents' labels."""

    def __init__(
        self, tokens: Tokens, index: AnnotationIndex, crossing: CrossLingualIndex, letter: str
    ) -> None:
        self.tokens, self.index = tokens, index
        self.translations: Sequence[PronounTranslation] = crossing.translations or [
            PronounTranslation("undecided", "")
        ] * len(index.pronouns)
        self._pronoun_indexes = {
            position: pronoun_index
            for pronoun_index, pronoun in enumerate(index.pronouns)
            for position in range(pronoun.start, pronoun.end)
        }
        parts = sorted({part for pronoun in index.pronouns for part in pronoun.antecedents})
        self._names = {part: f"{letter}{number}" for number, part in enumerate(parts, 1)}
        self._opens: defaultdict[int, int] = defaultdict(int)
        self._closes: defaultdict[int, list[str]] = defaultdict(list)
        for (start, end), name in self._names.items():
            self._opens[start] += 1
            self._closes[end - 1].insert(0, name)

    def get_pronoun_indexes(self, position_range: Range) -> Iterable[int]:
        return dict.fromkeys(
            self._pronoun_indexes[position]
            for position in range(*position_range)
            if position in self._pronoun_indexes
        )

    def iter_words(self, position_range: Range, numbers: dict[int, str]) -> Iterator[ReaderWord]:
        for position in range(*position_range):
            space, closes = self.tokens.get_space_after(position), self._closes.get(position, [])
            word = ReaderWord(
                position, self.tokens.words[position], space, self._opens.get(position, 0), closes
            )
            if (pronoun_index := self._pronoun_indexes.get(position)) is not None:
                pronoun = self.index.pronouns[pronoun_index]
                word = word._replace(
                    pronoun=pronoun,
                    is_first=position == pronoun.start,
                    is_last=position == pronoun.end - 1,
                    number=numbers.get(
                        pronoun_index,
                        UNDECIDED if self.translations[pronoun_index].outcome == "undecided" else UNMATCHED,
                    ),
                    function=self.index.functions[pronoun.labels],
                    outcome=self.translations[pronoun_index].outcome,
                    refers_to="+".join(self._names[part] for part in pronoun.antecedents),
                )
            yield word


def build_group_words(
    source: ReaderSide, target: ReaderSide, group: Group
) -> tuple[list[ReaderWord], list[ReaderWord]]:
    """Return the words of both sides of `group`. Matching pronouns are numbered from 1 in each group."""
    source_range, target_range = (
        get_token_range(source.tokens, group.source),
        get_token_range(target.tokens, group.target),
    )
    matched_indexes = [
        pronoun_index
        for pronoun_index in source.get_pronoun_indexes(source_range)
        if source.translations[pronoun_index].outcome == "matched"
    ]
    source_numbers = {pronoun_index: str(number) for number, pronoun_index in enumerate(matched_indexes, 1)}
    target_numbers = {
        partner: number
        for pronoun_index, number in source_numbers.items()
        if (partner := source.translations[pronoun_index].partner) is not None
    }
    return list(source.iter_words(source_range, source_numbers)), list(
        target.iter_words(target_range, target_numbers)
    )


def format_parallel_text(
    source: ReaderSide, target: ReaderSide, groups: Sequence[Group], languages: Sequence[str]
) -> str:
    lines = [LEGEND]
    for number, group in enumerate(groups, 1):
        lines.append("")
        for language, words in zip(languages, build_group_words(source, target, group), strict=True):
            lines.append(f"{number} {language.upper()}\t{''.join(map(_format_word, words)).rstrip()}")
    return "\n".join(lines) + "\n"


def _format_word(word: ReaderWord) -> str:
    end = f"]{word.number}{'→' if word.refers_to else ''}{word.refers_to}" if word.is_last else ""
    closes = "".join(f"}}{name}" for name in word.closes)
    return f"{word.opening}{'[' * word.is_first}{word.text}{end}{closes}{word.space}"
