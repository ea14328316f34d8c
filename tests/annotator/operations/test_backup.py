import json
import os
import subprocess
import sys
import threading
import tracemalloc
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.test import Client
from django.utils import timezone

from annotator.accounts.models import User
from annotator.annotations.models import Annotation
from annotator.jobs.models import Job
from annotator.operations import automatic_backups
from annotator.operations.backup import write_backup
from annotator.operations.integrity_checks import find_problems
from annotator.operations.models import LatestBackup
from annotator.projects.models import Project
from annotator.review.models import StoredTally
from annotator.site.locks import SiteLock, hold_site_lock
from tests.support.builders import build_pronoun

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]

MANIFEST = "parcor-backup.json"


def dump_tables():
    """Each row of each table, as the ORM reads it."""
    return {
        model._meta.label: [
            [bytes(value) if isinstance(value, memoryview) else value for value in row]
            for row in model._base_manager.order_by("pk").values_list()
        ]
        for model in apps.get_models(include_auto_created=True)
    }


def read_archive(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def patch_archive(path, changes):
    contents = read_archive(path) | changes
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)


@pytest.fixture
def backup(edited_annotation, project, tmp_path):
    job = Job.objects.create(project=project, title="Job", arguments={"a": [1, None, "é"]})
    job.files.create(name="all bytes", content=bytes(range(256)))
    Project.objects.create(name="In the trash", hidden=True)
    call_command("backup", tmp_path / "site.zip")
    return tmp_path / "site.zip"


def test_a_restore_reproduces_every_row(backup, edited_annotation, edit_annotation, first):
    before = dump_tables()
    assert before["review.Adjudication_sources"]
    edit_annotation(edited_annotation, build_pronoun(3, 5, type="event"))
    Client().force_login(first)
    call_command("restore", backup, "--replace")
    assert dump_tables() == before
    assert User.objects.create_user("newcomer").pk > first.pk
    edit_annotation(edited_annotation, build_pronoun(3, 5, type="event"))
    assert find_problems() == []


def test_a_backup_is_private_and_omits_transient_tables(backup, edited_annotation, first, tmp_path):
    assert backup.stat().st_mode & 0o777 == 0o600
    Client().force_login(first)
    StoredTally.objects.create(document=edited_annotation.document, key="k", content=b"")
    with pytest.raises(CommandError, match="exists already"):
        call_command("backup", backup)
    call_command("backup", backup, "--overwrite")
    assert Session.objects.exists()
    assert not [
        name for name in read_archive(backup) if any(part in name for part in ("session", "task", "tally"))
    ]
    assert list(tmp_path.iterdir()) == [backup]


def test_a_site_with_data_is_not_replaced_unasked(backup):
    User.objects.create_user("newcomer")
    with pytest.raises(CommandError, match="give --replace"):
        call_command("restore", backup)
    assert User.objects.filter(username="newcomer").exists()


def patch_manifest(path, **changes):
    patch_archive(path, {MANIFEST: json.dumps(json.loads(read_archive(path)[MANIFEST]) | changes)})


def drop_user_table(path):
    tables = json.loads(read_archive(path)[MANIFEST])["tables"]
    patch_manifest(path, tables=[table for table in tables if table["model"] != "accounts.user"])


