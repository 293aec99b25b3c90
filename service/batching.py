"""Long work in parts, so that results and progress come as they are made, and the workers never wait."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_IN_FLIGHT = 3


def in_batches(
    items: Iterable[Item], size_of: Callable[[Item], int], room: int, most_room: int = 0
) -> Iterator[list[Item]]:
    """A batch ends once it fills its room, which doubles from one to the next up to `most_room`."""
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= room:
            yield batch
            batch, size, room = [], 0, max(room, min(2 * room, most_room))
    if batch:
        yield batch


async def in_order(
    batches: Iterable[Item], work: Callable[[Item], Coroutine[object, object, Result]]
) -> AsyncGenerator[tuple[Item, Result]]:
    """Each batch with its result. A few are under way at once; those left when the caller stops are cancelled."""
    running: deque[tuple[Item, asyncio.Task[Result]]] = deque()
    waiting = iter(batches)
    try:
        while True:
            running.extend(
                (batch, asyncio.create_task(work(batch))) for batch in islice(waiting, _IN_FLIGHT - len(running))
            )
            if not running:
                return
            yield running[0][0], await running[0][1]
            running.popleft()
    finally:
        for _, task in running:
            task.cancel()
        await asyncio.gather(*(task for _, task in running), return_exceptions=True)
