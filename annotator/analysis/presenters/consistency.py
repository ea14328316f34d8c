"""The tables of the consistency page."""

from collections.abc import Sequence

from annotator.analysis.presenters.links import ExampleUrlBuilder
from annotator.analysis.selectors.consistency import ConsistencyReport
from annotator.site.tables import Table, build_count_cell, build_list_cell, build_text_cell
from corpus.analysis.consistency import Variation
from corpus.analysis.consistency_checks import POSSIBLE_ERRORS


def build_possible_error_table(consistency: ConsistencyReport, examples: ExampleUrlBuilder) -> Table:
    rows = [
        [
            build_text_cell(description),
            *(
                build_count_cell(counts[error_key], examples(slip=error_key, language=language))
                for language, counts in consistency.possible_errors.items()
            ),
        ]
        for error_key, description in POSSIBLE_ERRORS.items()
    ]
    totals = (
        build_count_cell(total, examples(language=language))
        for language, total in consistency.pronoun_counts.items()
    )
    rows.append([build_text_cell("Pronouns checked"), *totals])
    note = "These are hints from spelling and labels. A collective noun, for one, may rightly take “they”."
    return Table("Possible errors", ["Check", *map(str.upper, consistency.possible_errors)], rows, note)


def build_variation_table(variations: Sequence[tuple[str, Variation]], examples: ExampleUrlBuilder) -> Table:
    rows = []
    for language, (phrase, attribute, values) in variations:
        labels = [
            build_text_cell(
                f"{value}: {use_count:,}",
                examples(language=language, phrase=phrase, label=f"{attribute}={value}"),
            )
            for value, use_count in values
        ]
        url = examples(language=language, phrase=phrase)
        rows.append(
            [
                build_text_cell(phrase, url),
                build_text_cell(language.upper()),
                build_text_cell(attribute),
                build_list_cell(labels),
            ]
        )
    note = "In each language the most skewed come first."
    return Table("One phrase, labelled two ways", ["Phrase", "Language", "Attribute", "Labels"], rows, note)
