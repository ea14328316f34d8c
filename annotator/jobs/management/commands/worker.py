import logging
import os
import threading
import time
from functools import partial
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, call_command
from django.db import close_old_connections, connection
from django.utils.module_loading import import_string

from annotator.site.command import migrate_if_needed
from annotator.site.outages import retry_during_outage
from annotator.site.running_lock import start_running_lock

HOUSEKEEPING_INTERVAL_SECONDS = 30


class Command(BaseCommand):
    help = "Run background jobs and housekeeping. `start` runs one worker itself; more can share PostgreSQL."

    def handle(self, *args: Any, **options: Any) -> None:
        # Saves get CPU priority, except on SQLite, where a slowed job may hold the only write lock.
        if connection.vendor != "sqlite" and hasattr(os, "nice"):
            os.nice(10)
        retry_during_outage(migrate_if_needed)
        start_running_lock().result()
        threading.Thread(target=_run_periodic_tasks, daemon=True).start()
        retry_during_outage(
            partial(call_command, "db_worker", interval=0.2, startup_delay=False, reload=False, verbosity=0)
        )


def _run_periodic_tasks() -> None:
    while True:
        for import_path in settings.HOUSEKEEPING:
            try:
                import_string(import_path)()
            except Exception:
                logging.getLogger(__name__).exception("%s failed", import_path)
            close_old_connections()
        time.sleep(HOUSEKEEPING_INTERVAL_SECONDS)
