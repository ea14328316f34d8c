import json
import lzma
import os
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest
from django.core.management import call_command

from tests.support.server import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture
def released_home(tmp_path):
    content = lzma.decompress((ROOT / "tests/released/database.sqlite3.xz").read_bytes())
    (tmp_path / "parcor.sqlite3").write_bytes(content)
    return tmp_path


def run_command(home, *arguments, **variables):
    environment = os.environ | {"PARCOR_HOME": str(home), "DATABASE_URL": ""} | variables
    command = [sys.executable, ROOT / "manage.py", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def read_manifest(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("parcor-backup.json"))


def test_a_command_backs_up_the_old_tables_before_it_migrates(released_home):
    result = run_command(released_home, "axes_reset")
    [path] = (released_home / "backups").glob("before-migration-*.zip")
    assert (result.returncode, str(path) in result.stderr) == (0, True)
    manifest, released_manifest = read_manifest(path), read_manifest(ROOT / "tests/released/backup.zip")
    assert manifest["migrations"] == released_manifest["migrations"]
    assert describe_tables(manifest) == describe_tables(released_manifest)


def describe_tables(manifest):
    return {table["model"]: (set(table["columns"]), table["rows"]) for table in manifest["tables"]}


def test_nothing_is_migrated_if_the_backup_fails(released_home):
    (released_home / "file").touch()
    result = run_command(released_home, "migrate", PARCOR_BACKUPS=str(released_home / "file/backups"))
    assert (result.returncode, "was not migrated" in result.stderr) == (1, True)
    with closing(sqlite3.connect(released_home / "parcor.sqlite3")) as database:
        [(migration_count,)] = database.execute("SELECT count(*) FROM django_migrations")
    assert migration_count == len(read_manifest(ROOT / "tests/released/backup.zip")["migrations"])


@pytest.mark.django_db(transaction=True)
def test_migrate_backs_up_only_when_it_has_migrations_to_run(project, settings, tmp_path):
    settings.BACKUP_DIRECTORY = tmp_path
    call_command("migrate", verbosity=0)
    assert not list(tmp_path.iterdir())
    call_command("migrate", "site", "zero", verbosity=0)
    call_command("migrate", verbosity=0)
    manifests = list(map(read_manifest, tmp_path.iterdir()))
    assert [describe_tables(manifest)["projects.project"][1] for manifest in manifests] == [1, 1]


def test_a_job_that_waited_before_the_upgrade_runs_from_its_queue_entry(released_home):
    def select(query):
        with closing(sqlite3.connect(released_home / "parcor.sqlite3")) as database:
            return database.execute(query).fetchall()

    [(job_id,)] = select("SELECT id FROM jobs_job WHERE state = 'waiting'")
    assert run_command(released_home, "migrate").returncode == 0
    # `db_worker` runs no housekeeping, which would replace an unusable queue entry.
    result = run_command(released_home, "db_worker", "--batch", "--no-startup-delay", "--no-reload")
    assert result.returncode == 0, result.stderr
    [(task_name, state, message)] = select(
        f"SELECT task_name, state, message FROM jobs_job WHERE id = {job_id}"
    )
    # The export holds gold with an open decision, which the task now refuses without an explicit option.
    assert (task_name, state != "waiting", "no task named" in message) == ("exchange.export", True, False)
