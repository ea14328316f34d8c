import errno
import threading
import time
from contextlib import contextmanager

import psycopg2
import pytest
from django.db import DatabaseError, connection

from annotator.annotations.services.store import get_or_create_annotation
from annotator.jobs.models import JobState
from annotator.jobs.registry import register_task
from annotator.jobs.services.queue import run_job, start_job
from annotator.site import outages


@contextmanager
def replace_every_query(replacement):
    """The database itself raises the error, so that it is the one that people would meet."""
    with connection.execute_wrapper(
        lambda execute, sql, _, many, context: execute(replacement, None, False, context)
    ):
        yield


@pytest.fixture
def disk_full(db):
    if connection.vendor == "postgresql":
        yield "DO $$ BEGIN RAISE disk_full; END $$"
        return
    with connection.cursor() as cursor:
        [default_page_limit] = cursor.execute("PRAGMA max_page_count").fetchone()
        # Earlier tests may have left the file large, and full of free pages.
        [pages] = cursor.execute("PRAGMA page_count").fetchone()
        [page_size] = cursor.execute("PRAGMA page_size").fetchone()
        cursor.execute(f"PRAGMA max_page_count = {pages + 1000}")
    yield f"CREATE TABLE filler AS SELECT zeroblob({(pages + 2000) * page_size})"
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA max_page_count = {default_page_limit}")


@pytest.mark.django_db(transaction=True)
def test_pages_the_editor_and_the_api_name_an_outage(client_of, first, document, disk_full):
    client, annotation = client_of(first), get_or_create_annotation(document, first)
    client.raise_request_exception = False
    with replace_every_query(disk_full):
        page = client.get("/", headers={"Accept": "text/html,*/*;q=0.8"})
        edit = client.post(
            f"/annotations/{annotation.pk}/edits/", {}, "application/json", headers={"Accept": "*/*"}
        )
        api = client.get("/api/projects/")
    assert (page.status_code, edit.status_code, api.status_code) == (503, 503, 503)
    assert "disk is full." in page.text
    assert "What was saved before is safe" in page.text
    assert edit.json() == {"detail": "the server's disk is full"}
    assert api.json() == {"detail": "the server's disk is full"}


@pytest.mark.django_db(transaction=True)
def test_a_faulty_query_is_no_outage(client_of, first):
    client = client_of(first)
    client.raise_request_exception = False
    with replace_every_query("SELECT * FROM no_such_table"):
        assert client.get("/").status_code == 500


def test_a_server_that_dies_during_a_statement_is_an_outage():
    """psycopg2 then raises its most general error, without a code."""
    with pytest.raises(DatabaseError) as raised:
        raise DatabaseError from psycopg2.DatabaseError("server closed the connection unexpectedly")
    assert outages.get_outage_cause(raised.value) == "the database cannot be reached"
    assert outages.get_outage_cause(DatabaseError("Save with update_fields did not affect any rows.")) is None


def test_a_worker_waits_out_an_outage_but_not_a_fault(monkeypatch):
    monkeypatch.setattr(outages, "RETRY_SECONDS", 0)
    monkeypatch.setattr(outages, "close_old_connections", lambda: None)
    errors = [KeyError("a fault"), OSError(errno.ENOSPC, "full"), OSError(errno.ENOSPC, "full")]

    def action():
        raise errors.pop()

    with pytest.raises(KeyError):
        outages.retry_during_outage(action)


@register_task("tests.raise_disk_full")
def raise_disk_full(job, progress):
    progress(0.5, "Writing")
    time.sleep(0.4)
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.django_db(transaction=True)
def test_a_job_names_the_outage_and_leaves_no_heartbeat(project, lead):
    job, threads = (
        start_job(raise_disk_full, project=project, user=lead, title="Test"),
        set(threading.enumerate()),
    )
    run_job.call(job.pk)
    assert set(threading.enumerate()) <= threads
    job.refresh_from_db()
    assert job.state == JobState.FAILED
    assert "disk is full" in job.message
