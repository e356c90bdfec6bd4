"""Vectors of 64 bytes as values in a kernel, so that running sums stay in registers.

numba vectorises one long loop well, but not the short rows of a window. These are LLVM's portable
vectors: a processor with narrower registers uses several for each. Nothing here checks bounds.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

BYTES = 64
_INT32 = ir.IntType(32)
_operation: Callable[[Callable[..., Any]], Any] = intrinsic


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.lanes = dtype, 8 * BYTES // dtype.bitwidth
        super().__init__(f"Vector({dtype})")


class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lanes = ir.VectorType(manager.lookup(vector.dtype).get_value_type(), vector.lanes)
        super().__init__(manager, vector, lanes)


register_model(Vector)(_VectorModel)


@_operation
def zeros(_: Any, array: Any) -> Any:
    """A vector of zeros, of the array's type."""

    def emit(context: Any, _: Any, signature: Any, __: Any) -> Any:
        return context.get_value_type(signature.return_type)(None)

    return Vector(array.dtype)(array), emit


@_operation
def load(_: Any, array: Any, start: Any) -> Any:
    """The values of a contiguous array from the flat index `start` on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        kind = context.get_value_type(signature.return_type)
        return builder.load(_pointer(builder, data, values[1], kind), align=1)

    return Vector(array.dtype)(array, types.int64), emit


@_operation
def store(_: Any, array: Any, start: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        builder.store(values[2], _pointer(builder, data, values[1], values[2].type), align=1)

    return types.void(array, types.int64, Vector(array.dtype)), emit


@_operation
def first(_: Any, vector: Any, count: Any) -> Any:
    """The vector with zeros after its first `count` lanes."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        numbers = ir.VectorType(_INT32, vector.lanes)
        limit = _repeated(builder, values[1], vector.lanes)
        kept = builder.icmp_signed("<", numbers(list(range(vector.lanes))), limit)
        return builder.select(kept, values[0], values[0].type(None))

    return vector(vector, types.int32), emit


@_operation
def add(_: Any, one: Any, other: Any) -> Any:
    """one + other, of floats."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.fadd(*values)

    return one(one, one), emit


@_operation
def add_product(_: Any, sums: Any, one: Any, other: Any) -> Any:
    """sums + one × other, of floats."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        product = builder.fmul(values[1], values[2], flags=["contract"])
        return builder.fadd(values[0], product, flags=["contract"])

    return sums(sums, sums, sums), emit


@_operation
def fold(_: Any, one: Any, other: Any) -> Any:
    """The sums of neighbouring pairs of floats: those of `one`, then those of `other`."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        numbers = ir.VectorType(_INT32, one.lanes)
        even, odd = (numbers(list(range(start, 2 * one.lanes, 2))) for start in (0, 1))
        return builder.fadd(*(builder.shuffle_vector(*values, lanes) for lanes in (even, odd)))

    return one(one, one), emit


@_operation
def tally(_: Any, counts: Any, label: Any) -> Any:
    """A uint8 vector with one more in the lane numbered `label`, which is under 64."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        # An aligned table of ones is quicker than comparing the label with each lane's number.
        if (table := builder.module.globals.get("one_hot")) is None:
            ones = bytearray(lane == row for row in range(BYTES) for lane in range(BYTES))
            table = cgutils.global_constant(builder, "one_hot", cgutils.make_bytearray(ones))
            table.align = BYTES
        rows = builder.bitcast(table, values[0].type.as_pointer())
        row = builder.gep(rows, [builder.zext(values[1], ir.IntType(64))])
        return builder.add(values[0], builder.load(row))

    return counts(counts, types.uint8), emit


@_operation
def add_to(_: Any, counts: Any, start: Any, vector: Any, factor: Any) -> Any:
    """counts[start : start + 64] += factor × vector, for int32 counts and a uint8 vector."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        data = context.make_array(counts)(context, builder, values[0]).data
        kind = ir.VectorType(_INT32, vector.lanes)
        place = _pointer(builder, data, values[1], kind)
        factors = _repeated(builder, values[3], vector.lanes)
        change = builder.mul(builder.zext(values[2], kind), factors)
        builder.store(builder.add(builder.load(place, align=1), change), place, align=1)

    return types.void(counts, types.int64, vector, types.int32), emit


def _pointer(builder: Any, data: Any, index: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(data, [index]), kind.as_pointer())


def _repeated(builder: Any, number: Any, lanes: int) -> Any:
    one = builder.insert_element(ir.VectorType(number.type, lanes)(None), number, _INT32(0))
    return builder.shuffle_vector(one, one, ir.VectorType(_INT32, lanes)(None))
