from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db import DatabaseError

from annotator.operations.backup import write_backup
from annotator.site.command import ParcorCommand


class Command(ParcorCommand):
    help = "Save the whole site in one file. People can keep working meanwhile."
    # A backup before an upgrade must not be what migrates the database.
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="the zip to write")
        parser.add_argument("--overwrite", action="store_true", help="replace the file if it exists")

    def handle(self, *args: Any, file: Path, overwrite: bool, **options: Any) -> None:
        try:
            with self.show_progress_bar() as progress:
                manifest = write_backup(file, overwrite=overwrite, progress=progress)
        except DatabaseError as error:
            raise CommandError(f"the database cannot be read: {error}") from error
        self.stdout.write(f"Saved {sum(table.rows for table in manifest.tables):,} rows in {file}")
