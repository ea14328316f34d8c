"""Restoring a backup atomically, into SQLite or PostgreSQL."""

import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from django.apps import apps as installed
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DatabaseError, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import BooleanField, CharField, Field, FloatField, IntegerField, Model, TextField

from annotator.operations import database
from annotator.operations.archive import (
    FORMAT_VERSION,
    MANIFEST_PATH,
    BackupTable,
    Manifest,
    ManifestHeader,
    get_table_path,
)
from annotator.operations.backup import BATCH_BYTES
from annotator.site.bulk import insert_rows
from annotator.site.locks import LockUnavailableError, SiteLock, hold_site_lock
from corpus.errors import InputError
from corpus.progress import Progress, ignore_progress

MAX_MANIFEST_BYTES = 2**24
# `migrate` populates these, so their rows are not user data.
_MIGRATION_POPULATED_TABLES = ("django_migrations", "django_content_type", "auth_permission")
_JSON_NATIVE_FIELDS = (BooleanField, CharField, FloatField, IntegerField, TextField)
_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, KeyError)
_DATA_ERRORS = (ValueError, TypeError, OverflowError, ValidationError, DatabaseError)


def restore_backup(path: Path, *, replace: bool = False, progress: Progress = ignore_progress) -> Manifest:
    """Migrates an empty database to the backup's state, loads the rows, and migrates forward."""
    try:
        with zipfile.ZipFile(path) as archive, hold_site_lock(SiteLock.RUNNING, blocking=False):
            manifest = _read_manifest(archive)
            # SQLite changes tables inside a transaction only while its checks are off; we run them ourselves.
            with connection.constraint_checks_disabled(), transaction.atomic():
                _restore_archive(archive, manifest, replace, progress)
    except LockUnavailableError:
        cause = "a server, a worker or another restore is running on this database; stop it first"
        raise InputError(f"{cause}. Nothing was changed") from None
    except InputError as error:
        raise InputError(f"{error.cause}. Nothing was changed", file=str(path)) from None
    except _ARCHIVE_ERRORS as error:
        cause = f"this is not a backup, or it is damaged ({error}). Nothing was changed"
        raise InputError(cause, file=str(path)) from error
    except _DATA_ERRORS as error:
        cause = f"it could not be restored ({str(error).strip()}). Nothing was changed"
        raise InputError(cause, file=str(path)) from error
    finally:
        ContentType.objects.clear_cache()
    return manifest


def _read_manifest(archive: zipfile.ZipFile) -> Manifest:
    with archive.open(MANIFEST_PATH) as member:
        content = member.read(MAX_MANIFEST_BYTES)
    if msgspec.json.decode(content, type=ManifestHeader).format > FORMAT_VERSION:
        raise InputError("it comes from a later release; upgrade ParCor Annotator first")
    return msgspec.json.decode(content, type=Manifest)


def _restore_archive(archive: zipfile.ZipFile, manifest: Manifest, replace: bool, progress: Progress) -> None:
    loader = MigrationLoader(connection)
    registry = database.get_historical_models(loader, manifest.migrations)
    models = {model._meta.label_lower: model for model in database.get_table_models(registry)}
    if unknown := {table.model for table in manifest.tables} - models.keys():
        raise InputError(f"this release has no table {min(unknown)}")
    site_tables = _find_site_tables(loader)
    if not replace and any(map(_has_user_data, site_tables)):
        raise InputError("this site has data already; give --replace to put the backup in its place")

    progress(0, "Creating the tables")
    with connection.schema_editor() as editor:
        for name in site_tables:
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(name)})
    _migrate_to(manifest.migrations)
    total_rows, loaded_rows = sum(table.rows for table in manifest.tables), 0
    for table in manifest.tables:
        for batch_size in _load_table(archive, table, models[table.model]):
            loaded_rows += batch_size
            progress(loaded_rows / max(total_rows, loaded_rows), f"Restoring {table.model}")
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)
    progress(1, "Bringing the tables up to date")
    _migrate_to(list(loader.graph.nodes))
    ContentType.objects.clear_cache()
    call_command("migrate", verbosity=0, skip_checks=True)


