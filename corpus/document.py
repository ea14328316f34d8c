"""Documents: the tokens of one text in one language, with one annotation."""

from bisect import bisect_right
from functools import cached_property
from itertools import pairwise
from operator import attrgetter

from msgspec import Struct, field

from corpus.markable import Key, Markable
from corpus.scheme import Scheme
from corpus.span import Span


class Tokens(Struct, frozen=True, kw_only=True, dict=True):
    """A document's words and how they are laid out. All numbers are token positions, ascending."""

    words: list[str]
    sentence_starts: list[int] = []
    paragraph_starts: list[int] = []
    # Tokens with no space after them.
    no_space_after: list[int] = field(default_factory=list, name="glued")

    @cached_property
    def sentences(self) -> list[tuple[int, int]]:
        """Half-open ranges that cover every token."""
        return list(pairwise(sorted({0, *self.sentence_starts, len(self.words)})))

    @cached_property
    def _unspaced_positions(self) -> frozenset[int]:
        return frozenset(self.no_space_after)

    def sentence_of(self, position: int) -> int:
        return bisect_right(self.sentences, (position, len(self.words))) - 1

    def get_space_after(self, position: int) -> str:
        return "" if position in self._unspaced_positions else " "

    def text(self, span: Span) -> str:
        """Return the words of `span` with their original spacing, and an ellipsis for each gap."""
        return " … ".join(
            "".join(
                self.words[position] + self.get_space_after(position) for position in range(start, end)
            ).strip()
            for start, end in span
        )

    def get_form(self, span: Span) -> str:
        """Return the words of `span` in lower case, which is how schemes and statistics identify a
        pronoun.
        """
        if len(span) == 1:
            return " ".join(self.words[span[0][0] : span[0][1]]).lower()
        return " ".join([word for start, end in span for word in self.words[start:end]]).lower()


class Document(Struct, frozen=True, kw_only=True, dict=True):
    name: str
    # An ISO 639 code in lower case.
    language: str
    tokens: Tokens
    scheme: Scheme
    # Of every level.
    markables: list[Markable] = []
    # What else the file held, encoded by its format, so that writing it again loses nothing.
    source: bytes = b""

    @cached_property
    def by_key(self) -> dict[Key, Markable]:
        return {markable.key: markable for markable in self.markables}

    @cached_property
    def mentions(self) -> list[Markable]:
        """The markables of the annotated level, in text order."""
        level = self.scheme.level
        return sorted(
            [markable for markable in self.markables if markable.level == level], key=attrgetter("span")
        )

    @cached_property
    def pronouns(self) -> list[Markable]:
        return [markable for markable in self.mentions if self.is_pronoun(markable)]

    @cached_property
    def sets(self) -> dict[str, list[Markable]]:
        """The members of each stored coreference set, in text order."""
        members: dict[str, list[Markable]] = {}
        attribute = self.scheme.rules.roles.chain
        for markable in self.mentions:
            if attribute in markable.values and (name := markable.get_relation(attribute)):
                members.setdefault(name, []).append(markable)
        return members

    def is_pronoun(self, markable: Markable) -> bool:
        rules = self.scheme.rules
        form = self.tokens.get_form(markable.span) if rules.roles.pronoun_forms else ""
        return rules.is_pronoun(markable, form)

    def labels(self, markable: Markable, *, suggestions: bool = False) -> dict[str, str | None]:
        """Return each nominal attribute that applies, with its value in lower case, or None if unlabelled.

        A suggestion that nobody has confirmed counts as unlabelled unless `suggestions` is true.
        """
        rules, form = self.scheme.rules, self.tokens.get_form(markable.span)
        return rules.get_labels(markable, form) if suggestions else rules.get_confirmed_labels(markable, form)