FAULTS = {
    "cut off": (lambda path: path.write_bytes(path.read_bytes()[:-200]), "not a backup, or it is damaged"),
    "later format": (lambda path: patch_manifest(path, format=99, tables=None), "later release"),
    "later migration": (lambda path: patch_manifest(path, migrations=[["texts", "9_new"]]), "texts.9_new"),
    "lost rows": (lambda path: patch_archive(path, {"tables/jobs.jobfile.jsonl": ""}), "0 rows instead of 1"),
    "no JSON": (
        lambda path: patch_archive(path, {"tables/jobs.jobfile.jsonl": "["}),
        "could not be restored",
    ),
    "broken keys": (drop_user_table, "could not be restored"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_backup_changes_nothing(backup, fault):
    corrupt, message = FAULTS[fault]
    corrupt(backup)
    User.objects.create_user("newcomer")
    before = dump_tables()
    with pytest.raises(CommandError, match=f"(?s){message}.*Nothing was changed"):
        call_command("restore", backup, "--replace")
    assert dump_tables() == before


def test_saves_go_on_during_a_backup_and_stay_out_of_it(edited_annotation, edit_annotation, tmp_path):
    saved = []

    def save():
        edit_annotation(edited_annotation, build_pronoun(3, 5, type="event"))
        saved.append(edited_annotation.version)
        connection.close()

    def save_after_the_first_table(fraction, message):
        if not saved:
            (thread := threading.Thread(target=save)).start()
            thread.join(10)
            assert saved == [4]

    write_backup(tmp_path / "site.zip", progress=save_after_the_first_table)
    call_command("restore", tmp_path / "site.zip", "--replace")
    assert (saved, Annotation.objects.get(pk=edited_annotation.pk).version, find_problems()) == ([4], 3, [])


def test_memory_does_not_grow_with_the_site(project, tmp_path):
    job = Job.objects.create(project=project, title="Job")
    for _ in range(50):
        job.files.create(name="upload", content=bytes(2 * 2**20))
    tracemalloc.start()
    write_backup(tmp_path / "site.zip")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50 * 2**20


def test_it_moves_to_a_new_sqlite_site_and_back(backup, tmp_path):
    """Where the tests run on PostgreSQL, this crosses between the two kinds in both directions."""
    before = dump_tables()
    environment = {**os.environ, "PARCOR_HOME": str(tmp_path / "other"), "DATABASE_URL": ""}
    for arguments in (["restore", backup], ["backup", tmp_path / "back.zip"]):
        manage = Path(__file__).parents[3] / "manage.py"
        subprocess.run([sys.executable, manage, *arguments], env=environment, check=True, capture_output=True)
    call_command("restore", tmp_path / "back.zip", "--replace")
    assert dump_tables() == before


def test_a_later_release_restores_it_and_migrates_its_rows(backup, tmp_path, settings, monkeypatch):
    """The later release has one more migration, which needs the rows to be there when it runs."""
    [(_, last_migration)] = MigrationLoader(None).graph.leaf_nodes("projects")
    (package := tmp_path / "later_migrations").mkdir()
    migrations_directory = str(Path(apps.get_app_config("projects").path, "migrations"))
    (package / "__init__.py").write_text(f"__path__.append({migrations_directory!r})")
    (package / "9999_rename.py").write_text(
        "from django.db import migrations, models\n"
        "class Migration(migrations.Migration):\n"
        f"    dependencies = [('projects', {last_migration!r})]\n"
        "    operations = [\n"
        "        migrations.AddField('project', 'title', models.TextField(null=True)),\n"
        "        migrations.RunSQL('UPDATE projects_project SET title = upper(name)'),\n"
        "    ]\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    settings.MIGRATION_MODULES = {"projects": "later_migrations"}
    try:
        call_command("restore", backup, "--replace")
        with connection.cursor() as cursor:
            cursor.execute("SELECT title FROM projects_project ORDER BY id")
            assert cursor.fetchall() == [("TALKS",), ("IN THE TRASH",)]
    finally:
        # This is also how a site goes back to the release before.
        settings.MIGRATION_MODULES = {}
        call_command("restore", backup, "--replace")


def test_daily_backups_are_rotated(tmp_path, settings):
    assert "annotator.operations.automatic_backups.create_daily_backup" in settings.HOUSEKEEPING
    settings.BACKUP_DIRECTORY = tmp_path
    for name in [*(f"daily-2020-01-{day:02}.zip" for day in range(1, 15)), "mine.zip"]:
        (tmp_path / name).touch()
    automatic_backups.create_daily_backup()
    assert automatic_backups.list_daily_backups()[-1].name == "daily-2020-01-14.zip"

    Project.objects.create(name="Talks")
    automatic_backups.create_daily_backup()
    oldest, *_, newest = paths = automatic_backups.list_daily_backups()
    assert (len(paths), oldest.name, (tmp_path / "mine.zip").exists()) == (14, "daily-2020-01-02.zip", True)
    Project.objects.create(name="Later")
    automatic_backups.create_daily_backup()
    assert read_archive(newest)["tables/projects.project.jsonl"].count(b"\n") == 1


def test_health_reports_the_age_of_the_newest_daily_backup(project, tmp_path, settings, client):
    settings.BACKUP_DIRECTORY = tmp_path
    Project.objects.update(created_at=timezone.now() - timedelta(days=2))
    assert client.get("/health/").json()["backup"] == "overdue"
    automatic_backups.create_daily_backup()
    assert client.get("/health/").json()["backup"] == "ok"
    LatestBackup.objects.update(created_at=timezone.now() - timedelta(days=2))
    health = client.get("/health/").json()
    assert (health["backup"], health["backup_age_seconds"] // 3600) == ("overdue", 48)


def test_a_backup_removes_the_draft_of_a_killed_one(project, tmp_path):
    (tmp_path / ".parcor-backup-killed").mkdir()
    (tmp_path / ".parcor-backup-killed/backup").touch()
    call_command("backup", tmp_path / "site.zip")
    assert list(tmp_path.iterdir()) == [tmp_path / "site.zip"]


def test_a_restore_is_refused_while_any_server_or_worker_runs(backup):
    with hold_site_lock(SiteLock.RUNNING, shared=True):
        with hold_site_lock(SiteLock.RUNNING, shared=True):
            User.objects.create_user("newcomer")
        with pytest.raises(CommandError, match="is running on this database"):
            call_command("restore", backup, "--replace")
    assert User.objects.filter(username="newcomer").exists()


def test_a_value_that_sqlite_stored_past_its_length_limit_is_restored_whole(backup):
    rows = read_archive(backup)["tables/jobs.jobfile.jsonl"]
    patch_archive(backup, {"tables/jobs.jobfile.jsonl": rows.replace(b"all bytes", b"n" * 400)})
    call_command("restore", backup, "--replace")
    assert Job.objects.get(title="Job").files.get().name == "n" * 400
