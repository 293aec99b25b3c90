"""All that a run needs to go on, in one safetensors file that is replaced whole or not at all."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

import torch
from pydantic import BaseModel, JsonValue
from safetensors import SafetensorError, safe_open
from safetensors.torch import load, save_file
from torch import Tensor

from models.errors import InvalidInput
from models.neural.vocabulary import Vocabulary
from training.neural.learner import under
from training.neural.pieces import Vocabularies
from training.neural.presets import Plan
from training.neural.progress import Progress

FORMAT_VERSION = 1

Identity = dict[str, JsonValue]  # what a run was asked to do, by the name that an error gives each part


class _Header(BaseModel, frozen=True, extra="forbid"):
    format_version: int = FORMAT_VERSION
    identity: Identity
    plan: Plan
    progress: Progress


@dataclass
class Checkpoint:
    identity: Identity
    plan: Plan
    vocabularies: Vocabularies
    progress: Progress = field(default_factory=Progress)
    learner: dict[str, Tensor] = field(default_factory=dict)
    best: dict[str, Tensor] = field(default_factory=dict)  # the weights at `progress.best`

    def write(self, path: Path) -> None:
        tensors = self.learner | {f"best/{name}": tensor for name, tensor in self.best.items()}
        for side, vocabulary in self.vocabularies._asdict().items():
            tensors[f"pieces/{side}"] = torch.frombuffer(bytearray(vocabulary.model), dtype=torch.uint8)
        header = _Header(identity=self.identity, plan=self.plan, progress=self.progress)
        partial = _partial(path)
        on_cpu = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
        save_file(on_cpu, partial, {"passeur": header.model_dump_json()})
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)

    @classmethod
    def read(cls, path: Path, identity: Identity) -> "Checkpoint":
        """Refuses another run's checkpoint rather than lose or misuse it."""
        try:
            with safe_open(path, "pt") as file:
                fields = json.loads(file.metadata()["passeur"])
            if fields["format_version"] > FORMAT_VERSION:
                raise InvalidInput(f"{path} was written by a newer Passeur: upgrade, or add --restart to discard it")
            header, tensors = _Header.model_validate(fields), load(path.read_bytes())
            vocabularies = [
                Vocabulary(tensors.pop(f"pieces/{side}").numpy().tobytes()) for side in Vocabularies._fields
            ]
        except (SafetensorError, ValueError, KeyError, TypeError) as error:
            raise InvalidInput(f"{path} is not a readable checkpoint ({error}): add --restart to discard it") from error
        if changed := [name for name, value in header.identity.items() if identity.get(name) != value]:
            raise InvalidInput(
                f"{path} holds an unfinished run that differs in its {' and '.join(changed)}: repeat that run's "
                "command to resume it, choose another --out, or add --restart to discard it"
            )
        learner = {name: tensor for name, tensor in tensors.items() if not name.startswith("best/")}
        return cls(
            identity, header.plan, Vocabularies(*vocabularies), header.progress, learner, under("best/", tensors)
        )


def checkpoint_path(out: Path) -> Path:
    out = out.resolve()
    return out.with_name(f"{out.name}.checkpoint")


def remove_checkpoint(path: Path) -> None:
    path.unlink(missing_ok=True)
    _partial(path).unlink(missing_ok=True)


def _partial(path: Path) -> Path:
    return path.with_name(f".{path.name}.partial")
