"""Where and how a loaded model computes."""

from dataclasses import dataclass
from typing import Literal

Precision = Literal["int8", "float16", "float32"]


@dataclass(frozen=True)
class Runtime:
    device: str = "cpu"  # "cpu", "cuda" or "cuda:N"
    precision: Precision = "int8"

    @classmethod
    def fastest_on(cls, device: str) -> "Runtime":
        return cls(device, "int8" if device == "cpu" else "float16")
