"""The rows of the page on which a lead reviews proposed repairs."""

from typing import NamedTuple

from annotator.translation.models import System
from annotator.translation.selectors.systems import load_lines, load_output
from corpus.translation.postedit.draft import PronounChange
from corpus.translation.postedit.rewriting import apply_changes


class PronounInContext(NamedTuple):
    before: str
    pronoun: str
    after: str


class RepairRow(NamedTuple):
    line: int
    english: PronounInContext
    french: PronounInContext
    new: str
    # The previous French line, which often holds the antecedent.
    previous: str
    reason: str


def build_repair_rows(system: System, changes: list[PronounChange]) -> list[RepairRow]:
    output, lines = load_output(system), load_lines(system)
    rows = []
    for change, old, new, start in apply_changes(lines, output.translation, changes).applied_changes:
        words, index, line = output.source[change.sentence], change.source, lines[change.sentence]
        english = PronounInContext(" ".join(words[:index]), words[index], " ".join(words[index + 1 :]))
        french = PronounInContext(line[:start], old, line[start + len(old) :])
        previous = lines[change.sentence - 1] if change.sentence else ""
        rows.append(RepairRow(change.sentence + 1, english, french, new, previous, change.reason))
    return rows
