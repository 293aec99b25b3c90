"""What the front process and a worker say to each other: pickles over a private socket, each after its length."""

import pickle
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from models.artifact import Artifact
from models.errors import PasseurError
from models.runtime import Runtime

LENGTH = struct.Struct("!Q")

Loader = Callable[[Sequence[Artifact], Runtime], Any]


@dataclass(frozen=True)
class Setup:
    """The first message to a worker. It answers `Ready`."""

    runtime: Runtime
    load: Loader
    memory_bytes: int
    preload: Sequence[Artifact]


ModelReference = tuple[str, str]  # an artifact's folder and digest: all that a batch need carry


def refer_to(artifacts: Sequence[Artifact]) -> tuple[ModelReference, ...]:
    return tuple((str(artifact.path), artifact.digest) for artifact in artifacts)


class Operation(NamedTuple):
    """What to do with a batch: `run(model, items, argument)` gives one result for each item."""

    key: str  # equal for operations whose items may share a batch
    models: tuple[ModelReference, ...]
    run: Callable[[Any, list[Any], Any], list[Any]]
    argument: object


@dataclass(frozen=True)
class Ready:
    """The worker has its models, and the clock runs on its batch, if it has one."""

    not_preloaded: Sequence[str] = ()


class Loading:
    """The worker has to load its batch's model, which may compile for minutes. `Ready` follows."""


@dataclass(frozen=True)
class Done:
    results: list[Any]


@dataclass(frozen=True)
class Failed:
    error: PasseurError
    by_an_item: bool  # or else by the model, so that trying the items one by one is of no use


Reply = Ready | Loading | Done | Failed


def encode(message: object) -> bytes:
    content = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(content)) + content
