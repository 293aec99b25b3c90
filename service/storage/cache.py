"""Each sentence's translations, remembered."""

import asyncio
import hashlib
import importlib.metadata
import zlib
from collections.abc import Sequence

from pydantic import ConfigDict, TypeAdapter

from models.translator import Hypothesis
from service import metrics
from service.storage.store import Store

_HYPOTHESES = TypeAdapter(list[Hypothesis], config=ConfigDict(ser_json_inf_nan="constants"))
_CHECKSUM_BYTES = 4
_MOST_WRITES_AT_ONCE = 500  # encoding more would hold up the event loop


class TranslationCache:
    def __init__(self, store: Store, arithmetic: str) -> None:
        """`arithmetic` names the device and precision: with the release, they change results as a model does."""
        self._store = store
        self._identity = f"{importlib.metadata.version('passeur')} {arithmetic}"
        self._unwritten: dict[str, list[Hypothesis]] = {}
        self._writer: asyncio.Task[None] | None = None

    def keys(self, operation: str, sentences: Sequence[str]) -> list[str]:
        """`operation` covers the models' digests and every option, and has no NUL in it."""
        prefix = f"{self._identity} {operation}\0"
        return [
            "sentence:" + hashlib.sha256((prefix + sentence).encode(errors="surrogatepass")).hexdigest()
            for sentence in sentences
        ]

    async def get(self, keys: Sequence[str]) -> list[list[Hypothesis] | None]:
        values = await self._store.get(keys)
        found = [_decode(key, value) or self._unwritten.get(key) for key, value in zip(keys, values, strict=True)]
        misses = found.count(None)
        metrics.CACHE_MISSES.inc(misses)
        metrics.CACHE_HITS.inc(len(found) - misses)
        return found

    def put(self, entries: dict[str, list[Hypothesis]]) -> None:
        """No request waits for a write, and those of one moment share a round trip."""
        self._unwritten.update(entries)
        if not self._writer:
            self._writer = asyncio.create_task(self._write())

    async def close(self) -> None:
        if self._writer:
            await self._writer

    async def _write(self) -> None:
        try:
            while self._unwritten:
                entries, self._unwritten = list(self._unwritten.items()), {}
                for start in range(0, len(entries), _MOST_WRITES_AT_ONCE):
                    some = entries[start : start + _MOST_WRITES_AT_ONCE]
                    await self._store.put({key: _encode(key, hypotheses) for key, hypotheses in some})
                    await asyncio.sleep(0)
        finally:
            self._writer = None


def _encode(key: str, hypotheses: list[Hypothesis]) -> bytes:
    content = _HYPOTHESES.dump_json(hypotheses, exclude_defaults=True)
    return _checksum(key, content) + content


def _decode(key: str, value: bytes | None) -> list[Hypothesis] | None:
    """A damaged value, or another key's, is a miss."""
    if not value or value[:_CHECKSUM_BYTES] != _checksum(key, value[_CHECKSUM_BYTES:]):
        return None
    return _HYPOTHESES.validate_json(value[_CHECKSUM_BYTES:])


def _checksum(key: str, content: bytes) -> bytes:
    return zlib.crc32(key.encode() + content).to_bytes(_CHECKSUM_BYTES)
