"""Expiring bytes by key, and the form of that which needs no Redis."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from cachetools import TTLCache

_ENTRY_OVERHEAD_BYTES = 400  # the key, and the cache's own links


class Store(Protocol):
    async def get(self, keys: Sequence[str]) -> list[bytes | None]: ...

    async def put(self, entries: Mapping[str, bytes]) -> bool:
        """Whether the entries were taken."""


class MemoryStore:
    """Drops the least recently used entries to stay within `capacity` bytes."""

    def __init__(self, capacity: int, seconds: int) -> None:
        self._entries: TTLCache[str, bytes] = TTLCache(capacity, seconds, getsizeof=_size)

    async def get(self, keys: Sequence[str]) -> list[bytes | None]:
        return [self._entries.get(key) for key in keys]

    async def put(self, entries: Mapping[str, bytes]) -> bool:
        fitting = {key: value for key, value in entries.items() if _size(value) <= self._entries.maxsize}
        self._entries.update(fitting)
        return len(fitting) == len(entries)


def _size(value: bytes) -> int:
    return len(value) + _ENTRY_OVERHEAD_BYTES
