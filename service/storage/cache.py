"""Translations, remembered: each sentence's as the model gave them, and each whole text's as it was answered."""

import asyncio
import hashlib
import importlib.metadata
import zlib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import ConfigDict, TypeAdapter

from models.translator import Hypothesis
from service import metrics
from service.storage.store import Store

Value = TypeVar("Value")

_CHECKSUM_BYTES = 4
_MOST_READS_AT_ONCE, _MOST_WRITES_AT_ONCE = 2048, 500  # more would hold up the event loop


@dataclass(frozen=True)
class Kind(Generic[Value]):
    """Of value. In the store, each is JSON after a checksum."""

    name: str
    adapter: TypeAdapter[Value]

    def encode(self, key: str, value: Value) -> bytes:
        content = self.adapter.dump_json(value, exclude_defaults=True)
        return _checksum(key, content) + content

    def decode(self, key: str, stored: bytes | None) -> Value | None:
        """A damaged value, or another key's, is a miss."""
        if not stored or stored[:_CHECKSUM_BYTES] != _checksum(key, stored[_CHECKSUM_BYTES:]):
            return None
        return self.adapter.validate_json(stored[_CHECKSUM_BYTES:])


SENTENCES = Kind("sentence", TypeAdapter(list[Hypothesis], config=ConfigDict(ser_json_inf_nan="constants")))


class Cache:
    def __init__(self, store: Store, arithmetic: str) -> None:
        """`arithmetic` names the device and precision: with the release, they change results as a model does."""
        self._store = store
        self._identity = f"{importlib.metadata.version('passeur')} {arithmetic}"
        self._unwritten: dict[str, tuple[Kind[Any], Any]] = {}
        self._writer: asyncio.Task[None] | None = None
        self._doubts = 0

    async def through(
        self,
        kind: Kind[Value],
        operation: str,
        texts: Sequence[str],
        compute: Callable[[list[str]], Awaitable[list[Value]]],
    ) -> list[Value]:
        """Computes what it does not have. `operation` covers all else that a value depends on, and holds no NUL."""
        prefix = f"{self._identity} {operation}\0"
        keys: list[str] = []
        found: list[Value | None] = []
        for start in range(0, len(texts), _MOST_READS_AT_ONCE):
            if start:
                await asyncio.sleep(0)
            keys += [_key(kind.name, prefix + text) for text in texts[start : start + _MOST_READS_AT_ONCE]]
            found += await self._read(kind, keys[start:])
        metrics.CACHE_HITS.inc(sum(map(bool, found)))
        missing = {key: text for key, text, hit in zip(keys, texts, found, strict=True) if not hit}
        doubts = self._doubts
        computed = dict(zip(missing, await compute(list(missing.values())), strict=True)) if missing else {}
        if computed and doubts == self._doubts:
            # No request waits for a write, and those of one moment share a round trip.
            self._unwritten.update((key, (kind, value)) for key, value in computed.items())
            self._writer = self._writer or asyncio.create_task(self._write())
        return [hit or computed[key] for key, hit in zip(keys, found, strict=True)]

    def doubt(self) -> None:
        """Keep nothing that is now being computed: its operation may name another model than the one that runs."""
        self._doubts += 1

    async def close(self) -> None:
        if self._writer:
            await self._writer

    async def _read(self, kind: Kind[Value], keys: list[str]) -> list[Value | None]:
        stored = await self._store.get(keys)
        return [
            self._unwritten[key][1] if key in self._unwritten else kind.decode(key, value)
            for key, value in zip(keys, stored, strict=True)
        ]

    async def _write(self) -> None:
        try:
            while self._unwritten:
                entries, self._unwritten = list(self._unwritten.items()), {}
                for start in range(0, len(entries), _MOST_WRITES_AT_ONCE):
                    some = entries[start : start + _MOST_WRITES_AT_ONCE]
                    await self._store.put({key: kind.encode(key, value) for key, (kind, value) in some})
                    await asyncio.sleep(0)
        finally:
            self._writer = None


def _key(kind: str, content: str) -> str:
    return f"{kind}:{hashlib.sha256(content.encode(errors='surrogatepass')).hexdigest()}"


def _checksum(key: str, content: bytes) -> bytes:
    return zlib.crc32(key.encode() + content).to_bytes(_CHECKSUM_BYTES)