def _find_site_tables(loader: MigrationLoader) -> list[str]:
    """Return the tables of any release, but not those of another program in the same database."""
    known = {model._meta.db_table for model in database.get_table_models(installed)} | {"django_migrations"}
    prefixes = tuple({f"{app}_" for app, _ in loader.applied_migrations})
    existing = connection.introspection.table_names()
    return [name for name in existing if name in known or name.startswith(prefixes)]


def _has_user_data(table: str) -> bool:
    transient_models = set(database.get_table_models(installed)) - set(
        database.get_persistent_models(installed)
    )
    if table in (*_MIGRATION_POPULATED_TABLES, *(model._meta.db_table for model in transient_models)):
        return False
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} LIMIT 1")
        return cursor.fetchone() is not None


def _migrate_to(migrations: list[database.MigrationKey]) -> None:
    """Without the signals of the `migrate` command, whose receivers expect today's tables."""

    def check_deferred_constraints(action: str, *_: object) -> None:
        # In one long transaction, a migration would inherit the last one's pending checks and their timing.
        if action == "apply_success" and connection.vendor == "postgresql":
            connection.check_constraints()

    executor = MigrationExecutor(connection, check_deferred_constraints)
    pending_migrations = set(migrations) - executor.loader.applied_migrations.keys()
    full_plan = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
    plan = [step for step in full_plan if (step[0].app_label, step[0].name) in pending_migrations]
    executor.migrate(migrations, plan=plan)


def _load_table(archive: zipfile.ZipFile, table: BackupTable, model: type[Model]) -> Iterator[int]:
    """Yield the size of each batch. Uses plain SQL, since saving a model would overwrite timestamps."""
    fields = {field.column: field for field in database.get_stored_fields(model)}
    if sorted(table.columns) != sorted(map(str, fields)):
        raise InputError(f"the columns of {table.model} are not those that its migrations make")
    converted_columns = [
        (index, fields[name]) for index, name in enumerate(table.columns) if not _is_json_native(fields[name])
    ]
    # Not the proxy `connection`, which is slow to reach for each value.
    default_connection = connections["default"]
    if default_connection.vendor == "postgresql":
        _widen_columns(archive, table, model)
    with default_connection.cursor() as cursor:
        # A migration may have inserted initial rows, which the backup has too.
        cursor.execute(f"DELETE FROM {default_connection.ops.quote_name(model._meta.db_table)}")
    row_count = 0
    for rows in _read_batches(archive, table):
        for index, field in converted_columns:
            for row in rows:
                if row[index] is not None or not field.null:
                    row[index] = field.get_db_prep_value(field.to_python(row[index]), default_connection)
        insert_rows(model._meta.db_table, table.columns, rows)
        row_count += len(rows)
        yield len(rows)
    if row_count != table.rows:
        raise InputError(f"it is damaged: {table.model} has {row_count:,} rows instead of {table.rows:,}")


def _read_batches(archive: zipfile.ZipFile, table: BackupTable) -> Iterator[list[list[Any]]]:
    decoder = msgspec.json.Decoder(list[Any])
    with archive.open(get_table_path(table.model)) as member:
        while chunk := member.read(BATCH_BYTES):
            rows = decoder.decode_lines(chunk + member.readline())
            if any(len(row) != len(table.columns) for row in rows):
                raise InputError(f"a row of {table.model} does not have its table's columns")
            yield rows


def _widen_columns(archive: zipfile.ZipFile, table: BackupTable, model: type[Model]) -> None:
    """Drop the length limit of each column that has a longer value, since SQLite does not enforce it.

    This needs a pass of its own: PostgreSQL alters no table with inserts whose foreign keys are unchecked.
    """
    max_lengths = {
        table.columns.index(str(field.column)): field.max_length
        for field in database.get_stored_fields(model)
        if isinstance(field, CharField) and field.max_length
    }
    if not max_lengths:
        return
    overlong_columns = {
        table.columns[index]
        for rows in _read_batches(archive, table)
        for index, max_length in max_lengths.items()
        if any(len(row[index] or "") > max_length for row in rows)
    }
    quote = connection.ops.quote_name
    with connection.cursor() as cursor:
        for column in overlong_columns:
            cursor.execute(f"ALTER TABLE {quote(model._meta.db_table)} ALTER {quote(column)} TYPE varchar")


def _is_json_native(field: Field[Any, Any]) -> bool:
    target = getattr(field, "target_field", None)
    return _is_json_native(target) if target else isinstance(field, _JSON_NATIVE_FIELDS)
