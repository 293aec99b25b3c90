"""Attention, fused: each row reads its own sentence up to its own length, so padding costs and changes nothing."""

import numpy as np
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from models.neural.batch import Layout
from models.neural.int8.arithmetic import exp, f32, larger, tanh
from models.neural.int8.arrays import as_array, as_tensor
from models.neural.int8.compiling import kernel, leaf
from models.neural.int8.format import Floats
from models.neural.int8.vectors import prefetch, short_dot, short_mix
from models.neural.layers import AdditiveAttention, DotAttention, Memory
from models.neural.weights import Weights

PART = 64  # heads are padded with zeros to a multiple of this width, which then fits in registers


class FusedDotAttention(DotAttention):
    def __init__(self, plain: DotAttention, weights: Weights) -> None:
        super().__init__(plain.heads)

    def remember(self, keys: Tensor, values: Tensor, source: Layout) -> Memory:
        """In bfloat16, because reading them at every step costs more than the arithmetic."""
        return Memory.of(self._widen(keys.bfloat16()), self._widen(values.bfloat16()), source)

    def forward(self, queries: Tensor, rows: Layout, memory: Memory) -> Tensor:
        width, padded = queries.shape[1] // self.heads, as_array(self._widen(queries))
        keys, values, is_real = map(as_array, memory)
        context = _attend_by_dot(padded, as_array(rows.owner), keys, values, is_real, self.heads, width)
        return self._narrow(as_tensor(context), width)

    def weights(self, queries: Tensor, rows: Layout, memory: Memory) -> Tensor:
        keys = self._narrow(memory.keys, queries.shape[1] // self.heads).double()  # so that padding changes no digit
        return super().weights(queries.double(), rows, memory._replace(keys=keys)).float()

    def _widen(self, x: Tensor) -> Tensor:
        missing = -(x.shape[-1] // self.heads) % PART
        return F.pad(x.unflatten(-1, (self.heads, -1)), (0, missing)).flatten(-2) if missing else x

    def _narrow(self, x: Tensor, width: int) -> Tensor:
        return x.unflatten(-1, (self.heads, -1))[..., :width].flatten(-2) if width % PART else x


class FusedAdditiveAttention(AdditiveAttention):
    def __init__(self, plain: AdditiveAttention, weights: Weights) -> None:
        super().__init__(len(plain.v))

    def forward(self, queries: Tensor, rows: Layout, memory: Memory) -> Tensor:
        arrays = map(as_array, (queries, rows.owner, *memory, self.v.detach()))
        return as_tensor(_attend_by_sum(*arrays))


@kernel
def _attend_by_dot(
    queries: Floats,
    owner: NDArray[np.int64],
    keys: NDArray[np.uint16],
    values: NDArray[np.uint16],
    is_real: NDArray[np.bool_],
    heads: int,
    width: int,
) -> Floats:
    context = np.empty(queries.shape, np.float32)  # [N, D]
    weights = np.empty((heads, keys.shape[1]), np.float32)  # [A, S]
    for row, sentence in enumerate(owner):
        length = _count(is_real[sentence])
        _attend_once(queries[row], keys[sentence], values[sentence], length, width, weights, context[row])
    return context


@leaf
def _attend_once(
    query: Floats,
    keys: NDArray[np.uint16],
    values: NDArray[np.uint16],
    length: int,
    width: int,
    weights: Floats,
    context: Floats,
) -> None:
    size, scale = len(query), f32(1 / np.sqrt(width))
    parts = size // len(weights) // PART  # of one head
    for position in range(length):
        for head in range(len(weights)):
            energy = f32(0)
            for part in range(head * parts, (head + 1) * parts):
                at = position * size + part * PART
                prefetch(values, at)
                energy += short_dot(PART, query, part * PART, keys, at)
            weights[head, position] = scale * energy
    for head in range(len(weights)):
        _softmax(weights[head, :length])
        for part in range(head * parts, (head + 1) * parts):
            short_mix(PART, weights[head, :length], values, part * PART, size, context, part * PART)


@kernel
def _attend_by_sum(
    queries: Floats, owner: NDArray[np.int64], keys: Floats, values: Floats, is_real: NDArray[np.bool_], v: Floats
) -> Floats:
    context = np.zeros((len(queries), values.shape[2]), np.float32)  # [N, D']
    weights = np.empty(keys.shape[1], np.float32)  # [S]
    for row in range(len(queries)):
        sentence = owner[row]
        length = _count(is_real[sentence])
        for position in range(length):
            energy = f32(0)
            for i in range(len(v)):
                energy += v[i] * tanh(queries[row, i] + keys[sentence, position, i])
            weights[position] = energy
        _softmax(weights[:length])
        for position in range(length):
            for i in range(context.shape[1]):
                context[row, i] += weights[position] * values[sentence, position, i]
    return context


@leaf
def _count(flags: NDArray[np.bool_]) -> int:
    count = 0
    for i in range(len(flags)):
        count += flags[i]
    return count


@leaf
def _softmax(x: Floats) -> None:
    peak, total = x[0], f32(0)
    for i in range(len(x)):
        peak = larger(peak, x[i])
    for i in range(len(x)):
        x[i] = exp(x[i] - peak)
        total += x[i]
    for i in range(len(x)):
        x[i] /= total
