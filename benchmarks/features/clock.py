"""Processor time and memory of a piece of work."""

import ctypes
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import psutil

_ENOUGH_SECONDS, _MOST_RUNS = 0.25, 100
_SAMPLE_SECONDS = 0.05


def seconds(work: Callable[[], object], helpers: Sequence[int] = ()) -> float:
    """Of this process and the processes `helpers`, for one run or, where runs are short, as the mean of many."""
    start, runs, spent = time.process_time() + used_by(helpers), 0, 0.0
    while spent < _ENOUGH_SECONDS and runs < _MOST_RUNS:
        work()
        runs, spent = runs + 1, time.process_time() + used_by(helpers) - start
    return spent / runs


def used_by(pids: Sequence[int]) -> float:
    """From the processes' own clocks: /proc counts only hundredths of a second."""
    return sum(time.clock_gettime(_clock_of(pid)) for pid in pids)


def family(pid: int) -> list[int]:
    return [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]


@contextmanager
def watching_memory(pid: int) -> Iterator[list[float]]:
    """Samples of the resident megabytes of a process and its children."""

    def sample() -> None:
        with suppress(psutil.Error, OSError):  # it has just ended
            samples.append(sum(psutil.Process(each).memory_info().rss for each in family(pid)) / 1e6)

    def keep_sampling() -> None:
        while not is_over.wait(_SAMPLE_SECONDS):
            sample()

    samples, is_over = [], threading.Event()
    sample()
    (sampler := threading.Thread(target=keep_sampling)).start()
    try:
        yield samples
    finally:
        is_over.set()
        sampler.join()
        sample()


@cache
def _clock_of(pid: int) -> int:
    clock = ctypes.c_int()
    if ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise ProcessLookupError(pid)
    return clock.value
