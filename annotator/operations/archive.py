"""The backup file: a zip of a manifest and, for each table, one JSON array a row."""

from datetime import datetime

from msgspec import Struct

from annotator.operations.database import MigrationKey

FORMAT_VERSION = 1
MANIFEST_PATH = "parcor-backup.json"


class BackupTable(Struct, frozen=True):
    # Such as "texts.document".
    model: str
    columns: list[str]
    rows: int


class ManifestHeader(Struct, frozen=True):
    """The part of the manifest that every format version shares."""

    format: int


class Manifest(ManifestHeader, frozen=True):
    created_at: datetime
    migrations: list[MigrationKey]
    tables: list[BackupTable]


def get_table_path(model: str) -> str:
    return f"tables/{model}.jsonl"
