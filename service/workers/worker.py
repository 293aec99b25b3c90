"""The front process's hold on one worker process."""

import asyncio
import os
import pickle
import socket
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import suppress

import psutil

from service.settings import PoolSettings
from service.workers.messages import LENGTH, Loading, Reply, Setup, encode
from service.workers.scheduler import Batch

ENVIRONMENT = {
    # One thread each: the pool has a worker for each core.
    **dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1"),
    # Keep freed tensors in the heap, instead of asking the kernel for zeroed pages at each step.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(128 * 2**20),
}
_STANDARD_ERROR = 2
_LOADING_PATIENCE = 10  # times the usual limits: loading may wait for a disk, and compiles kernels the first time


class Slot:
    """A socket to one of a worker's threads, which runs one batch at a time."""

    def __init__(self, connection: socket.socket) -> None:
        self.batch: Batch | None = None
        self.is_loading = False
        self.busy_seconds = self.stalled_seconds = 0.0
        self._socket = connection
        self._writer: asyncio.StreamWriter | None = None

    async def replies(self) -> AsyncIterator[Reply]:
        """Until the process ends."""
        reader, self._writer = await asyncio.open_unix_connection(sock=self._socket, limit=2**20)
        try:
            with suppress(asyncio.IncompleteReadError, ConnectionError):
                while True:
                    (length,) = LENGTH.unpack(await reader.readexactly(LENGTH.size))
                    reply: Reply = pickle.loads(await reader.readexactly(length))
                    self.is_loading = isinstance(reply, Loading)
                    self.busy_seconds = self.stalled_seconds = 0.0
                    yield reply
        finally:
            self._writer.close()

    def send(self, batch: Batch) -> None:
        assert self._writer
        message = encode((batch.operation, [task.item for task in batch.tasks]))
        self.batch = batch
        if not self._writer.is_closing():  # if it is, `replies` is about to end, and the batch will be retried
            self._writer.write(message)


class Worker:
    """Starts its process at once, without waiting for the event loop to turn.

    Its `side` takes short batches while its `main` slot is in a long one, and the system shares the core between them.
    """

    def __init__(self, setup: Setup) -> None:
        self.started = False
        self._on_cpu = setup.runtime.device == "cpu"  # a GPU runs one batch at a time
        self._processor_seconds = 0.0
        (main, their_main), (side, their_side) = socket.socketpair(), socket.socketpair()
        with their_main, their_side:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "service.workers.process", str(their_side.fileno())],
                stdin=their_main.fileno(),
                stdout=_STANDARD_ERROR,  # a library that prints must not write into a command's output
                pass_fds=[their_side.fileno()],
                env={**os.environ, **ENVIRONMENT, "PYTHONPATH": os.pathsep.join(sys.path)},
            )
        self.pid = self._process.pid
        self.slots = self.main, self.side = Slot(main), Slot(side)
        self.main.is_loading = True
        with suppress(ConnectionError):  # it has died already, which `replies` will show
            main.sendall(encode(setup))

    @property
    def has_room_on_the_side(self) -> bool:
        return self._on_cpu and self.side.batch is None and self.main.batch is not None and self.main.batch.is_long

    def seems_hung(self, seconds_since_last_check: float, settings: PoolSettings) -> bool:
        """Adds up checks instead of reading a clock, so that a suspended machine does not look like a hung worker."""
        busy = [slot for slot in self.slots if slot.batch or slot.is_loading]
        if not busy:
            return False
        before = self._processor_seconds
        with suppress(psutil.Error):
            self._processor_seconds = sum(psutil.Process(self.pid).cpu_times()[:2])
        for slot in busy:
            slot.busy_seconds += seconds_since_last_check
            slot.stalled_seconds += seconds_since_last_check
            if self._processor_seconds != before:
                slot.stalled_seconds = 0.0
        patience = _LOADING_PATIENCE if any(slot.is_loading for slot in busy) else 1
        return any(
            slot.stalled_seconds >= settings.stall_seconds * patience
            or slot.busy_seconds >= settings.batch_timeout_seconds * patience
            for slot in busy
        )

    def kill(self) -> None:
        self._process.kill()

    async def end(self) -> int:
        """Kill the process, which holds nothing worth saving, and return its exit status."""
        self.kill()
        return await asyncio.to_thread(self._process.wait)
