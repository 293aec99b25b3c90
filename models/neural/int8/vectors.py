"""Operations on vectors of a literal length, for compiled code. As loops, their set-up would cost more than they do.

Arrays are contiguous and addressed as if flat. They hold float32, or bfloat16 under the name of uint16.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)


def written_in_llvm(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function for compiled code of one that, given its arguments' types, writes its LLVM instructions."""
    function: Callable[..., Any] = intrinsic(prefer_literal=True)(definition)
    return function


def broadcast(builder: ir.IRBuilder, scalar: ir.Value, length: int) -> ir.Value:
    vector = ir.VectorType(scalar.type, length)(None)
    return builder.shuffle_vector(
        builder.insert_element(vector, scalar, _INT(0)), vector, ir.VectorType(_INT, length)(None)
    )


def _pointer(builder: ir.IRBuilder, array: Any, start: ir.Value, length: int) -> ir.Value:
    return builder.bitcast(
        builder.gep(array.data, [start]), ir.VectorType(array.data.type.pointee, length).as_pointer()
    )


def _load(builder: ir.IRBuilder, array: Any, start: ir.Value, length: int) -> ir.Value:
    loaded, integers = builder.load(_pointer(builder, array, start, length), align=2), ir.VectorType(_INT, length)
    if loaded.type.element == _FLOAT:
        return loaded
    upper_halves = builder.shl(builder.zext(loaded, integers), integers([16] * length))
    return builder.bitcast(upper_halves, ir.VectorType(_FLOAT, length))


def call(builder: ir.IRBuilder, name: str, result: ir.Type, *arguments: ir.Value, **flags: Any) -> ir.Value:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments, **flags)


def emit_prefetch(builder: ir.IRBuilder, pointer: ir.Value, bytes_ahead: int) -> None:
    """Only a hint, so the address may lie past the end."""
    address = builder.gep(builder.bitcast(pointer, cgutils.voidptr_t), [_INT(bytes_ahead)])
    call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INT(0), _INT(3), _INT(1))  # to read, to keep, data


def arrays_at(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any, *places: int) -> list[Any]:
    return [context.make_array(signature.args[at])(context, builder, arguments[at]) for at in places]


@written_in_llvm
def short_dot(_: Any, length: Any, a: Any, a_start: Any, b: Any, b_start: Any) -> Any:
    """`a[a_start:][:length] @ b[b_start:][:length]`"""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        (left, right), size = arrays_at(context, builder, signature, arguments, 1, 3), length.literal_value
        products = builder.fmul(_load(builder, left, arguments[2], size), _load(builder, right, arguments[4], size))
        return call(builder, f"llvm.vector.reduce.fadd.v{size}f32", _FLOAT, _FLOAT(0), products, fastmath=("fast",))

    return types.float32(length, a, types.intp, b, types.intp), generate


@written_in_llvm
def short_mix(_: Any, length: Any, weights: Any, rows: Any, start: Any, stride: Any, out: Any, out_start: Any) -> Any:
    """`out[out_start:][:length] = sum(weights[i] * rows[start + i * stride:][:length])`"""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        (factors, table, result), size = (
            arrays_at(context, builder, signature, arguments, 1, 2, 5),
            length.literal_value,
        )
        total = cgutils.alloca_once_value(builder, ir.VectorType(_FLOAT, size)(None))
        with cgutils.for_range(builder, factors.nitems) as loop:
            factor = broadcast(builder, builder.load(builder.gep(factors.data, [loop.index])), size)
            row = _load(builder, table, builder.add(arguments[3], builder.mul(loop.index, arguments[4])), size)
            builder.store(builder.fadd(builder.load(total), builder.fmul(factor, row)), total)
        builder.store(builder.load(total), _pointer(builder, result, arguments[6], size), align=4)

    return types.void(length, weights, rows, types.intp, types.intp, out, types.intp), generate


@written_in_llvm
def longer_lane(_: Any, length: Any, x: Any, start: Any) -> Any:
    """Of `x[start:][:length]`, the larger of the sums of squares of its even pairs and of its odd pairs."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        [array], four = arrays_at(context, builder, signature, arguments, 1), ir.VectorType(_FLOAT, 4)
        block = _load(builder, array, arguments[2], length.literal_value)
        sums = builder.fmul(block, block)
        while sums.type != four:  # fold in half
            half = ir.VectorType(_INT, sums.type.count // 2)
            halves = (
                builder.shuffle_vector(sums, sums, half(list(range(at, at + half.count)))) for at in (0, half.count)
            )
            sums = builder.fadd(*halves)
        even, odd = (builder.fadd(*(builder.extract_element(sums, _INT(i)) for i in pair)) for pair in ((0, 1), (2, 3)))
        return builder.select(builder.fcmp_ordered(">", even, odd), even, odd)

    return types.float32(length, x, types.intp), generate


@written_in_llvm
def prefetch(_: Any, array: Any, start: Any) -> Any:
    """Ask for the 128 bytes from `array[start]` on, which will soon be read."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        [wanted] = arrays_at(context, builder, signature, arguments, 0)
        for line in (0, 64):
            emit_prefetch(builder, builder.gep(wanted.data, [arguments[1]]), line)

    return types.void(array, types.intp), generate
