"""The base class of the commands that import annotated documents."""

from argparse import ArgumentParser
from collections.abc import Callable, Iterable
from typing import Any

from annotator.accounts.models import User
from annotator.accounts.services import get_or_create_user
from annotator.projects.models import Project
from annotator.site.command import ParcorCommand
from annotator.site.reports import ReportEntry
from corpus.languages import parse_language_code
from corpus.names import validate_name


class ImportCommand(ParcorCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True, help="made if it does not exist")
        parser.add_argument("--annotator", help="whose work it is; without this, it is the starting point")
        parser.add_argument("--language", help="for documents that are not in a folder such as EN or DE")
        parser.add_argument(
            "--update",
            action="store_true",
            help="apply a newer version of the files to an annotation that has not been edited here since",
        )

    def run(self, importer: Callable[..., Iterable[ReportEntry]], options: dict[str, Any]) -> None:
        language = parse_language_code(options["language"]) if options["language"] else None
        project_name, annotator = validate_name(options["project"], "a project"), options["annotator"]
        if annotator is not None:
            is_new_account = not User.objects.filter(username__iexact=annotator).exists()
            annotator = get_or_create_user(annotator).username
            if is_new_account:
                self._print_creation("account", annotator)
        project, is_new_project = Project.objects.get_or_create(name=project_name)
        if is_new_project:
            self._print_creation("project", project_name)
        with self.show_progress_bar() as progress:
            report_entries = importer(
                project=project,
                annotator=annotator,
                language=language,
                progress=progress,
                update=options["update"],
            )
            self.print_report(report_entries)

    def _print_creation(self, kind: str, name: str) -> None:
        self.stderr.write(
            f"note: created the {kind} {name!r}, as there was none of this name", style_func=str
        )
