import json
from argparse import ArgumentParser
from typing import Any

from annotator.annotations.selectors.authors import resolve_author_name
from annotator.projects.models import Project
from annotator.projects.selectors import get_project_by_name
from annotator.review.presenters import tables
from annotator.review.presenters.links import CaseLinks
from annotator.review.selectors.exclusions import describe_exclusions
from annotator.review.selectors.metrics import build_agreement_metrics
from annotator.review.selectors.scope import AgreementScope
from annotator.site.command import ParcorCommand
from corpus.errors import InputError
from corpus.languages import parse_language_code


class Command(ParcorCommand):
    help = "Print the agreement of two or more annotators, pooled over the documents that they share."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True)
        parser.add_argument("--annotators", nargs="+", default=[], metavar="NAME", help="everyone by default")
        parser.add_argument("--text", default="", help="only the text of this name")
        parser.add_argument("--language", help="only documents in this language")
        parser.add_argument("--finished", action="store_true", help="only work that is finished")
        parser.add_argument("--by-document", action="store_true", help="also each document on its own")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        project = get_project_by_name(options["project"])
        if options["text"] and not project.texts.filter(name=options["text"]).exists():
            raise InputError(f"{project} has no text {options['text']!r}")
        scope = AgreementScope(
            Project.objects.filter(pk=project.pk),
            annotators=[resolve_author_name(project, name) for name in options["annotators"]],
            language=parse_language_code(options["language"]) if options["language"] else "",
            text=options["text"],
            finished_only=options["finished"],
        )
        if len(set(scope.annotators)) == 1:
            raise InputError("agreement needs at least two different annotators")
        with self.show_progress_bar() as scope.progress:
            if not scope.entries and not scope.compare_with_gold():
                reasons = f". {describe_exclusions(scope.exclusions)}" if scope.exclusions else ""
                raise InputError(f"no document was annotated by at least two of these annotators{reasons}")
        if options["json"]:
            self.stdout.write(
                json.dumps(build_agreement_metrics(scope, by_document=options["by_document"]), indent=2)
            )
        else:
            self._print_tables(scope, project.kappa_threshold, by_document=options["by_document"])

    def _print_tables(self, scope: AgreementScope, threshold: float, *, by_document: bool) -> None:
        report, links = scope.build_report(with_pairs=False), CaseLinks("", {})
        marked_counts = ", ".join(
            f"{count} by {name}" for name, count in report.pronouns.by_annotator.items()
        )
        self.stdout.write(scope.describe())
        self.stdout.write(f"Pronouns marked: {marked_counts}, {report.pronouns.by_all} by all")
        for table in (
            tables.build_kappa_table(scope, report, links, threshold),
            tables.build_unaided_table(scope, report, links, threshold),
            tables.build_alpha_table(scope, report, links),
            tables.build_antecedent_table(report, links),
            tables.build_markable_table(report, links),
            tables.build_chain_table(report, links),
            tables.build_gold_table(scope, links, threshold),
            tables.build_document_table(scope, scope.entries if by_document else [], links, threshold),
            tables.build_exclusion_table(scope.exclusions),
        ):
            if table.rows:
                self.stdout.write(f"\n{table}")
