from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.db import DatabaseError

from annotator.operations.integrity_checks import find_problems
from annotator.operations.repair import repair_data
from annotator.site.command import ParcorCommand


class Command(ParcorCommand):
    help = "Verify words, spans, links, progress counts, alignments and history. People can keep working."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--repair",
            action="store_true",
            help="first repair wrong counts, gold's scheme and status, and displaced markables",
        )

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except DatabaseError as error:
            raise CommandError(f"the database cannot be read: {error}") from error

    def handle(self, *args: Any, **options: Any) -> None:
        with self.show_progress_bar() as progress:
            for repair in repair_data(progress) if options["repair"] else ():
                self.stdout.write(f"Repaired {repair}")
            problems = find_problems(progress)
        for problem in problems:
            self.stdout.write(problem)
        if problems:
            advice = "" if options["repair"] else "; make a backup, then try --repair"
            raise CommandError(f"{len(problems):,} problem(s) were found{advice}")
        self.stdout.write("No problems were found.")
