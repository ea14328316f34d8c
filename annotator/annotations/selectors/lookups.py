"""The reads that every save makes, in plain SQL: the ORM takes longer to build them than to run them."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from django.db import connection
from django.db.models import Model

from annotator.accounts.models import User
from annotator.annotations.models import Annotation, StoredEdit, StoredMarkable
from annotator.projects.models import Membership, Project, ProjectScheme
from annotator.texts.models import Document, Text
from corpus.markable import Key

MAX_PRIMARY_KEY = 2**63 - 1
# SQLite limits the number of parameters in a statement.
ID_BATCH_SIZE = 900

_Model = TypeVar("_Model", bound=Model)

_JOINED_MODELS: dict[str, type[Model]] = {
    "annotation": Annotation,
    "scheme": ProjectScheme,
    "document": Document,
    "parent_text": Text,
    "project": Project,
    "annotator": User,
}


class MarkableRow(NamedTuple):
    """The columns of a `StoredMarkable` that an edit reads."""

    state: str
    initial: str
    revision: str


def find_annotation(annotation_id: int) -> Annotation | None:
    """Return the annotation with its scheme, document, text, project and annotator, read in one query."""
    rows = _fetch_rows(_build_annotation_query(), [annotation_id]) if annotation_id <= MAX_PRIMARY_KEY else []
    if not rows:
        return None
    remaining_values = iter(rows[0])
    columns = {
        model: list(islice(remaining_values, len(model._meta.concrete_fields)))
        for model in _JOINED_MODELS.values()
    }

    def build_instance(model: type[_Model]) -> _Model:
        # The supported databases return every other column type of these models as the field's Python type.
        values = [_make_aware(value) if isinstance(value, datetime) else value for value in columns[model]]
        return model.from_db(
            connection.alias, [field.attname for field in model._meta.concrete_fields], values
        )

    annotation = build_instance(Annotation)
    annotation.scheme = build_instance(ProjectScheme)
    annotation.document = build_instance(Document)
    annotation.document.text = build_instance(Text)
    annotation.document.text.project = build_instance(Project)
    if annotation.annotator_id is not None:
        annotation.annotator = build_instance(User)
    return annotation


def find_member_role(project_id: int, user_id: int) -> str | None:
    """Return the user's `Role` in the project, or None if they are not a member."""
    query = f"SELECT role FROM {Membership._meta.db_table} WHERE project_id = %s AND user_id = %s"
    rows = _fetch_rows(query, [project_id, user_id])
    return str(rows[0][0]) if rows else None


def find_edit_version(annotation_id: int, edit_id: str) -> int | None:
    """Return the version that the edit with this client id produced, or None if it was never applied."""
    query = f"SELECT version FROM {StoredEdit._meta.db_table} WHERE annotation_id = %s AND client_id = %s"
    rows = _fetch_rows(query, [annotation_id, edit_id])
    return int(rows[0][0]) if rows else None


def load_markable_rows(annotation_id: int, keys: Collection[Key]) -> dict[Key, MarkableRow]:
    """Return the rows of those `keys` that have one, which includes deleted markables."""
    rows: dict[Key, MarkableRow] = {}
    for level in {level for level, _ in keys}:
        markable_ids = (markable_id for key_level, markable_id in keys if key_level == level)
        while batch := list(islice(markable_ids, ID_BATCH_SIZE)):
            query = (
                f"SELECT markable_id, state, initial, revision FROM {StoredMarkable._meta.db_table}"
                " WHERE annotation_id = %s AND level = %s"
                f" AND markable_id IN ({', '.join(['%s'] * len(batch))})"
            )
            for markable_id, *values in _fetch_rows(query, [annotation_id, level, *batch]):
                rows[level, markable_id] = MarkableRow(*values)
    return rows


def _fetch_rows(query: str, parameters: Sequence[int | str]) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(query, parameters)
        return list(cursor.fetchall())


@cache
def _build_annotation_query() -> str:
    columns = ", ".join(
        f'{alias}."{field.column}"'
        for alias, model in _JOINED_MODELS.items()
        for field in model._meta.concrete_fields
    )
    return (
        f"SELECT {columns} FROM {Annotation._meta.db_table} annotation"
        f" JOIN {ProjectScheme._meta.db_table} scheme ON scheme.id = annotation.scheme_id"
        f" JOIN {Document._meta.db_table} document ON document.id = annotation.document_id"
        f" JOIN {Text._meta.db_table} parent_text ON parent_text.id = document.text_id"
        f" JOIN {Project._meta.db_table} project ON project.id = parent_text.project_id"
        f" LEFT JOIN {User._meta.db_table} annotator ON annotator.id = annotation.annotator_id"
        " WHERE annotation.id = %s"
    )


def _make_aware(timestamp: datetime) -> datetime:
    """SQLite returns timestamps in UTC, without a time zone."""
    return timestamp if timestamp.tzinfo else timestamp.replace(tzinfo=UTC)
