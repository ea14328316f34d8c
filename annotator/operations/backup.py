"""Writing a consistent backup of a running site."""

import os
import zipfile
from itertools import islice
from pathlib import Path
from typing import IO

import msgspec
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import BinaryField, Count, Max, Model, TextField
from django.db.models.functions import Length
from django.utils import timezone

from annotator.operations import database
from annotator.operations.archive import FORMAT_VERSION, MANIFEST_PATH, BackupTable, Manifest, get_table_path
from annotator.site.snapshot import read_snapshot
from corpus.errors import InputError
from corpus.progress import Progress, ignore_progress
from corpus.temporary import create_temporary_directory

BATCH_BYTES = 8 * 2**20
MAX_BATCH_ROWS = 5000
TEMPORARY_PREFIX = ".parcor-backup-"


def write_backup(path: Path, *, overwrite: bool = False, progress: Progress = ignore_progress) -> Manifest:
    """Write the backup atomically, readable only by its owner, and return its manifest."""
    if path.is_dir():
        raise InputError("this is a directory; name a file in it, such as parcor.zip", file=str(path))
    if path.exists() and not (overwrite and path.is_file()):
        raise InputError("it exists already; choose another name, or give --overwrite", file=str(path))
    with create_temporary_directory(path.parent, TEMPORARY_PREFIX) as directory:
        temporary_path = directory / "backup"
        temporary_path.touch(mode=0o600)
        with temporary_path.open("wb") as file:
            manifest = _write_archive(file, progress)
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(path)
    return manifest


def _write_archive(file: IO[bytes], progress: Progress) -> Manifest:
    with read_snapshot(), zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        loader = MigrationLoader(connection)
        if not (migrations := database.get_applied_migrations(loader)):
            raise InputError("there is no site to back up; check PARCOR_HOME and DATABASE_URL")
        try:
            models = database.get_persistent_models(database.get_historical_models(loader, migrations))
        except InputError as error:
            raise InputError(error.cause, file="the database") from None
        sizes = {model: _measure_table(model) for model in models}
        total_rows, written_rows, tables = sum(rows for rows, _ in sizes.values()), 0, []
        encoder = msgspec.json.Encoder()
        for model, (row_count, batch_size) in sizes.items():
            label, fields = model._meta.label_lower, database.get_stored_fields(model)
            values = model._base_manager.order_by("pk").values_list(*(field.attname for field in fields))
            rows = values.iterator(batch_size)
            with archive.open(get_table_path(label), "w", force_zip64=True) as member:
                while batch := list(islice(rows, batch_size)):
                    member.write(encoder.encode_lines(batch))
                    written_rows += len(batch)
                    progress(written_rows / total_rows, f"Saving {label}")
            tables.append(BackupTable(label, [field.column or "" for field in fields], row_count))
        manifest = Manifest(FORMAT_VERSION, timezone.now(), migrations, tables)
        archive.writestr(MANIFEST_PATH, msgspec.json.format(msgspec.json.encode(manifest)))
    return manifest


def _measure_table(model: type[Model]) -> tuple[int, int]:
    """Return the row count, and a batch size that fits `BATCH_BYTES`. A row may hold a whole upload."""
    unbounded_fields = [
        field.name
        for field in database.get_stored_fields(model)
        if isinstance(field, TextField | BinaryField)
    ]
    max_lengths = {f"longest_{name}": Max(Length(name), default=0) for name in unbounded_fields}
    aggregates = model._base_manager.aggregate(row_count=Count("*"), **max_lengths)
    row_count = aggregates.pop("row_count")
    return row_count, min(max(BATCH_BYTES // (sum(aggregates.values()) + 1), 1), MAX_BATCH_ROWS)
