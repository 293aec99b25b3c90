"""Seconds and memory of a piece of work."""

import statistics
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

now = time.perf_counter
_ENOUGH_SECONDS, _MOST_RUNS = 0.25, 41
_SAMPLE_SECONDS = 0.05


def seconds(work: Callable[[], object]) -> float:
    """Of one run or, where runs are short, the median of many."""
    runs: list[float] = []
    while sum(runs) < _ENOUGH_SECONDS and len(runs) < _MOST_RUNS:
        start = now()
        work()
        runs.append(now() - start)
    return statistics.median(runs)


@contextmanager
def watching_memory(pid: int) -> Iterator[list[float]]:
    """Samples of the resident megabytes of a process and its children. A sample costs about 0.1 ms."""

    def sample() -> None:
        with suppress(psutil.Error, OSError):  # it has just ended
            family = [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]
            samples.append(sum(psutil.Process(each).memory_info().rss for each in family) / 1e6)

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
