"""Finding the changes that a method would make, and listing those that were made."""

from collections.abc import Sequence
from typing import BinaryIO, NamedTuple

from corpus.document import Document
from corpus.errors import InputError
from corpus.formats.tables import CellValue
from corpus.progress import Progress, ignore_progress, scale_progress
from corpus.translation.parallel import Sentences, Translation
from corpus.translation.postedit.decoder import read_decoder_scores
from corpus.translation.postedit.default import get_subject_gaps, propose_default_changes
from corpus.translation.postedit.draft import PronounChange, build_bitext, find_slots
from corpus.translation.postedit.guillou import propose_guillou_changes
from corpus.translation.postedit.luong import propose_luong_changes
from corpus.translation.postedit.rewriting import AppliedChange
from corpus.translation.prediction.default import train_predictor
from corpus.translation.prediction.evidence import collect_evidence
from corpus.translation.prediction.masked import GapReader, read_gaps
from corpus.translation.prediction.task import PredictionTask, TrainingExamples


class RepairProposal(NamedTuple):
    changes: list[PronounChange]
    # How many times the source has "it" or "they", and how many of them an annotation decided.
    pronoun_count: int
    annotated_count: int


def propose_repairs(
    source: Sentences,
    translation: Translation,
    *,
    method: str = "default",
    document_starts: Sequence[int] = (),
    annotated: Sequence[Document] = (),
    decoder: tuple[str, BinaryIO] | None = None,
    examples: TrainingExamples | None = None,
    read: GapReader = read_gaps,
    progress: Progress = ignore_progress,
) -> RepairProposal:
    """Return the changes that `method` proposes for `translation`.

    `decoder` is the name and content of a search graph or n-best list, for "luong".
    `examples` train a predictor for "default". `annotated_count` documents override automatic antecedents.
    """
    text = build_bitext(source, translation, document_starts)
    slots = find_slots(text)
    scores = read_decoder_scores(decoder[1], decoder[0], text, slots) if decoder else {}
    parse_end = 0.15 if method == "default" else 1
    evidence = collect_evidence(
        PredictionTask(text, get_subject_gaps(slots)), annotated, scale_progress(progress, 0, parse_end)
    )
    match method:
        case "guillou":
            changes = propose_guillou_changes(slots, evidence)
        case "luong":
            changes = propose_luong_changes(slots, evidence, scores)
        case "default":
            training_end = 0.6 if examples else parse_end
            predictor = (
                train_predictor(examples, read, scale_progress(progress, parse_end, training_end))
                if examples
                else None
            )
            changes = propose_default_changes(
                slots, evidence, predictor, read, scale_progress(progress, training_end, 1)
            )
        case _:
            raise InputError(f"{method!r} is not a method; use default, guillou or luong")
    usages = evidence.usages.values()
    return RepairProposal(list(changes), len(usages), sum(usage.is_annotated for usage in usages))


def build_change_rows(
    source: Sentences, lines: Sequence[str], made: Sequence[AppliedChange]
) -> list[list[CellValue]]:
    """Return a header and a row for each change. Lines and columns are 1-based, in the original text."""
    rows: list[list[CellValue]] = [
        ["line", "column", "pronoun", "old", "new", "reason", "source", "translation"]
    ]
    for change, old, new, start in made:
        english, line = source[change.sentence], change.sentence
        rows.append(
            [
                line + 1,
                start + 1,
                english[change.source],
                old,
                new,
                change.reason,
                " ".join(english),
                lines[line],
            ]
        )
    return rows
