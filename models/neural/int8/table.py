"""`PieceTable` in int8."""

from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from models.neural.int8.arena import ARENA
from models.neural.int8.arithmetic import f32
from models.neural.int8.arrays import as_array, as_tensor
from models.neural.int8.compiling import kernel
from models.neural.int8.format import Floats, Quantised
from models.neural.int8.product import Matrix
from models.neural.int8.projection import apply
from models.neural.layers import PieceTable
from models.neural.weights import Weights


class Int8PieceTable(PieceTable):
    def __init__(self, plain: PieceTable, weights: Weights) -> None:
        torch.nn.Module.__init__(self)
        values, scales = weights.quantised("weight")
        self.pieces, self.width, self.rows = plain.pieces, plain.width, Quantised(ARENA.copy(values), scales)

    @cached_property
    def _matrix(self) -> Matrix:
        """Packed on first use: an embedding never needs it, nor does a search that has a preview."""
        return Matrix.of(self.rows)

    def embed(self, pieces: Tensor, gain: float = 1.0) -> Tensor:
        return as_tensor(_embed(as_array(pieces), *self.rows, gain))

    def logits(self, hidden: Tensor) -> Tensor:
        return as_tensor(apply(self._matrix, as_array(hidden)))


@kernel
def _embed(pieces: NDArray[np.int64], values: NDArray[np.int8], scales: Floats, gain: float) -> Floats:
    out = np.empty((len(pieces), values.shape[1]), np.float32)
    for row, piece in enumerate(pieces):
        for i in range(values.shape[1]):
            out[row, i] = f32(values[piece, i]) * scales[piece] * f32(gain)
    return out
