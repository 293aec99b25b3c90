"""The bound on the queue. A request is admitted before its route runs, so it is served whole or not at all."""

import asyncio
from collections.abc import AsyncIterator

from service import metrics
from service.errors import Overloaded
from service.garbage import put_off_full_collections
from service.settings import QueueSettings

_SMALL_BYTES = 8 * 1024  # a request this small takes no bytes from a budget, so that documents cannot lock it out
_LARGEST_BODIES_OUTSIDE = 4  # the room for bodies that are still arriving, or wait to be admitted
_RETRY_SECONDS = 2


class Admission:
    def __init__(self, settings: QueueSettings, max_body_bytes: int) -> None:
        self._settings = settings
        self._requests = 0
        self._bytes = 0
        self._room_outside = _LARGEST_BODIES_OUTSIDE * max_body_bytes
        self._waiting: dict[asyncio.Future[None], int] = {}  # sizes, in order of arrival
        metrics.REQUESTS_IN_PROGRESS.set_function(lambda: self._requests)

    async def enter(self, chunks: AsyncIterator[bytes] | None) -> bytes:
        """Read a body, and wait briefly for room. Unless this raises, `leave(len(body))` must follow.

        Reading comes first, so that a client that sends slowly holds no place in the queue.
        """
        body = bytearray()
        try:
            if chunks:
                async for chunk in chunks:
                    body += chunk
                    self._room_outside -= len(chunk)
                    if self._room_outside < 0 and _weight(len(body)):
                        raise Overloaded("too many large bodies are arriving at once", _RETRY_SECONDS)
            if not self._take(len(body)) and not await self._wait_for_room(len(body)):
                limit = "queue_requests" if self._requests >= self._settings.queue_requests else "queue_bytes"
                raise Overloaded(f"the queue is full, at {getattr(self._settings, limit):,} ({limit})", _RETRY_SECONDS)
            return bytes(body)
        finally:
            self._room_outside += len(body)

    def leave(self, size: int) -> None:
        self._requests -= 1
        self._add_bytes(-_weight(size))
        for turn, waiting_size in list(self._waiting.items()):
            if self._requests >= self._settings.queue_requests:
                break
            if self._take(waiting_size):
                del self._waiting[turn]
                turn.set_result(None)

    async def _wait_for_room(self, size: int) -> bool:
        if len(self._waiting) >= self._settings.queue_requests:
            return False
        turn = asyncio.get_running_loop().create_future()
        self._waiting[turn] = size
        try:
            await asyncio.wait([turn], timeout=self._settings.queue_seconds)
        except asyncio.CancelledError:
            if turn.done():
                self.leave(size)
            raise
        finally:
            self._waiting.pop(turn, None)
        return turn.done()

    def _take(self, size: int) -> bool:
        weight = _weight(size)
        too_large = weight and self._bytes and self._bytes + weight > self._settings.queue_bytes
        if too_large or self._requests >= self._settings.queue_requests:
            return False
        self._requests += 1
        self._add_bytes(weight)
        return True

    def _add_bytes(self, weight: int) -> None:
        """A full garbage collection walks every sentence of every book in progress, and stops the event loop for
        hundreds of milliseconds. So it is all but put off until the large requests are over."""
        if weight:
            self._bytes += weight
            put_off_full_collections(self._bytes > 0)


def _weight(size: int) -> int:
    return size if size > _SMALL_BYTES else 0
