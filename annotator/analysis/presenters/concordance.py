"""The concordance as a table, for downloads."""

from annotator.analysis.selectors.concordance import SearchResults
from annotator.site.tables import Cell, Table, build_text_cell


def build_results_table(results: SearchResults) -> Table:
    lines = results[:]
    attributes = list(dict.fromkeys(name for line in lines for name in line.labels))
    rows = []
    for line in lines:
        pieces = line.translation.pieces if line.translation else []
        rows.append(
            [
                *map(build_text_cell, (line.text, line.language, line.based_on, line.markable or "")),
                Cell(line.sentence, str(line.sentence)),
                *map(build_text_cell, (line.left, line.match, line.right)),
                *(build_text_cell(line.labels.get(name, "")) for name in attributes),
                build_text_cell(" + ".join(line.antecedents)),
                Cell() if line.distance is None else Cell(line.distance, str(line.distance)),
                build_text_cell(" … ".join(piece.text for piece in pieces if piece.marked)),
                build_text_cell("".join(piece.text for piece in pieces)),
                build_text_cell(line.translation.language if line.translation else ""),
            ]
        )
    headers = ["Text", "Language", "Based on", "Markable", "Sentence", "Left", "Match", "Right", *attributes]
    headers += ["Antecedent", "Distance", "Aligned words", "Translation", "Translation language"]
    return Table("Concordance", headers, rows)
