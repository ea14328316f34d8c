"""Bulk writes in plain SQL. For tens of thousands of rows, model instances cost more than the queries."""

import csv
from collections.abc import Iterable, Sequence
from io import StringIO
from itertools import chain, islice
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Model, QuerySet

# SQLite allows 32,766.
_MAX_STATEMENT_PARAMETERS = 8000
_COPY_BATCH_SIZE = 20_000
# PostgreSQL takes twice as long with batches ten times as large.
_UPDATE_BATCH_SIZE = 200


def insert_rows(table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert `rows`, whose values go to the database driver unconverted. No default is filled in."""
    quote, row_iterator = connection.ops.quote_name, iter(rows)
    statement_prefix = f"INSERT INTO {quote(table)} ({', '.join(map(quote, columns))}) VALUES"
    placeholders = f"({', '.join(['%s'] * len(columns))})"
    with connection.cursor() as cursor:
        while batch := list(islice(row_iterator, _MAX_STATEMENT_PARAMETERS // len(columns))):
            cursor.execute(
                f"{statement_prefix} {', '.join([placeholders] * len(batch))}", list(chain(*batch))
            )


def insert_plain_rows(table: str, columns: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    """As `insert_rows`, for strings, numbers and booleans only. On PostgreSQL it is twice as fast."""
    if connection.vendor != "postgresql":
        insert_rows(table, columns, rows)
        return
    quote, row_iterator = connection.ops.quote_name, iter(rows)
    statement = f"COPY {quote(table)} ({', '.join(map(quote, columns))}) FROM STDIN (FORMAT csv)"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        while batch := list(islice(row_iterator, _COPY_BATCH_SIZE)):
            # Without quotes, empty text would be NULL.
            csv.writer(file := StringIO(), quoting=csv.QUOTE_NONNUMERIC).writerows(batch)
            file.seek(0)
            cursor.copy_expert(statement, file)


def update_rows(model: type[Model], columns: Sequence[str], rows: Sequence[tuple[object, ...]]) -> None:
    """Each of `rows` is a primary key and the values of `columns`. `bulk_update` is ten times slower."""
    table = model._meta.db_table
    assignments = ", ".join(f"{column} = new_values.column{index}" for index, column in enumerate(columns, 2))
    placeholders = f"({', '.join(['%s'] * (len(columns) + 1))})"
    with connection.cursor() as cursor:
        for start in range(0, len(rows), _UPDATE_BATCH_SIZE):
            batch = rows[start : start + _UPDATE_BATCH_SIZE]
            cursor.execute(
                f"UPDATE {table} SET {assignments} FROM (VALUES {', '.join([placeholders] * len(batch))})"
                f" AS new_values WHERE {table}.id = new_values.column1",
                [value for row in batch for value in row],  # type: ignore[misc]
            )


def delete_rows(queryset: QuerySet[Any]) -> None:
    """Delete `queryset` in one SQL statement, without cascades or signals. No row may refer to its rows."""
    try:
        subquery, parameters = queryset.order_by().values("pk").query.sql_with_params()
    except EmptyResultSet:
        return
    quote, options = connection.ops.quote_name, queryset.model._meta
    statement = f"DELETE FROM {quote(options.db_table)} WHERE {quote(options.pk.column)} IN ({subquery})"
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
