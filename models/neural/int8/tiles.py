"""The innermost loop of the int8 product, as LLVM instructions for x86: a few rows against a panel of columns.

Activations are bytes, offset by 128, because the instructions multiply unsigned by signed. Weights are packed in the
order in which they are read: `[panel, span, 1 + groups, column, 4]`, where a group is four inputs. A span's first
entry is where its sums start, which cancels the offset. A tile's sums stay in registers for a whole span.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from models.neural.int8.arena import ARENA
from models.neural.int8.format import BLOCK
from models.neural.int8.vectors import arrays_at, broadcast, call, emit_prefetch, written_in_llvm

MAX_ROWS = 6
_PREFETCH_BYTES = 2048  # how far ahead of the weights in use
_BYTE, _SHORT, _INT = ir.IntType(8), ir.IntType(16), ir.IntType(32)


class Instructions(NamedTuple):
    """All values are vectors of `lanes` 32-bit integers; each lane is one column."""

    lanes: int
    vectors: int  # in a panel; MAX_ROWS * vectors sums must fit in the registers
    narrow: bool  # whether a lane holds two 16-bit sums, which must be widened after each block
    multiply_add: Callable[[ir.IRBuilder, ir.Value, ir.Value, ir.Value], ir.Value]  # sums, activations, weights

    @property
    def columns(self) -> int:
        return self.lanes * self.vectors


def _vpdpbusd(builder: ir.IRBuilder, sums: ir.Value, activations: ir.Value, weights: ir.Value) -> ir.Value:
    return call(builder, "llvm.x86.avx512.vpdpbusd.512", sums.type, sums, activations, weights)


def _vpmaddubsw(builder: ir.IRBuilder, sums: ir.Value, activations: ir.Value, weights: ir.Value) -> ir.Value:
    """The sum may wrap around on the way, since `format` bounds only where it ends."""
    shorts, operands = (
        ir.VectorType(_SHORT, 16),
        [builder.bitcast(x, ir.VectorType(_BYTE, 32)) for x in (activations, weights)],
    )
    pairs = call(builder, "llvm.x86.avx2.pmadd.ub.sw", shorts, *operands)
    return builder.bitcast(builder.add(builder.bitcast(sums, shorts), pairs), sums.type)


def _widen(builder: ir.IRBuilder, sums: ir.Value) -> ir.Value:
    shorts = ir.VectorType(_SHORT, 16)
    return call(builder, "llvm.x86.avx2.pmadd.wd", sums.type, builder.bitcast(sums, shorts), shorts([1] * 16))


VNNI = Instructions(lanes=16, vectors=4, narrow=False, multiply_add=_vpdpbusd)
AVX2 = Instructions(lanes=8, vectors=2, narrow=True, multiply_add=_vpmaddubsw)


def pack(values: NDArray[np.int8], instructions: Instructions) -> NDArray[np.int32]:
    """[outputs, inputs], with whole blocks of inputs -> [panel, span, 1 + groups, column], four weights an entry."""
    columns, groups = instructions.columns, (BLOCK if instructions.narrow else values.shape[1]) // 4
    values = np.pad(values, ((0, -len(values) % columns), (0, 0)))
    panels, spans = len(values) // columns, values.shape[1] // (4 * groups)
    packed = ARENA.empty((panels, spans, 1 + groups, columns), np.int32)
    packed[:, :, 1:] = values.view(np.int32).reshape(panels, columns, spans, groups).transpose(0, 2, 3, 1)

    sums = packed[:, :, 1:].view(np.int8).sum(2, dtype=np.int16 if instructions.narrow else np.int32)
    if instructions.narrow:
        packed[:, :, 0] = ((sums[..., 0::2] + sums[..., 1::2]) * np.int16(-128)).view(np.int32)
    else:
        packed[:, :, 0] = -128 * sums.reshape(panels, spans, columns, 4).sum(3)
    return packed


def tile_for(instructions: Instructions) -> Any:
    """`tile(rows, activations, first_row, packed, panel, out)` for compiled code. `rows` must be a literal."""

    @written_in_llvm
    def tile(_: Any, rows: Any, activations: Any, first_row: Any, packed: Any, panel: Any, out: Any) -> Any:
        def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
            arrays = arrays_at(context, builder, signature, arguments, 1, 3, 5)
            _emit_tile(builder, instructions, rows.literal_value, arguments[2], arguments[4], *arrays)

        return types.void(rows, activations, types.intp, packed, types.intp, out), generate

    return tile


def _emit_tile(
    builder: ir.IRBuilder,
    instructions: Instructions,
    rows: int,
    first_row: ir.Value,
    panel: ir.Value,
    activations: Any,
    packed: Any,
    out: Any,
) -> None:
    index, vector = first_row.type, ir.VectorType(_INT, instructions.lanes)
    spans = builder.extract_value(packed.shape, 1)
    groups = index(BLOCK // 4) if instructions.narrow else builder.sub(builder.extract_value(packed.shape, 2), index(1))
    cells = [(row, part) for row in range(rows) for part in range(instructions.vectors)]

    def address(array: Any, element: ir.Type, *indices: ir.Value) -> ir.Value:
        pointer = builder.bitcast(array.data, _BYTE.as_pointer())
        for axis, at in enumerate(indices):
            pointer = builder.gep(pointer, [builder.mul(at, builder.extract_value(array.strides, axis))])
        return builder.bitcast(pointer, element.as_pointer())

    def load(pointer: ir.Value, offset: ir.Value) -> ir.Value:
        return builder.load(builder.gep(pointer, [offset]), align=4)

    inputs = [address(activations, _INT, builder.add(first_row, index(row))) for row in range(rows)]
    sums = {cell: cgutils.alloca_once(builder, vector) for cell in cells}  # of one span
    totals = {cell: cgutils.alloca_once_value(builder, vector(None)) for cell in cells}

    with cgutils.for_range(builder, spans) as span:
        weights = address(packed, vector, panel, span.index)
        for row, part in cells:
            builder.store(load(weights, index(part)), sums[row, part])
        with cgutils.for_range(builder, groups) as group:
            entry = builder.mul(builder.add(group.index, index(1)), index(instructions.vectors))
            columns = [load(weights, builder.add(entry, index(part))) for part in range(instructions.vectors)]
            for line in range(0, 4 * instructions.columns, 64):
                emit_prefetch(builder, builder.gep(weights, [entry]), _PREFETCH_BYTES + line)
            for row in range(rows):
                four = load(inputs[row], builder.add(builder.mul(span.index, groups), group.index))
                spread = broadcast(builder, four, instructions.lanes)
                for part, column in enumerate(columns):
                    total = sums[row, part]
                    builder.store(instructions.multiply_add(builder, builder.load(total), spread, column), total)
        for cell, total in totals.items():
            wide = _widen(builder, builder.load(sums[cell])) if instructions.narrow else builder.load(sums[cell])
            builder.store(builder.add(builder.load(total), wide), total)

    first_part = builder.mul(panel, index(instructions.vectors))
    for (row, part), total in totals.items():
        output = address(out, vector, builder.add(first_row, index(row)))
        builder.store(builder.load(total), builder.gep(output, [builder.add(first_part, index(part))]), align=4)
