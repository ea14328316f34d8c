"""Transient failures: a full disk, and a database that is down or busy."""

import errno
import logging
import sqlite3
import sys
import time
from collections.abc import Callable

from django.db import DatabaseError, Error, InterfaceError, OperationalError, close_old_connections
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

DISK_FULL = "the server's disk is full"
DISK_FAILING = "the server cannot write to its disk, which may be full"
DATABASE_DOWN = "the database cannot be reached"
DATABASE_BUSY = "the database is busy"
RETRY_SECONDS = 1

_SQLITE_CODES = {
    sqlite3.SQLITE_FULL: DISK_FULL,
    sqlite3.SQLITE_IOERR: DISK_FAILING,
    sqlite3.SQLITE_CANTOPEN: DISK_FAILING,
    sqlite3.SQLITE_READONLY: DISK_FAILING,
    sqlite3.SQLITE_BUSY: DATABASE_BUSY,
}
# Whole SQLSTATE codes, and their classes.
_POSTGRESQL_CODES = {
    "53100": DISK_FULL,
    "25006": DATABASE_DOWN,  # A standby that has not been promoted yet.
    "08": DATABASE_DOWN,
    "40": DATABASE_BUSY,
    "53": DATABASE_BUSY,
    "57": DATABASE_DOWN,
    "58": DISK_FAILING,
}


def get_outage_cause(error: BaseException | None) -> str | None:
    """Return the outage that caused `error`, or None. A failed rollback may have masked the first error."""
    if error is None:
        return None
    return get_outage_cause(error.__context__) or _classify_error(error)


def _classify_error(error: BaseException) -> str | None:
    if isinstance(error, OSError):
        return DISK_FULL if error.errno in (errno.ENOSPC, errno.EDQUOT) else None
    if not isinstance(error, Error):
        return None
    original = error.__cause__
    if isinstance(original, sqlite3.Error):
        return _SQLITE_CODES.get(getattr(original, "sqlite_errorcode", 0) & 0xFF)
    if code := getattr(original, "pgcode", None):
        return _POSTGRESQL_CODES.get(code) or _POSTGRESQL_CODES.get(code[:2])
    # No code means that no server answered. If it died during a statement, psycopg2 names no subclass.
    is_disconnection = type(error) is DatabaseError and original is not None
    return DATABASE_DOWN if is_disconnection or isinstance(error, OperationalError | InterfaceError) else None


def handle_server_error(request: HttpRequest) -> HttpResponse:
    """Answer 503 during an outage, on which the editor retries its queued edits; on 500 it stops."""
    if not (cause := get_outage_cause(sys.exception())):
        return defaults.server_error(request)
    if request.get_preferred_type(["application/json", "text/html"]) == "text/html":
        # Without the request, whose user is in the database.
        response = HttpResponse(render_to_string("503.html", {"cause": cause}), status=503)
    else:
        response = JsonResponse({"detail": cause}, status=503)
    response["Retry-After"] = RETRY_SECONDS
    return response


def retry_during_outage(action: Callable[[], object]) -> None:
    """Call `action`, and retry it for as long as it fails because of an outage."""
    logged_cause = None
    while True:
        try:
            action()
            return
        except Exception as error:
            if not (cause := get_outage_cause(error)):
                raise
            if cause != logged_cause:
                logging.getLogger(__name__).warning("Waiting, as %s: %s", cause, error)
            logged_cause = cause
        close_old_connections()
        time.sleep(RETRY_SECONDS)
