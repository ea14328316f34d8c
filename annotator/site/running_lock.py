"""Marks the site as running, so that a restore refuses to replace its database."""

import threading
import time
from concurrent.futures import Future

from annotator.site.locks import SiteLock, hold_site_lock
from annotator.site.outages import retry_during_outage

CONNECTION_CHECK_SECONDS = 2


def start_running_lock() -> Future[None]:
    """Hold the lock until the process ends. The future completes once it is held, after any restore."""
    acquisition: Future[None] = Future()

    def hold_lock() -> None:
        with hold_site_lock(SiteLock.RUNNING, shared=True) as check_lock:
            if not acquisition.done():
                acquisition.set_result(None)
            while True:
                time.sleep(CONNECTION_CHECK_SECONDS)
                check_lock()

    def hold_lock_across_outages() -> None:
        try:
            retry_during_outage(hold_lock)
        except Exception as error:
            if acquisition.done():
                raise
            acquisition.set_exception(error)

    threading.Thread(target=hold_lock_across_outages, daemon=True).start()
    return acquisition
