"""`Projection`, fused: norm and quantising on the way in; scales, bias, activation and residual on the way out."""

from typing import NamedTuple

import numpy as np
from torch import Tensor, nn

from models.neural.int8.arena import ARENA
from models.neural.int8.arithmetic import LOWEST, f32, larger, tanh
from models.neural.int8.arrays import as_array, as_tensor
from models.neural.int8.compiling import kernel, leaf
from models.neural.int8.format import BLOCK, LANE_NORM, Floats
from models.neural.int8.product import ROWS_AT_ONCE, Matrix, Workspace, multiply, own_instructions, workspace
from models.neural.int8.sparse import NO_COLUMNS, Columns, multiply_if_sparse
from models.neural.int8.tiles import VNNI
from models.neural.int8.vectors import longer_lane
from models.neural.layers import Projection
from models.neural.weights import Weights

NONE, RELU, TANH = range(3)
NO_RESIDUAL = np.empty((0, 0), np.float32)


class Norm(NamedTuple):
    """A layer norm's gain and bias, or empty arrays for none."""

    gain: Floats
    bias: Floats

    @classmethod
    def of(cls, weights: Weights) -> "Norm":
        if "norm.weight" in weights:
            return cls(weights.floats("norm.weight"), weights.floats("norm.bias"))
        return NO_NORM


NO_NORM = Norm(np.empty(0, np.float32), np.empty(0, np.float32))


class Int8Projection:
    def __init__(self, plain: Projection, weights: Weights) -> None:
        quantised = weights.quantised("weight")
        self.matrix, self.norm = Matrix.of(quantised, weights.floats("bias")), Norm.of(weights)
        self.activation = {None: NONE, "relu": RELU, "tanh": TANH}[plain.activation]
        skips_zeros = plain.follows_relu and own_instructions() is not VNNI  # whose dense product is as quick
        self.columns = ARENA.copy(quantised.values.T) if skips_zeros else NO_COLUMNS
        self.project = self.matrix.runnable(project)

    def __call__(self, x: Tensor, residual: Tensor | None = None) -> Tensor:
        added = NO_RESIDUAL if residual is None else as_array(residual)
        return as_tensor(self.project(as_array(x), *self.norm, *self.matrix, self.columns, self.activation, added))


class FusedLayerNorm:
    def __init__(self, plain: nn.LayerNorm, weights: Weights) -> None:
        self.norm = Norm(weights.floats("weight"), weights.floats("bias"))

    def __call__(self, x: Tensor) -> Tensor:
        return as_tensor(_normalise_rows(as_array(x), *self.norm))


def apply(matrix: Matrix, x: Floats) -> Floats:
    """`W x + b` alone."""
    return matrix.runnable(project)(x, *NO_NORM, *matrix, NO_COLUMNS, NONE, NO_RESIDUAL)


@kernel
def project(
    x: Floats,
    gain: Floats,
    shift: Floats,
    weights: object,
    scales: Floats,
    bias: Floats,
    columns: Columns,
    activation: int,
    residual: Floats,
) -> Floats:
    """[N, inputs] -> [N, outputs]. Takes `Norm` and `Matrix` spread out, which numba dispatches on faster."""
    y = np.empty((len(x), len(scales)), np.float32)
    room, normed = workspace(min(len(x), ROWS_AT_ONCE), x.shape[1], len(scales)), np.empty(len(gain), np.float32)
    for first in range(0, len(x), ROWS_AT_ONCE):
        rows = min(ROWS_AT_ONCE, len(x) - first)
        _quantise_rows(x[first : first + rows], gain, shift, normed, room)
        if not multiply_if_sparse(room.activations, rows, columns, room.sums):
            multiply(room.activations, rows, weights, room.sums)
        _finish_rows(room, scales, bias, activation, residual[first : first + rows], y[first : first + rows])
    return y


@leaf
def _quantise_rows(x: Floats, gain: Floats, shift: Floats, normed: Floats, room: Workspace) -> None:
    for row in range(len(x)):
        if len(gain):
            _layer_norm(x[row], gain, shift, normed)
            quantise(normed, room, row)
        else:
            quantise(x[row], room, row)


@kernel
def _normalise_rows(x: Floats, gain: Floats, shift: Floats) -> Floats:
    y = np.empty_like(x)
    for row in range(len(x)):
        _layer_norm(x[row], gain, shift, y[row])
    return y


@leaf
def _layer_norm(x: Floats, gain: Floats, shift: Floats, out: Floats) -> None:
    total = squares = f32(0)
    for i in range(len(x)):
        total += x[i]
    mean = total / f32(len(x))
    for i in range(len(x)):
        squares += (x[i] - mean) * (x[i] - mean)
    inverse = f32(1) / np.sqrt(squares / f32(len(x)) + f32(1e-5))
    for i in range(len(x)):
        out[i] = (x[i] - mean) * inverse * gain[i] + shift[i]


@leaf
def quantise(x: Floats, room: Workspace, row: int) -> None:
    """Write `x` into a row of `room`, with the finest scale that keeps the bounds in `format`."""
    largest = np.int32(0)
    for i in range(len(x)):  # sizes order as their bits do, and integers vectorise
        largest = max(largest, np.int32(f32(x[i]).view(np.int32) & 0x7FFFFFFF))
    whole, longest = len(x) - len(x) % BLOCK, f32(0)
    for i in range(whole, len(x)):
        longest += x[i] * x[i]  # a partial block counts as one lane
    for start in range(0, whole, BLOCK):
        longest = larger(longest, longer_lane(BLOCK, x, start))
    scale = max(np.int32(largest).view(np.float32) / f32(127), np.sqrt(longest) / f32(LANE_NORM), f32(1e-15))

    out, inverse = room.activations[row], f32(1) / scale
    for i in range(len(x)):
        out[i] = np.int32(x[i] * inverse + f32(128.5))
    for i in range(len(x), len(out)):
        out[i] = 128
    room.scales[row] = scale


@leaf
def rescale(room: Workspace, row: int, scales: Floats, bias: Floats, floor: np.float32, out: Floats) -> None:
    sums, row_scale = room.sums[row], room.scales[row]
    for i in range(len(out)):
        out[i] = larger(f32(sums[i]) * row_scale * scales[i] + bias[i], floor)


@leaf
def _finish_rows(room: Workspace, scales: Floats, bias: Floats, activation: int, residual: Floats, y: Floats) -> None:
    for row in range(len(y)):
        out = y[row]
        rescale(room, row, scales, bias, f32(0) if activation == RELU else LOWEST, out)
        if activation == TANH:
            for i in range(len(out)):
                out[i] = tanh(out[i])
        if len(residual):
            for i in range(len(out)):
                out[i] += residual[row, i]
