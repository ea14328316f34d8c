"""Database caches of values that are computed for each document.

A row is valid while its digest is current. An edit changes the digest, so nothing is invalidated on write.
Read the digest's inputs before the data: a concurrent edit then only forces a recomputation.
"""

import hashlib
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar

from django.db import IntegrityError, models, transaction

from annotator import get_release

Content = TypeVar("Content")

# Reading the package metadata takes longer than computing a digest.
_get_release = cache(get_release)


class CacheKey(NamedTuple):
    # The primary key of the row that the value was computed for.
    owner_id: int
    digest: str
    # Distinguishes several values of one owner.
    variant: str = ""


class CacheMiss(NamedTuple):
    """How many documents a page needs that are not cached, and the job that would compute them."""

    document_count: int
    task_name: str
    job_title: str
    project_id: int
    arguments: dict[str, Any]


@dataclass(frozen=True)
class DocumentCache(Generic[Content]):
    """A table with the columns `key`, which holds the digest, and `content`.

    `owner_field` is a foreign key, unique by itself or together with `variant_field`. Increment
    `format_version` when the same inputs would give different content.
    """

    model: type[models.Model]
    owner_field: str
    format_version: int
    variant_field: str | None = None

    def compute_digest(self, *inputs: object) -> str:
        """Return a digest of the `repr` of `inputs`, the format version and the installed release."""
        return hashlib.sha256(repr((_get_release(), self.format_version, inputs)).encode()).hexdigest()

    def load(self, keys: Collection[CacheKey]) -> dict[CacheKey, Content]:
        """Return the content for those of `keys` that are stored, in one query."""
        rows = self._filter_rows(keys).values_list("content", *self._key_fields)
        contents = {CacheKey(*key_values): content for content, *key_values in rows}
        return {key: contents[key] for key in keys if key in contents}

    def find_missing(self, keys: Collection[CacheKey]) -> set[CacheKey]:
        """Return those of `keys` that are not stored, without reading any content."""
        return set(keys) - {CacheKey(*row) for row in self._filter_rows(keys).values_list(*self._key_fields)}

    def store(self, contents: Mapping[CacheKey, Content]) -> None:
        """Insert or replace the rows. Nothing is stored if one of the owners was deleted concurrently."""
        if not contents:
            return
        rows = [
            self.model(content=content, **dict(zip(self._key_fields, key, strict=False)))
            for key, content in contents.items()
        ]
        with suppress(IntegrityError), transaction.atomic():
            self.model._default_manager.bulk_create(
                rows,
                update_conflicts=True,
                unique_fields=[name for name in (self.owner_field, self.variant_field) if name],
                update_fields=["key", "content"],
            )

    @property
    def _key_fields(self) -> list[str]:
        """The model's fields, in the order of `CacheKey`."""
        return [name for name in (f"{self.owner_field}_id", "key", self.variant_field) if name]

    def _filter_rows(self, keys: Collection[CacheKey]) -> models.QuerySet[Any]:
        lookups: dict[str, object] = {f"{self.owner_field}__in": {key.owner_id for key in keys}}
        if self.variant_field:
            lookups[f"{self.variant_field}__in"] = {key.variant for key in keys}
        return self.model._default_manager.filter(**lookups)
