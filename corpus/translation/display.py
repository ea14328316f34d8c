"""An item's sentences as a judge sees them."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from msgspec import Struct

from corpus.translation.forms import normalize_form
from corpus.translation.parallel import NoSpaceIndexes, Sentences, TokenPosition, Translation
from corpus.translation.selection import is_maskable
from corpus.translation.suite import SuiteFileText, SuiteItem

# Two standard deviations above the mean distance to an antecedent in talks (Guillou 2016, 6.3).
CONTEXT_SENTENCE_COUNT = 5

RunRole = Literal["", "pronoun", "head", "gap"]


class TextRun(NamedTuple):
    text: str
    role: RunRole = ""


class DisplayRow(Struct, frozen=True):
    line: int
    source: list[TextRun]
    target: list[TextRun]

    @property
    def is_highlighted(self) -> bool:
        return any(run.role for run in self.source)


class ItemDisplay(Struct, frozen=True):
    rows: list[DisplayRow]
    # Whether the translation has a word linked to the pronoun; in the selection task, a masked one.
    has_pronoun: bool


def build_highlighted_display(
    text: SuiteFileText, item: SuiteItem, translation: Translation, *, history: int = CONTEXT_SENTENCE_COUNT
) -> ItemDisplay:
    """Return the item's sentences with the pronoun and the heads highlighted on both sides.

    `history` is the number of preceding sentences to include. A head's sentence is always included.
    """
    source: dict[TokenPosition, RunRole] = dict.fromkeys(item.compared_heads, "head")
    source[item.pronoun] = "pronoun"
    target = {
        (line, index): role
        for (line, source_index), role in source.items()
        for index in translation.get_linked_indexes(line, source_index)
    }
    lines = {*_get_context_lines(item, history), *(line for line, _ in source)}
    return ItemDisplay(_build_rows(text, translation, lines, source, target), "pronoun" in target.values())


def build_masked_display(
    text: SuiteFileText, item: SuiteItem, translation: Translation, language: str
) -> ItemDisplay:
    """Return the item's sentences with the pronoun's translation masked and no antecedent highlighted."""
    line = item.pronoun[0]
    gaps: dict[TokenPosition, RunRole] = {
        (line, index): "gap"
        for index in translation.get_linked_indexes(*item.pronoun)
        if is_maskable(normalize_form(translation.sentences[line][index], language), language)
    }
    lines = set(_get_context_lines(item, CONTEXT_SENTENCE_COUNT))
    return ItemDisplay(_build_rows(text, translation, lines, {item.pronoun: "pronoun"}, gaps), bool(gaps))


def _get_context_lines(item: SuiteItem, sentence_count: int) -> range:
    return range(max(item.pronoun[0] - sentence_count, 0), item.pronoun[0] + 1)


def _build_rows(
    text: SuiteFileText,
    translation: Translation,
    lines: set[int],
    source: Mapping[TokenPosition, RunRole],
    target: Mapping[TokenPosition, RunRole],
) -> list[DisplayRow]:
    return [
        DisplayRow(
            line,
            _build_runs(text.source, text.glued, line, source),
            _build_runs(translation.sentences, translation.glued, line, target),
        )
        for line in sorted(lines)
    ]


def _build_runs(
    sentences: Sentences, glue: NoSpaceIndexes, line: int, roles: Mapping[TokenPosition, RunRole]
) -> list[TextRun]:
    glued = set(glue[line]) if glue else set()
    runs, pending_text = [], ""
    for index, word in enumerate(sentences[line]):
        role = roles.get((line, index), "")
        if role == "gap":
            # The space after a gap would reveal whether it holds "c'" or "il".
            runs += [TextRun(pending_text + "-" * word.startswith("-")), TextRun("", role)]
            pending_text = " " if index not in glued or not word[-1].isalnum() else ""
            continue
        if role:
            runs += [TextRun(pending_text), TextRun(word, role)]
        pending_text = ("" if role else pending_text + word) + ("" if index in glued else " ")
    return [run for run in (*runs, TextRun(pending_text.rstrip())) if run.text or run.role]
