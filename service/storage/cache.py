"""Translations, remembered: each sentence's as the model gave them, and each whole text's as it was answered."""

import asyncio
import importlib.metadata
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from typing import Any, Generic, TypeVar

from pydantic import ConfigDict, TypeAdapter

from models.translator import Hypothesis
from service import metrics
from service.storage.store import Store

Value = TypeVar("Value")

_MOST_READS_AT_ONCE, _MOST_WRITES_AT_ONCE = 2048, 500  # more would hold up the event loop


@dataclass(frozen=True)
class Kind(Generic[Value]):
    """Of value, with its form in the store."""

    name: str
    encode: Callable[[Value], bytes]
    decode: Callable[[bytes], Value]


_HYPOTHESES = TypeAdapter(list[Hypothesis], config=ConfigDict(ser_json_inf_nan="constants"))
SENTENCES = Kind("sentence", partial(_HYPOTHESES.dump_json, exclude_defaults=True), _HYPOTHESES.validate_json)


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
        """Computes what it does not have. `operation` covers all else that a value depends on."""
        prefix, salt = f"{kind.name}:", sha256(f"{self._identity} {operation}".encode()).digest()
        keys: list[str] = []
        found: list[Any] = []
        for start in range(0, len(texts), _MOST_READS_AT_ONCE):
            if start:
                await asyncio.sleep(0)
            some = texts[start : start + _MOST_READS_AT_ONCE]
            keys += [prefix + sha256(salt + text.encode("utf-8", "surrogatepass")).hexdigest() for text in some]
            found += await self._read(kind, keys[start:])
        hits = sum(map(bool, found))
        metrics.CACHE_HITS.inc(hits)
        if hits == len(texts):
            return found
        missing = {key: text for key, text, hit in zip(keys, texts, found, strict=True) if not hit}
        doubts = self._doubts
        computed = dict(zip(missing, await compute(list(missing.values())), strict=True))
        if doubts == self._doubts:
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
        found = [kind.decode(value) if value else None for value in stored]
        if not self._unwritten:
            return found
        return [
            self._unwritten[key][1] if key in self._unwritten else hit for key, hit in zip(keys, found, strict=True)
        ]

    async def _write(self) -> None:
        try:
            while self._unwritten:
                entries, self._unwritten = list(self._unwritten.items()), {}
                for start in range(0, len(entries), _MOST_WRITES_AT_ONCE):
                    some = entries[start : start + _MOST_WRITES_AT_ONCE]
                    await self._store.put({key: kind.encode(value) for key, (kind, value) in some})
                    await asyncio.sleep(0)
        finally:
            self._writer = None
