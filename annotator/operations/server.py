"""The web server and the job worker of `parcor start`."""

import multiprocessing
import os
import signal
import threading
import time

import django
from django.core.management import call_command

WORKER_RESTART_SECONDS = 2


def supervise_worker() -> None:
    """Run jobs in a process of their own, so that parsing never slows a save; restart it if it dies."""
    while threading.main_thread().is_alive():
        worker = multiprocessing.get_context("spawn").Process(target=_run_worker, daemon=True)
        worker.start()
        worker.join()
        time.sleep(WORKER_RESTART_SECONDS)


def _run_worker() -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    django.setup()
    call_command("worker")


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def install_exit_handlers() -> None:
    """No graceful shutdown is needed: acknowledged edits are committed, and a job can be retried."""
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, lambda *_: os._exit(0))
