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
from service.workers.messages import LENGTH, Loading, Ready, Reply, Setup, encode
from service.workers.scheduler import Batch

_ENVIRONMENT = {
    # One thread each: the pool has a worker for each core.
    **dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1"),
    # Keep freed tensors in the heap, instead of asking the kernel for zeroed pages at each step.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(128 * 2**20),
}
_STANDARD_ERROR = 2
_LOADING_PATIENCE = 10  # times the usual limits: loading may wait for a disk, and compiles kernels the first time


class Worker:
    """Starts its process at once, without waiting for the event loop to turn."""

    def __init__(self, setup: Setup) -> None:
        self.batch: Batch | None = None
        self.started = False
        self._loading = True
        self._busy_seconds = self._stalled_seconds = self._processor_seconds = 0.0
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "service.workers.process"],
                stdin=theirs.fileno(),
                stdout=_STANDARD_ERROR,  # a library that prints must not write into a command's output
                env={**os.environ, **_ENVIRONMENT, "PYTHONPATH": os.pathsep.join(sys.path)},
            )
        self.pid = self._process.pid
        with suppress(ConnectionError):  # it has died already, which `replies` will show
            self._socket.sendall(encode(setup))

    async def replies(self) -> AsyncIterator[Reply]:
        """Until the process ends."""
        reader, self._writer = await asyncio.open_unix_connection(sock=self._socket, limit=2**20)
        try:
            with suppress(asyncio.IncompleteReadError, ConnectionError):
                while True:
                    (length,) = LENGTH.unpack(await reader.readexactly(LENGTH.size))
                    reply: Reply = pickle.loads(await reader.readexactly(length))
                    self._loading = isinstance(reply, Loading)
                    self.started |= isinstance(reply, Ready)
                    self._busy_seconds = self._stalled_seconds = 0.0
                    yield reply
        finally:
            self._writer.close()

    def send(self, batch: Batch) -> None:
        message = encode((batch.operation, [task.item for task in batch.tasks]))
        self.batch = batch
        if not self._writer.is_closing():  # if it is, `replies` is about to end, and the batch will be retried
            self._writer.write(message)

    def seems_hung(self, seconds_since_last_check: float, settings: PoolSettings) -> bool:
        """Adds up checks instead of reading a clock, so that a suspended machine does not look like a hung worker."""
        if self.batch is None and not self._loading:
            return False
        before = self._processor_seconds
        with suppress(psutil.Error):
            self._processor_seconds = sum(psutil.Process(self.pid).cpu_times()[:2])
        self._busy_seconds += seconds_since_last_check
        self._stalled_seconds += seconds_since_last_check
        if self._processor_seconds != before:
            self._stalled_seconds = 0.0
        patience = _LOADING_PATIENCE if self._loading else 1
        return (
            self._stalled_seconds >= settings.stall_seconds * patience
            or self._busy_seconds >= settings.batch_timeout_seconds * patience
        )

    def kill(self) -> None:
        self._process.kill()

    async def end(self) -> int:
        """Kill the process, which holds nothing worth saving, and return its exit status."""
        self.kill()
        return await asyncio.to_thread(self._process.wait)
