"""Long work in parts, so that results and progress come as they are made, and the workers never wait."""

import asyncio
import re
from collections import deque
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from service.text.job import Job
from service.text.languages import language
from service.text.layout import find_sentences
from service.text.markup.marked import Marked

Item = TypeVar("Item")
Result = TypeVar("Result")

_LINE = re.compile(r"[^\r\n]+")
_PASSAGE_CHARACTERS = 1000
_LONGEST_UNCUT_LINE = 4000  # to cut inside a line, its sentences must be found one more time
_LARGEST_BATCH_CHARACTERS = 64_000  # enough sentences to sort into full batches
_IN_FLIGHT = 3


def cut_passages(marked: Marked, source: str, job: Job) -> list[Marked]:
    """An alternative is a whole text, and an offset is in one, so a job that asks for those is not cut."""
    if len(marked.text) <= _PASSAGE_CHARACTERS or job.is_detailed or job.is_raw:
        return [marked]
    starts = []
    for line in _LINE.finditer(marked.text):
        starts.append(line.start())
        if len(line[0]) > _LONGEST_UNCUT_LINE:
            sentences = find_sentences(line[0], language(source), job.glossary)
            starts += [line.start() + sentence.start for sentence in sentences[1:] if not sentence.continues]
    return marked.cut(starts, _PASSAGE_CHARACTERS)


def in_growing_batches(items: Iterable[Item], size_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    """The first is small, for a prompt start, and later ones are large, for speed."""
    batch: list[Item] = []
    size, room = 0, _PASSAGE_CHARACTERS
    for item in items:
        batch.append(item)
        size += size_of(item) + 1
        if size >= room:
            yield batch
            batch, size, room = [], 0, min(2 * room, _LARGEST_BATCH_CHARACTERS)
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
