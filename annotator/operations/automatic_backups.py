"""Automatic backups: one each day, and one before any migration."""

import shutil
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cachetools import TTLCache
from django.conf import settings
from django.core.management import CommandError
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from filelock import FileLock, Timeout

from annotator.operations.backup import TEMPORARY_PREFIX, write_backup
from annotator.operations.models import LatestBackup
from annotator.projects.models import Project
from corpus.errors import InputError
from corpus.temporary import remove_abandoned_directories

MAX_DAILY_BACKUPS = 14
RETRY_INTERVAL_SECONDS = 3600
# A day, with time for retries.
MAX_BACKUP_AGE = timedelta(hours=30)

_recent_attempts: TTLCache[Path, bool] = TTLCache(1, RETRY_INTERVAL_SECONDS)


def get_backup_directory() -> Path:
    return Path(settings.BACKUP_DIRECTORY)


def list_daily_backups() -> list[Path]:
    """Return the paths of the daily backups, oldest first."""
    return sorted(get_backup_directory().glob("daily-????-??-??.zip"))


def create_daily_backup() -> None:
    """A periodic task: write today's backup if it is missing, and then delete the oldest."""
    backup_path = get_backup_directory() / f"daily-{timezone.localdate()}.zip"
    remove_abandoned_directories(backup_path.parent, TEMPORARY_PREFIX)
    # Backups of an emptied site must not replace those of its data.
    if not backup_path.exists() and backup_path not in _recent_attempts and Project._base_manager.exists():
        # After a failure, such as a full disk, the next attempt waits for the retry interval.
        _recent_attempts[backup_path] = True
        backup_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            with FileLock(backup_path.with_name(".daily.lock"), blocking=False):
                _write_daily_backup(backup_path)
        except Timeout:
            return
    if paths := list_daily_backups():
        _record_backup(datetime.fromtimestamp(int(paths[-1].stat().st_mtime), UTC))


def _write_daily_backup(path: Path) -> None:
    if not path.exists():
        _write_automatic_backup(path)
    for expired_path in list_daily_backups()[:-MAX_DAILY_BACKUPS]:
        expired_path.unlink()


def _record_backup(created_at: datetime) -> None:
    if not LatestBackup.objects.filter(created_at__gte=created_at).exists():
        with transaction.atomic():
            LatestBackup.objects.filter(created_at__lt=created_at).delete()
            LatestBackup.objects.get_or_create(created_at=created_at)


def get_backup_status() -> tuple[str, int | None]:
    """Return "ok", "overdue" or "none", and the age in seconds of the newest daily backup, if any."""
    now = timezone.now()
    if backup := LatestBackup.objects.order_by("created_at").last():
        age = now - backup.created_at
        return "ok" if age <= MAX_BACKUP_AGE else "overdue", max(int(age.total_seconds()), 0)
    is_overdue = Project._base_manager.filter(created_at__lt=now - MAX_BACKUP_AGE).exists()
    return "overdue" if is_overdue else "none", None


def back_up_before_migration() -> None:
    """Does nothing for a new database. `write_backup` uses the models of the applied migrations."""
    applied_migrations = MigrationRecorder(connection).applied_migrations()
    if not any(app_label == "accounts" for app_label, _ in applied_migrations):
        return
    # With the count, a retry after a partly applied upgrade does not overwrite the backup from before it.
    path = get_backup_directory() / f"before-migration-{timezone.localdate()}-{len(applied_migrations)}.zip"
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _write_automatic_backup(path)
    except (OSError, InputError) as error:
        raise CommandError(
            f"the database was not migrated, because its backup failed: {error}. "
            "PARCOR_BACKUPS sets the directory for backups"
        ) from error
    sys.stderr.write(f"note: saved a backup in {path} before migrating the database\n")


def _write_automatic_backup(path: Path) -> None:
    """A backup that filled the disk would stop people's saves."""
    free_bytes, required_bytes = shutil.disk_usage(path.parent).free, _estimate_required_bytes()
    if free_bytes < required_bytes:
        raise OSError(f"{path.parent} has {free_bytes:,} bytes free; a backup needs {required_bytes:,}")
    write_backup(path, overwrite=True)


def _estimate_required_bytes() -> int:
    if connection.vendor == "sqlite":
        return Path(connection.settings_dict["NAME"]).stat().st_size
    with connection.cursor() as cursor:
        # Without indexes. The backup is compressed, so this is an upper bound in practice.
        cursor.execute("SELECT coalesce(sum(pg_table_size(relid)), 0) FROM pg_stat_user_tables")
        return int(cursor.fetchone()[0])
