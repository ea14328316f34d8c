"""The table of automatic scores."""

from annotator.site.tables import Table, build_count_cell, build_decimal_cell, build_text_cell
from annotator.translation.selectors.scores import ProjectScores
from corpus.languages import get_language_name
from corpus.translation.apt import compute_weighted_score
from corpus.translation.system_scores import sum_scores

_HEADERS = (
    *("System", "Languages", "Texts", "Pronouns", "Precision", "Recall", "F", "APT"),
    *("Matches", "Output words", "Reference words", "Pronouns left out"),
)
_NOTE = (
    "Precision and recall (Hardmeier and Federico) are the matches out of the output words and the "
    "reference words, and APT is out of the pronouns. Pronouns in sentences without a reference "
    "translation are left out. No annotation is used. Compare only systems that cover the same texts."
)


def build_score_table(scores: ProjectScores) -> Table:
    rows = []
    for system, text_scores in sorted(scores.by_system.items()):
        total = sum_scores(text_scores)
        counts = total.counts
        rows.append(
            [
                build_text_cell(system.name),
                build_text_cell(
                    f"{get_language_name(system.source_language)} to "
                    f"{get_language_name(system.target_language)}"
                ),
                build_count_cell(len(text_scores)),
                build_count_cell(counts.pronouns),
                *map(
                    build_decimal_cell,
                    (counts.precision, counts.recall, counts.f, compute_weighted_score(total.cases)),
                ),
                *map(build_count_cell, (counts.matches, counts.candidate_words, counts.reference_words)),
                build_count_cell(total.unreferenced_count),
            ]
        )
    return Table("Automatic scores", list(_HEADERS), rows, _NOTE)
