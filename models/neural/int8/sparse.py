"""The int8 product for inputs that are nearly all zero, as after the ReLUs of the bundled encoder (92 to 98%).

It gives the same integers as the dense product, so which of the two a row gets may depend on its neighbours.
"""

import numpy as np
from numpy.typing import NDArray

from models.neural.int8.compiling import kernel, leaf
from models.neural.int8.product import Bytes, Sums

Columns = NDArray[np.int8]  # [inputs, outputs]
NO_COLUMNS = np.empty((0, 0), np.int8)
DENSEST = 0.1  # about where the dense product, which is several times faster for each input, catches up


@kernel
def multiply_if_sparse(activations: Bytes, rows: int, columns: Columns, sums: Sums) -> bool:
    if not len(columns):
        return False
    block, used = activations[:rows].reshape(-1), np.int32(0)
    for i in range(len(block)):
        used = np.int32(used + (block[i] != 128))
    if used > DENSEST * len(block):
        return False
    inputs, factors = np.zeros(len(columns) + 4, np.uint64), np.empty(len(columns) + 4, np.int8)
    for row in range(rows):
        count = _list_nonzero(activations[row, : len(columns)], inputs, factors)
        _add_columns(columns, inputs, factors, count, sums[row, : columns.shape[1]])
    return True


@leaf
def _list_nonzero(activations: Bytes, inputs: NDArray[np.uint64], factors: NDArray[np.int8]) -> int:
    count = 0
    for i in range(len(activations)):  # write always and advance sometimes: a branch here would be mispredicted
        inputs[np.uint64(count)] = i
        count += activations[i] != 128
    for at in range(count + 3):
        factors[at] = activations[inputs[at]] - 128 if at < count else 0
    return count


@leaf
def _add_columns(
    columns: Columns, inputs: NDArray[np.uint64], factors: NDArray[np.int8], count: int, sums: Sums
) -> None:
    for j in range(len(sums)):
        sums[j] = 0
    for at in range(0, count, 4):  # four at a time, to load and store the sums less often
        a, b, c, d = factors[at], factors[at + 1], factors[at + 2], factors[at + 3]
        p, q, r, s = inputs[at], inputs[at + 1], inputs[at + 2], inputs[at + 3]
        for j in range(len(sums)):
            sums[j] += a * columns[p, j] + b * columns[q, j] + c * columns[r, j] + d * columns[s, j]
