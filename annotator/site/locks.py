"""Locks that all processes of a site share. They outlast transactions, and end with their process."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from enum import IntEnum

from django.db import DEFAULT_DB_ALIAS, connection, connections
from filelock import ReadWriteLock, Timeout


class SiteLock(IntEnum):
    """The values are keys of PostgreSQL advisory locks: "parcor" in ASCII, and a number."""

    # Servers and workers share it; a restore needs it exclusively.
    RUNNING = 0x706172636F7201
    MIGRATION = 0x706172636F7202


class LockUnavailableError(Exception):
    pass


@contextmanager
def hold_site_lock(
    lock: SiteLock, *, shared: bool = False, blocking: bool = True
) -> Iterator[Callable[[], None]]:
    """Yield a function that raises a database error if the lock was lost, as in a restart of PostgreSQL.

    Raises LockUnavailableError if `blocking` is false and another process holds a conflicting lock.
    """
    if connection.vendor == "sqlite":
        path = f"{connection.settings_dict['NAME']}.{lock.name.lower()}.lock"
        with closing(ReadWriteLock(path, blocking=blocking, is_singleton=False)) as file_lock:
            try:
                (file_lock.acquire_read if shared else file_lock.acquire_write)()
            except Timeout as error:
                raise LockUnavailableError from error
            yield lambda: None
    else:
        # A connection of its own, since Django closes the default one between requests and jobs.
        lock_connection = connections.create_connection(DEFAULT_DB_ALIAS)
        with closing(lock_connection), lock_connection.cursor() as cursor:
            function = f"pg_{'' if blocking else 'try_'}advisory_lock{'_shared' if shared else ''}"
            cursor.execute(f"SELECT {function}(%s)", [lock.value])
            if cursor.fetchone() == (False,):
                raise LockUnavailableError
            yield lambda: cursor.execute("SELECT 1")
