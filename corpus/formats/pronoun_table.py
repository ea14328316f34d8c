"""One row for each pronoun. docs/exports.md describes the columns."""

from collections.abc import Mapping
from typing import NamedTuple

from corpus.alignment import Alignment, get_token_range
from corpus.antecedents import antecedents
from corpus.chains import chains
from corpus.document import Document, Tokens
from corpus.excerpt import MAX_CONTEXT_TOKENS
from corpus.formats.provenance import Provenance, get_status_cells
from corpus.formats.tables import CellValue
from corpus.markable import Markable
from corpus.span import build_span, get_positions
from corpus.standing import remove_suggested_links, standing

_LEADING_COLUMNS = ("text", "language", "annotator", "id", "sentence", "word", "left", "pronoun", "right")
_TRAILING_COLUMNS = (
    *("antecedent", "antecedent_sentence", "chain"),
    *("complete", "automatic", "accepted", "unsure", "comment"),
    *("status", "whole", "independent"),
)
_FIXED_COLUMNS = frozenset((*_LEADING_COLUMNS, *_TRAILING_COLUMNS))


class AlignedTranslation(NamedTuple):
    tokens: Tokens
    # From the document to this translation.
    alignment: Alignment


class PronounTable:
    """Its columns grow with the attributes and languages of the documents that are added."""

    def __init__(self) -> None:
        self._rows: list[dict[str, CellValue]] = []
        self._attribute_columns: dict[str, None] = {}
        self._aligned_columns: dict[str, None] = {}

    def add_document(
        self,
        document: Document,
        annotator: str,
        translations: Mapping[str, AlignedTranslation],
        provenance: Provenance | None = None,
    ) -> None:
        document = remove_suggested_links(document)
        status_cells: dict[str, CellValue] = dict(get_status_cells(provenance)) if provenance else {}
        chain_numbers = {
            member.key: number for number, chain in enumerate(chains(document), 1) for member in chain
        }
        for pronoun in document.pronouns:
            values, origins, _ = standing(document, pronoun)
            labels = {_get_column_name(name): value for name, value in values.items()}
            aligned = _build_aligned_cells(document, pronoun, translations)
            # Unlabelled attributes get their column too, in the scheme's order.
            self._attribute_columns |= dict.fromkeys(
                [*map(_get_column_name, document.labels(pronoun)), *labels]
            )
            self._aligned_columns |= dict.fromkeys(aligned)
            row = _build_row(document, pronoun) | {
                "annotator": annotator,
                "chain": chain_numbers.get(pronoun.key),
            }
            for origin in ("automatic", "accepted"):
                row[origin] = " ".join(name for name in origins if origins[name] == origin)
            self._rows.append(row | labels | aligned | status_cells)

    def build_rows(self) -> list[list[CellValue]]:
        """Return the header row, followed by one row for each pronoun."""
        header = [*_LEADING_COLUMNS, *self._attribute_columns, *_TRAILING_COLUMNS, *self._aligned_columns]
        return [[*header], *([row.get(column) for column in header] for row in self._rows)]


def _get_column_name(attribute: str) -> str:
    return (
        f"attribute_{attribute}"
        if attribute in _FIXED_COLUMNS or attribute.startswith("aligned_")
        else attribute
    )


def _build_row(document: Document, pronoun: Markable) -> dict[str, CellValue]:
    tokens = document.tokens
    sentence = tokens.sentence_of(pronoun.start)
    start = max(tokens.sentences[sentence][0], pronoun.start - MAX_CONTEXT_TOKENS)
    end = min(tokens.sentences[tokens.sentence_of(pronoun.end - 1)][1], pronoun.end + MAX_CONTEXT_TOKENS)
    spans = [antecedent.span for antecedent in antecedents(document, pronoun)]
    sentence_numbers = [tokens.sentence_of(span[0][0]) + 1 for span in spans]
    return {
        "text": document.name,
        "language": document.language,
        "id": pronoun.id,
        "sentence": sentence + 1,
        "word": pronoun.start + 1,
        "left": tokens.text(((start, pronoun.start),)),
        "pronoun": tokens.text(pronoun.span),
        "right": tokens.text(((pronoun.end, end),)),
        "antecedent": " | ".join(map(tokens.text, spans)),
        "antecedent_sentence": sentence_numbers[0]
        if len(sentence_numbers) == 1
        else " | ".join(map(str, sentence_numbers)),
        "complete": "no"
        if document.scheme.rules.get_missing_names(pronoun, tokens.get_form(pronoun.span))
        else "yes",
        "unsure": "yes" if pronoun.unsure else "no",
        "comment": pronoun.comment,
    }


def _build_aligned_cells(
    document: Document, pronoun: Markable, translations: Mapping[str, AlignedTranslation]
) -> dict[str, CellValue]:
    cells: dict[str, CellValue] = {}
    for language, (tokens, alignment) in translations.items():
        target_indexes = (
            index
            for source_index in get_positions(pronoun.span)
            for index in alignment.targets_by_position.get(source_index, ())
        )
        group = alignment.groups_by_sentence[document.tokens.sentence_of(pronoun.start)]
        cells[f"aligned_word_{language}"] = tokens.text(
            build_span((index, index + 1) for index in target_indexes)
        )
        cells[f"aligned_sentence_{language}"] = tokens.text((get_token_range(tokens, group.target),))
    return cells
