"""How many CPU workers fit this machine or container, and how much memory each may fill."""

import math
import os
from pathlib import Path

import psutil

CGROUP = Path("/sys/fs/cgroup")
_WORKER_BYTES = 450 * 2**20
_MOST_MODEL_BYTES = 4096 * 2**20


def usable_workers(cgroup: Path = CGROUP) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota = _numbers(cgroup, "cpu.max") or _numbers(cgroup, "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")
    if quota:
        cores = min(cores, math.ceil(quota[0] / quota[1]))
    return max(1, min(cores, _memory_bytes(cgroup) // _WORKER_BYTES))


def model_memory_bytes(workers: int) -> int:
    """A worker's share of half the memory."""
    return max(_WORKER_BYTES, min(_memory_bytes(CGROUP) // 2 // workers, _MOST_MODEL_BYTES))


def _memory_bytes(cgroup: Path) -> int:
    limits = _numbers(cgroup, "memory.max") + _numbers(cgroup, "memory/memory.limit_in_bytes")
    return min([psutil.virtual_memory().total, *limits])


def _numbers(cgroup: Path, *names: str) -> list[int]:
    """The limits in these files (of cgroup v2 or v1), or nothing where they are absent or say "max" or "-1"."""
    try:
        words = [word for name in names for word in (cgroup / name).read_text().split()]
    except OSError:
        return []
    return [int(word) for word in words] if all(word.isdigit() for word in words) else []
