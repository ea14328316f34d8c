import json
from argparse import ArgumentParser
from itertools import combinations
from typing import Any

import msgspec

from annotator.analysis.presenters import cross_lingual
from annotator.analysis.presenters import statistics as statistics_tables
from annotator.analysis.presenters.links import omit_example_url
from annotator.analysis.selectors.basis import describe_scope
from annotator.analysis.selectors.cross_lingual import LanguageComparison
from annotator.analysis.selectors.metrics import build_cross_lingual_metrics, build_statistics_metrics
from annotator.analysis.selectors.scope import AnalysisScope
from annotator.analysis.selectors.statistics import Statistics
from annotator.analysis.services.word_alignment import align_document_pairs, get_document_id_pairs
from annotator.annotations.querysets import START
from annotator.annotations.selectors.authors import resolve_author_name
from annotator.projects.selectors import get_project_by_name
from annotator.site.command import ParcorCommand
from annotator.site.tables import Table
from corpus.adjudication.items import GOLD
from corpus.errors import InputError


class Command(ParcorCommand):
    help = "Print pronoun counts, distances and paired tests, and what translation does to the pronouns."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True)
        source = parser.add_mutually_exclusive_group()
        source.add_argument("--annotator", help="by default gold, and otherwise the primary annotator")
        source.add_argument("--gold", dest="annotator", action="store_const", const=GOLD, help="only gold")
        source.add_argument(
            "--start", dest="annotator", action="store_const", const=START, help="count the starting points"
        )
        parser.add_argument("--text", default="", help="only the text of this name")
        parser.add_argument("--genre", default="", help="only texts of this genre")
        parser.add_argument("--by-document", action="store_true", help="also print each document's counts")
        parser.add_argument(
            "--align", action="store_true", help="first align the words where that is not done"
        )
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        project = get_project_by_name(options["project"])
        annotator = options["annotator"] or ""
        if annotator not in ("", GOLD, START):
            annotator = resolve_author_name(project, annotator)
        filters: tuple[str, str, str] = (annotator, options["text"], options["genre"])
        scope = AnalysisScope(project, *filters)
        if not scope.searchable_works and any(filters):
            raise InputError(f"{project} has no document of this text, genre and annotator")
        with self.show_progress_bar() as progress:
            if options["align"]:
                unaligned = [
                    parallel for comparison in _build_comparisons(scope) for parallel in comparison.unaligned
                ]
                align_document_pairs(get_document_id_pairs(unaligned), progress)
                scope = AnalysisScope(project, *filters)
            scope.progress = progress
            statistics, comparisons = Statistics(scope), _build_comparisons(scope)
            if options["json"]:
                metrics = msgspec.to_builtins(build_statistics_metrics(statistics))
                metrics["across"] = msgspec.to_builtins(
                    [build_cross_lingual_metrics(comparison) for comparison in comparisons]
                )
                output = json.dumps(metrics, indent=2)
            else:
                output = _format_report(statistics, comparisons, by_document=options["by_document"])
        self.stdout.write(output)


def _build_comparisons(scope: AnalysisScope) -> list[LanguageComparison]:
    comparisons = (
        LanguageComparison(scope, source, target) for source, target in combinations(scope.languages, 2)
    )
    return [comparison for comparison in comparisons if comparison.parallels]


def _format_report(
    statistics: Statistics, comparisons: list[LanguageComparison], *, by_document: bool
) -> str:
    works = statistics.scope.works
    languages = statistics_tables.build_language_columns(statistics, omit_example_url)
    genres = statistics_tables.build_genre_columns(statistics, omit_example_url)
    tables: list[Table] = []
    for breakdown in statistics_tables.build_breakdowns(statistics) if works else ():
        tables.append(statistics_tables.build_count_table(breakdown, languages, "language"))
        if len({work.genre for work in works}) > 1:
            tables.append(statistics_tables.build_count_table(breakdown, genres, "genre"))
        if by_document:
            tables.append(
                statistics_tables.build_document_table(
                    breakdown, statistics, works, omit_example_url, per_thousand=False
                )
            )
    tables.append(statistics_tables.build_distance_table(languages))
    for first, second in combinations(statistics.languages, 2):
        tables.append(
            statistics_tables.build_paired_test_table(
                statistics.run_paired_tests(first, second), first, second, omit_example_url
            )
        )
    sections = [describe_scope(statistics.scope), *map(_format_table, tables)]
    if not works and statistics.scope.exclusions:
        sections.append("Nothing is annotated yet. Add --start to count the starting points.")
    for comparison in comparisons:
        heading = f"{comparison.source.upper()} to {comparison.target.upper()}. {comparison.basis}"
        sections += [
            heading + " Add --align to align the words." * bool(comparison.unaligned),
            _format_table(cross_lingual.build_outcome_table(comparison, omit_example_url)),
            _format_table(cross_lingual.build_matrix_table(comparison, omit_example_url)),
        ]
    return "\n\n".join(filter(None, sections))


def _format_table(table: Table) -> str:
    return f"{table}\n{table.note}".strip() if table.rows else ""
