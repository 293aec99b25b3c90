"""A network's tensors on disk: float16, float32, or int8 matrices beside their rows' scales."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from torch import Tensor

from models.neural.int8.format import Floats, Quantised
from models.runtime import Precision

WEIGHTS = "weights.safetensors"
_SCALES = ":scales"


class Weights:
    """Gives each tensor in the form asked for, whichever it is stored in."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], prefix: str = "") -> None:
        self._arrays, self._prefix = arrays, prefix

    @classmethod
    def read(cls, path: Path) -> "Weights":
        return cls(load_file(path))

    @classmethod
    def of(cls, tensors: Mapping[str, Tensor]) -> "Weights":
        return cls({name: tensor.detach().float().cpu().contiguous().numpy() for name, tensor in tensors.items()})

    def write(self, path: Path, precision: Precision) -> None:
        arrays: dict[str, NDArray[Any]] = {}
        for name, array in self._arrays.items():
            if name.endswith(_SCALES):
                continue
            if precision == "int8" and array.ndim == 2:
                arrays[name], arrays[name + _SCALES] = self.quantised(name)
            else:
                arrays[name] = self.floats(name).astype(np.float16 if precision == "float16" else np.float32)
        save_file(arrays, path)

    def __contains__(self, name: str) -> bool:
        return self._prefix + name in self._arrays

    def under(self, module: str) -> "Weights":
        return Weights(self._arrays, f"{self._prefix}{module}.")

    def floats(self, name: str) -> Floats:
        if name + _SCALES in self:
            return self.quantised(name).floats()
        return self._arrays[self._prefix + name].astype(np.float32)

    def quantised(self, name: str) -> Quantised:
        if name + _SCALES in self:
            return Quantised(self._arrays[self._prefix + name], self._arrays[self._prefix + name + _SCALES])
        return Quantised.of(self.floats(name))
