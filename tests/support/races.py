"""Running two transactions against each other in a fixed order, on either database."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.db import connection, transaction

BARRIER_TIMEOUT_SECONDS = 30


def run_against_lock(holder, waiter, table=None):
    """Call `waiter` in a thread while `holder`'s transaction is open, and return its result.

    `holder` commits only when `waiter` asks for a lock, so whatever `waiter` read before is outdated.
    With `table`, only a lock on its rows counts, or SQLite's lock on the whole database.
    """
    barrier = Barrier(2, timeout=BARRIER_TIMEOUT_SECONDS)
    has_arrived = False

    def meet_at_lock(execute, sql, *arguments):
        nonlocal has_arrived
        is_row_lock = " FOR " in sql and (table is None or f'FROM "{table}"' in sql)
        if not has_arrived and (sql.startswith("BEGIN IMMEDIATE") or is_row_lock):
            has_arrived = True
            barrier.wait()
        return execute(sql, *arguments)

    def run_waiter():
        try:
            with connection.execute_wrapper(meet_at_lock):
                return waiter()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as executor:
        with transaction.atomic():
            holder()
            future = executor.submit(run_waiter)
            barrier.wait()
        return future.result()
