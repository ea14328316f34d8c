"""The cache of indexes: a database table, with an LRU cache in each process in front of it."""

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import msgspec
import zstandard
from cachetools import LRUCache

from annotator.analysis.models import StoredIndex
from annotator.site.document_cache import CacheKey, DocumentCache
from corpus.progress import Progress

INDEX_CACHE = DocumentCache[bytes | memoryview](
    StoredIndex, "annotation", format_version=6, variant_field="into"
)
# In encoded bytes. A million tokens take up to 35 MB, and little more when decoded.
MEMORY_CACHE_SIZE = 192 * 2**20
# Small write transactions keep an edit from waiting long for SQLite's write lock.
BATCH_SIZE = 20

Value = TypeVar("Value")


class _MemoryEntry(NamedTuple):
    digest: str
    value: Any
    byte_count: int


# By annotation id and variant, so that a new digest evicts the stale entry.
_memory_cache: LRUCache[tuple[int, str], _MemoryEntry] = LRUCache(
    MEMORY_CACHE_SIZE, getsizeof=lambda entry: entry.byte_count
)
_memory_lock = threading.Lock()


class IndexLoader:
    """Reads indexes for one request. Rows that `find_missing` has read are not queried again."""

    def __init__(self) -> None:
        # Compressed content, or None for a key that is not stored.
        self._prefetched: dict[CacheKey, bytes | memoryview | None] = {}

    def find_missing(self, keys: Sequence[CacheKey]) -> list[CacheKey]:
        """Return those of `keys` that `load` would have to compute."""
        values = _read_memory_cache(keys)
        uncached_keys = [key for key in keys if key not in values]
        self._prefetch(uncached_keys)
        return [key for key in uncached_keys if self._prefetched[key] is None]

    def load(
        self,
        keys: Sequence[CacheKey],
        value_type: type[Value],
        compute: Callable[[int], Value],
        progress: Progress,
    ) -> list[Value]:
        """Return one value for each key. On a miss, `compute` is called with the key's index in `keys`."""
        values = _read_memory_cache(keys)
        uncached = [(index, key) for index, key in enumerate(keys) if key not in values]
        self._prefetch(key for _, key in uncached)
        for start in range(0, len(uncached), BATCH_SIZE):
            progress(start / len(uncached), "Indexing")
            new_contents = {}
            for index, key in uncached[start : start + BATCH_SIZE]:
                if key in values:
                    continue
                if compressed := self._prefetched.pop(key, None):
                    content = zstandard.decompress(compressed)
                    values[key] = msgspec.msgpack.decode(content, type=value_type)
                else:
                    values[key] = compute(index)
                    content = msgspec.msgpack.encode(values[key])
                    new_contents[key] = zstandard.compress(content)
                _write_memory_cache(key, values[key], len(content))
            INDEX_CACHE.store(new_contents)
        return [values[key] for key in keys]

    def _prefetch(self, keys: Iterable[CacheKey]) -> None:
        if unread_keys := [key for key in keys if key not in self._prefetched]:
            contents = INDEX_CACHE.load(unread_keys)
            self._prefetched |= {key: contents.get(key) for key in unread_keys}


def _read_memory_cache(keys: Iterable[CacheKey]) -> dict[CacheKey, Any]:
    with _memory_lock:
        return {
            key: entry.value
            for key in keys
            if (entry := _memory_cache.get((key.owner_id, key.variant))) and entry.digest == key.digest
        }


def _write_memory_cache(key: CacheKey, value: object, byte_count: int) -> None:
    if byte_count <= MEMORY_CACHE_SIZE:
        with _memory_lock:
            _memory_cache[key.owner_id, key.variant] = _MemoryEntry(key.digest, value, byte_count)


def clear_memory_cache() -> None:
    """Empty this process's memory cache, as a restart would."""
    with _memory_lock:
        _memory_cache.clear()
