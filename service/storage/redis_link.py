"""Redis, as something that may fail at any time without failing a request."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from typing import Any
from zlib import crc32

from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError, ResponseError

from models.errors import InvalidInput
from service import metrics

Command = tuple[str | bytes | int, ...]

_PREFIX = "passeur:"
_TIMEOUT_SECONDS = 0.15
_SLOWEST_BYTES_PER_SECOND = 10e6
_PROBE_SECONDS = 0.5
_CHECKSUM_BYTES = 4

logger = logging.getLogger("passeur.redis")


class RedisLink:
    """After one failure, requests go without Redis, and so without delay, until a probe finds it well again."""

    def __init__(self, url: str) -> None:
        try:
            # One retry at once renews a connection that Redis closed while it was idle.
            self._client = Redis.from_url(url, retry=Retry(NoBackoff(), 1), max_connections=2**16)
        except ValueError as error:
            raise InvalidInput(f"the Redis URL is not valid: {error}") from error
        self._probe: asyncio.Task[None] | None = None

    async def run(self, commands: Sequence[Command], timeout: float = _TIMEOUT_SECONDS) -> list[Any] | None:
        """The replies, after one round trip, or None."""
        if self._probe:
            return None
        try:
            return await self._send(commands, timeout)
        except ResponseError:  # Redis is well, but full, read-only, or holds something else under a key
            metrics.REDIS_FAILURES.inc()
        except (RedisError, OSError) as error:
            metrics.REDIS_FAILURES.inc()
            if not self._probe:
                logger.warning("going on without Redis", extra={"fields": {"cause": type(error).__name__}})
                self._probe = asyncio.create_task(self._wait_until_well())
        return None

    async def count(self, key: str, seconds: int) -> int | None:
        """Add one to a counter that expires."""
        replies = await self.run([("INCR", _PREFIX + key), ("EXPIRE", _PREFIX + key, seconds)])
        return replies[0] if replies else None

    async def close(self) -> None:
        if self._probe:
            self._probe.cancel()
        await self._client.aclose()

    async def _send(self, commands: Sequence[Command], timeout: float) -> list[Any]:
        pipeline = self._client.pipeline(transaction=False)
        for command in commands:
            pipeline.execute_command(*command)
        async with asyncio.timeout(timeout):
            replies: list[Any] = await pipeline.execute()
        return replies

    async def _wait_until_well(self) -> None:
        while self._probe:
            await asyncio.sleep(_PROBE_SECONDS)
            try:
                await self._send([("PING",)], _TIMEOUT_SECONDS)
            except (RedisError, OSError):
                continue
            logger.info("Redis is back")
            self._probe = None


class RedisStore:
    """Keeps each value after a checksum. A damaged one, or another key's, is not found."""

    def __init__(self, link: RedisLink, seconds: int, largest_value: int = 0) -> None:
        self._link = link
        self._seconds = seconds
        self._timeout = _TIMEOUT_SECONDS + largest_value / _SLOWEST_BYTES_PER_SECOND

    async def get(self, keys: Sequence[str]) -> list[bytes | None]:
        replies = await self._link.run([("MGET", *(_PREFIX + key for key in keys))], self._timeout)
        return list(map(_unsealed, keys, replies[0])) if replies else [None] * len(keys)

    async def put(self, entries: Mapping[str, bytes]) -> bool:
        commands: list[Command] = [
            ("SET", _PREFIX + key, _checksum(key, value) + value, "EX", self._seconds) for key, value in entries.items()
        ]
        return await self._link.run(commands, self._timeout) is not None


def _unsealed(key: str, stored: bytes | None) -> bytes | None:
    if stored and stored.startswith(_checksum(key, value := stored[_CHECKSUM_BYTES:])):
        return value
    return None


def _checksum(key: str, value: bytes) -> bytes:
    return crc32(value, crc32(key.encode())).to_bytes(_CHECKSUM_BYTES)
