"""The registry of export formats: purpose, limitations and writer of each."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from annotator.exchange import writers
from annotator.exchange.exporting import ExportRun


class ExportFormat(NamedTuple):
    label: str
    purpose: str
    cannot_hold: str
    write: Callable[[ExportRun], Iterator[tuple[str, bytes]]]
    # How the format writes unconfirmed suggestions, and values that the pipeline was certain of.
    suggestions_note: str = ""
    certain_note: str = ""
    # The file extension, if the whole export is one file.
    suffix: str = ""


_TABLE_NOTES = {
    "cannot_hold": "noun phrases that no pronoun links to, other levels, or the words between pronouns",
    "suggestions_note": "their cells are empty",
    "certain_note": "the column automatic names their values",
}
_BITEXT_LIMITATIONS = "annotations, word links, paragraphs, or sentences that have no translation"

FORMATS = {
    "mmax": ExportFormat(
        "MMAX2",
        "Every level and scheme. Imports again without loss.",
        "alignments, comments or the origin of values, except in side files that only our import reads",
        writers.export_mmax,
        suggestions_note="they are written as unlabelled, and kept in the side files in Parcor/",
        certain_note="the side files in Parcor/ mark their values as automatic",
    ),
    "conllu": ExportFormat(
        "CorefUD CoNLL-U",
        "Mentions, chains, split antecedents and labels, for udapi and the CorefUD scorer.",
        "the scheme, other levels, alignments, or a mention that spans two sentences without joining them",
        writers.export_conllu,
        suggestions_note="they are left out",
        certain_note="parcor.automatic names their values",
    ),
    "conll2012": ExportFormat(
        "CoNLL-2012",
        "Chains, for coreference scorers and systems.",
        "labels, comments, alignments, split references, gaps in a mention, or mentions outside a chain",
        writers.export_conll2012,
    ),
    "jsonl": ExportFormat(
        "JSON Lines",
        "One document a line, with labels, links and alignments, for scripts.",
        "the scheme's definition, or the word ids and word attributes of an MMAX2 source",
        writers.export_jsonl,
        suggestions_note="they are listed separately, in the field offers",
        certain_note="origins marks their values as automatic",
        suffix=".jsonl",
    ),
    "csv": ExportFormat(
        "Pronoun table, CSV",
        "One row a pronoun, with context, labels, antecedent and aligned word, for R or pandas.",
        write=writers.export_csv,
        suffix=".csv",
        **_TABLE_NOTES,
    ),
    "xlsx": ExportFormat(
        "Pronoun table, Excel",
        "The same table as a workbook.",
        write=writers.export_xlsx,
        suffix=".xlsx",
        **_TABLE_NOTES,
    ),
    "aligned": ExportFormat(
        "Aligned text",
        "Two files in which line i translates line i.",
        _BITEXT_LIMITATIONS,
        writers.export_aligned_text,
    ),
    "tmx": ExportFormat(
        "TMX", "Sentence pairs, for translation tools.", _BITEXT_LIMITATIONS, writers.export_tmx
    ),
}
