"""Translates a stream of lines: in large batches from a file, and at once from a keyboard."""

import asyncio
import queue
import sys
import threading
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from models.textfiles import read_lines
from service.text.job import Job
from service.text.pipeline import Pipeline
from service.text.results import Translation

_BATCH_LINES = 512  # enough to sort into full batches of the engine's
_BATCHES_AHEAD = 8


class Line(NamedTuple):
    text: str
    end: str  # as in the input
    translation: Translation


async def translate_lines(pipeline: Pipeline, path: Path, job: Job) -> AsyncGenerator[list[Line]]:
    """In order. If the input turns out to be unreadable, the lines before that place still come."""

    async def translate(lines: list[str]) -> list[Line]:
        texts = [line.rstrip("\r\n") for line in lines]
        translations = await pipeline.translate(texts, job)
        return [
            Line(text, line[len(text) :], found) for line, text, found in zip(lines, texts, translations, strict=True)
        ]

    async def feed() -> None:
        try:
            async for lines in _batches(path, max(1, _BATCH_LINES // job.depth)):
                await room.acquire()
                running.put_nowait(asyncio.create_task(translate(lines)))
        finally:
            running.put_nowait(None)

    room = asyncio.Semaphore(_BATCHES_AHEAD)
    running: asyncio.Queue[asyncio.Task[list[Line]] | None] = asyncio.Queue()
    feeder = asyncio.create_task(feed())
    try:
        while task := await running.get():
            yield await task
            room.release()
        await feeder
    finally:
        left = [feeder, *filter(None, (running.get_nowait() for _ in range(running.qsize())))]
        for unfinished in left:
            unfinished.cancel()
        await asyncio.gather(*left, return_exceptions=True)


async def _batches(path: Path, size: int) -> AsyncIterator[list[str]]:
    """The lines that have come, up to `size`. A thread reads them, since a terminal or a pipe may keep it waiting."""

    def read(standard_input: object) -> None:  # held, as Python aborts if it closes it at exit during a read
        try:
            for line in read_lines(path, keep_ends=True):
                put(line)
        except Exception as error:
            put(error)
        else:
            put(None)

    def put(entry: str | Exception | None) -> None:
        lines.put(entry)
        if not has_lines.is_set():
            with suppress(RuntimeError):  # the command has ended
                loop.call_soon_threadsafe(has_lines.set)

    loop, has_lines = asyncio.get_running_loop(), asyncio.Event()
    lines: queue.Queue[str | Exception | None] = queue.Queue(2 * size)
    threading.Thread(target=read, args=[sys.stdin], daemon=True).start()
    while True:
        has_lines.clear()
        if lines.empty():
            await has_lines.wait()
        entries = [lines.get() for _ in range(min(size, lines.qsize()))]
        if batch := [entry for entry in entries if isinstance(entry, str)]:
            yield batch
        if len(batch) < len(entries):
            if isinstance(entries[-1], Exception):
                raise entries[-1]
            return
