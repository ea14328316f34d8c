"""The base class of the management commands."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import BaseCommand, CommandError, call_command
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor
from tqdm import tqdm

from annotator import get_release
from annotator.site.outages import get_outage_cause
from annotator.site.reports import ReportEntry
from corpus.errors import InputError
from corpus.progress import Progress


class ParcorCommand(BaseCommand):
    """Brings the database up to date first, and reports bad input in one line."""

    requires_system_checks = []
    uses_database = True

    def get_version(self) -> str:
        return get_release()

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.uses_database:
                migrate_if_needed()
            return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(str(error)) from error
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}" if error.filename else error) from error
        except Error as error:
            if cause := get_outage_cause(error):
                raise CommandError(f"{cause} ({str(error).strip()})") from error
            raise

    @contextmanager
    def show_progress_bar(self) -> Iterator[Progress]:
        """Yield a progress callback that draws a bar on standard error."""
        layout = "{percentage:3.0f}%|{bar:20}| {elapsed} {desc}"
        with tqdm(total=1.0, bar_format=layout, leave=False, mininterval=0.3, miniters=0) as bar:

            def update_bar(fraction: float, message: str) -> None:
                bar.set_description_str(message, refresh=False)
                bar.update(min(fraction, 1.0) - bar.n)

            yield update_bar

    def print_report(self, lines: Iterable[ReportEntry]) -> None:
        """Print results to standard output as they arrive, and raise all errors together at the end."""
        errors, success_count = [], 0
        for line in lines:
            with tqdm.external_write_mode():
                if line["kind"] == "done":
                    success_count += 1
                    self.stdout.write(f"{line['url']}  {line['text']}")
                elif line["kind"] == "note":
                    self.stderr.write(f"note: {line['text']}", style_func=str)
                else:
                    errors.append(line["text"])
        if errors:
            summary = (
                [f"{len(errors):,} of {len(errors) + success_count:,} failed, and the rest are done"]
                if success_count
                else []
            )
            raise CommandError("\n".join(errors + summary))


def migrate_if_needed() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        from annotator.site.locks import SiteLock, hold_site_lock  # filelock is slow to import.

        # A server and a worker that start together must not both back up and migrate.
        with hold_site_lock(SiteLock.MIGRATION):
            call_command("migrate", verbosity=0, skip_checks=True)
