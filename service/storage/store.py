"""Expiring bytes by key, and the form of that which needs no Redis."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from cachetools import TTLCache

_ENTRY_OVERHEAD_BYTES = 400  # the key, and the cache's own links


class Store(Protocol):
    async def get(self, keys: Sequence[str]) -> list[bytes | None]: ...

    async def put(self, entries: Mapping[str, bytes]) -> bool:
        """Whether the entries were taken."""


class _Entries(TTLCache[str, bytes]):
    def __missing__(self, key: str) -> Any:
        """So that `entries[key]` can stand for `get`, which takes three times as long."""
        return None


class MemoryStore:
    """Drops the least recently used entries to stay within `capacity` bytes."""

    def __init__(self, capacity: int, seconds: int) -> None:
        self._entries = _Entries(capacity, seconds, getsizeof=_size)

    async def get(self, keys: Sequence[str]) -> list[bytes | None]:
        with self._entries.timer:  # which then reads the clock once for all of them
            return [self._entries[key] for key in keys]

    async def put(self, entries: Mapping[str, bytes]) -> bool:
        fitting = {key: value for key, value in entries.items() if _size(value) <= self._entries.maxsize}
        self._entries.update(fitting)
        return len(fitting) == len(entries)


def _size(value: bytes) -> int:
    return len(value) + _ENTRY_OVERHEAD_BYTES
