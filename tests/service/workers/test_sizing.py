import os

import pytest

from service.workers.sizing import usable_workers

GIGABYTE = str(2**30)


@pytest.mark.parametrize(
    ("files", "workers"),
    [
        ({}, 4),
        ({"cpu.max": "max 100000", "memory.max": "max"}, 4),
        ({"cpu.max": "150000 100000"}, 2),
        ({"cpu.max": "10000 100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 4),
        ({"cpu/cpu.cfs_quota_us": "300000", "cpu/cpu.cfs_period_us": "100000"}, 3),
        ({"memory.max": GIGABYTE}, 2),
        ({"memory/memory.limit_in_bytes": "1000"}, 1),
    ],
)
def test_the_worker_count_respects_affinity_and_the_container(tmp_path, monkeypatch, files, workers):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 8, 9}, raising=False)
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    assert usable_workers(tmp_path) == workers
