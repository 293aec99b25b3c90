"""How many CPU workers this process may run, inside a container too."""

import math
import os
from pathlib import Path

import psutil

CGROUP = Path("/sys/fs/cgroup")
_WORKER_BYTES = 450 * 2**20


def usable_workers(cgroup: Path = CGROUP) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota = _numbers(cgroup, "cpu.max") or _numbers(cgroup, "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")
    if quota:
        cores = min(cores, math.ceil(quota[0] / quota[1]))
    limits = _numbers(cgroup, "memory.max") + _numbers(cgroup, "memory/memory.limit_in_bytes")
    memory = min([psutil.virtual_memory().total, *limits])
    return max(1, min(cores, memory // _WORKER_BYTES))


def _numbers(cgroup: Path, *names: str) -> list[int]:
    """The limits in these files (of cgroup v2 or v1), or nothing where they are absent or say "max" or "-1"."""
    try:
        words = [word for name in names for word in (cgroup / name).read_text().split()]
    except OSError:
        return []
    return [int(word) for word in words] if all(word.isdigit() for word in words) else []
