"""The int8 matrix product: our own tiles on x86, a library elsewhere. All give the same integers."""

import functools
import os
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba.core.registry import cpu_target
from numba.extending import overload
from numpy.typing import NDArray

from models.compiling import Function
from models.neural.int8.compiling import kernel
from models.neural.int8.format import BLOCK, Floats, Quantised
from models.neural.int8.tiles import AVX2, MAX_ROWS, VNNI, Instructions, pack, tile_for

Bytes = NDArray[np.uint8]
Sums = NDArray[np.int32]

ROWS_AT_ONCE = 8 * MAX_ROWS  # their bytes stay in the first-level cache, and their sums in the second


@functools.cache
def own_instructions() -> Instructions | None:
    """What numba compiles for here. An instruction that its target lacks would abort the process."""
    features = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
    return VNNI if "+avx512vnni" in features else AVX2 if "+avx2" in features else None


class Matrix(NamedTuple):
    """`x -> W x + b`, ready for `multiply`."""

    weights: Any  # packed for the tiles, or a `LibraryProduct`
    scales: Floats  # [outputs]
    bias: Floats  # [outputs]

    @classmethod
    def of(cls, matrix: Quantised, bias: Floats | None = None) -> "Matrix":
        values = np.pad(matrix.values, ((0, 0), (0, -matrix.values.shape[1] % BLOCK)))
        bias = np.zeros_like(matrix.scales) if bias is None else bias
        instructions = own_instructions()
        if instructions is None or os.environ.get("PASSEUR_INT8") == "library":
            from models.neural.int8.library import LibraryProduct

            return cls(LibraryProduct(values), matrix.scales, bias)
        return cls(pack(values, instructions), matrix.scales, bias)

    def runnable(self, function: Function) -> Function:
        """Compiled code cannot call the library, so there a kernel that multiplies runs as the Python it is."""
        return function if isinstance(self.weights, np.ndarray) else function.py_func  # type: ignore[attr-defined]


class Workspace(NamedTuple):
    """Room for one block of rows, on either side of the product."""

    activations: Bytes  # [rows, inputs], in whole blocks
    scales: Floats  # [rows]
    sums: Sums  # [rows, outputs], in whole panels


@kernel
def workspace(rows: int, inputs: int, outputs: int) -> Workspace:
    return Workspace(
        np.empty((rows, inputs + -inputs % BLOCK), np.uint8),
        np.empty(rows, np.float32),
        np.empty((rows, outputs + -outputs % 64 + 16), np.int32),  # the 16 keep rows off one cache set
    )


def multiply(activations: Bytes, rows: int, weights: Any, sums: Sums) -> None:
    """`sums[:rows] = (activations[:rows] - 128) @ W.T`, exactly."""
    weights.multiply(activations[:rows], sums[:rows])


def tiled(instructions: Instructions) -> Callable[[Bytes, int, Any, Sums], None]:
    tile = tile_for(instructions)

    def multiply_tiles(activations, rows, weights, sums):  # type: ignore[no-untyped-def]
        for panel in range(len(weights)):  # outermost, so that the weights are read from memory once
            for row in range(0, rows, MAX_ROWS):
                left = rows - row
                if left >= MAX_ROWS:
                    tile(MAX_ROWS, activations, row, weights, panel, sums)
                elif left == 5:
                    tile(5, activations, row, weights, panel, sums)
                elif left == 4:
                    tile(4, activations, row, weights, panel, sums)
                elif left == 3:
                    tile(3, activations, row, weights, panel, sums)
                elif left == 2:
                    tile(2, activations, row, weights, panel, sums)
                else:
                    tile(1, activations, row, weights, panel, sums)

    return multiply_tiles


@overload(multiply, jit_options={"forceinline": False})  # large, and exact in any copy
def _compiled_multiply(activations, rows, weights, sums):  # type: ignore[no-untyped-def]
    instructions = own_instructions()
    return instructions and tiled(instructions)
