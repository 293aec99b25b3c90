"""The models that a worker has loaded."""

import ctypes
import gc
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from models.artifact import Artifact
from models.errors import BadArtifact
from models.runtime import Runtime
from service.workers.messages import Loader, ModelReference


class _Loaded(NamedTuple):
    model: object
    size: int  # the larger of its files and of what the process grew by in loading it


class Shelf:
    """Loads a model on first use, and unloads the least recently used to stay within `budget` bytes."""

    def __init__(self, load: Loader, runtime: Runtime, budget: int) -> None:
        self._load = load
        self._runtime = runtime
        self._budget = budget
        self._loaded: dict[tuple[str, ...], _Loaded] = {}  # least recently used first
        self._turn = threading.Lock()

    def __contains__(self, models: Sequence[ModelReference]) -> bool:
        return _key(models) in self._loaded

    def get(self, models: Sequence[ModelReference]) -> Any:
        key = _key(models)
        with self._turn:
            self._loaded[key] = self._loaded.pop(key) if key in self._loaded else self._bring(models)
            return self._loaded[key].model

    def _bring(self, models: Sequence[ModelReference]) -> _Loaded:
        artifacts = _open(models)
        on_disk = sum(path.stat().st_size for each in artifacts for path in each.path.rglob("*") if path.is_file())
        self._make_room(on_disk)
        before = _resident_bytes()
        model = self._load(artifacts, self._runtime)
        _open(models)  # if it was replaced meanwhile, its results would be cached as the old one's
        size = max(on_disk, _resident_bytes() - before)
        self._make_room(size)
        gc.freeze()  # the collector need not walk a model, or PyTorch, again
        return _Loaded(model, size)

    def _make_room(self, size: int) -> None:
        while self._loaded and size + sum(loaded.size for loaded in self._loaded.values()) > self._budget:
            del self._loaded[next(iter(self._loaded))]
            gc.unfreeze()
            gc.collect()


def _key(models: Sequence[ModelReference]) -> tuple[str, ...]:
    return tuple(digest for _, digest in models)


def _open(models: Sequence[ModelReference]) -> list[Artifact]:
    artifacts = [Artifact.open(Path(folder)) for folder, _ in models]
    for artifact, (_, digest) in zip(artifacts, models, strict=True):
        if artifact.digest != digest:
            raise BadArtifact(f"model '{artifact.name}' was replaced while it was being loaded")
    return artifacts


def _resident_bytes() -> int:
    """After handing back to the system what loading and unloading have freed."""
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)
    return psutil.Process().memory_info().rss
