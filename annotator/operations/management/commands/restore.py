from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.operations.restore import restore_backup
from annotator.site.command import ParcorCommand


class Command(ParcorCommand):
    help = "Restore a backup, whole or not at all, into SQLite or PostgreSQL. Stop the site first."
    # It migrates by itself, inside its one transaction.
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a file that `backup` wrote")
        parser.add_argument("--replace", action="store_true", help="delete everything that this site holds")

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        with self.show_progress_bar() as progress:
            manifest = restore_backup(file, replace=replace, progress=progress)
        self.stdout.write(f"Restored the site as it was on {manifest.created_at:%Y-%m-%d at %H:%M} UTC")
