"""What a user asks of the trainer. Nothing here imports PyTorch, so that `--help` answers at once."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from models.artifact import Artifact
from models.translator import Direction

Form = Literal["residual", "bahdanau", "sutskever"]
Arithmetic = Literal["auto", "float32", "bfloat16", "float16"]


class Limits(NamedTuple):
    """Training ends at whichever comes first, and the learning rate is scheduled to reach its end there."""

    minutes: float | None = None
    epochs: float | None = None
    steps: int | None = None

    def share_used(self, seconds: float, epochs: float, steps: int) -> float:
        used = zip((seconds / 60, epochs, steps), self, strict=True)
        return min(1.0, max(amount / limit for amount, limit in used if limit))

    def less(self, seconds: float) -> "Limits":
        """What is left for training, after other work. However long that takes, a third of the time is."""
        return self._replace(minutes=self.minutes and max(self.minutes - seconds / 60, self.minutes / 3))


@dataclass(frozen=True)
class Job:
    form: Form
    corpus: Sequence[Path]
    direction: Direction
    out: Path
    distilled: Sequence[Path] = ()  # more pairs, whose targets are a model's output
    dev: Sequence[Path] = ()  # by default, pairs held out of the corpus
    test: Sequence[Path] = ()
    columns: Sequence[str] | None = None
    both_directions: bool = False
    preset: str | None = None  # by default, chosen from the size of the corpus
    overrides: Mapping[str, str | float] = field(default_factory=dict)  # fields of the shape or of the recipe
    base: Artifact | None = None  # the model to fine-tune
    vocabulary_from: Artifact | None = None
    limits: Limits = field(default_factory=Limits)
    seed: int = 1
    device: Literal["auto", "cpu", "cuda"] = "auto"
    arithmetic: Arithmetic = "auto"
    checkpoint_seconds: float = 60
    restart: bool = False
    began: float = field(default_factory=time.monotonic)  # `limits.minutes` count from here

    @property
    def kind(self) -> Literal["lstm", "attention"]:
        return "lstm" if self.form == "sutskever" else "attention"

    @property
    def directions(self) -> list[Direction]:
        reverse = Direction(self.direction.target, self.direction.source)
        return [self.direction, reverse] if self.both_directions else [self.direction]
