"""The innermost loop of a convolution, written as LLVM vectors.

numba does not keep a tile of sums in registers by itself, and is then about ten times slower.
The vectors are portable: LLVM picks each processor's multiply-and-add of 16-bit pairs.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

PIXELS = 8  # of a tile
LANES = 16  # output channels at a time. Every layer is padded to a multiple
# With 8-bit weights and at most 1,024 inputs to a unit, this keeps every sum within 32 bits.
LARGEST = 16383


def _tile(
    _: Any, pairs: Any, starts: Any, window: Any, layer: Any, floor: Any, out: Any, ends: Any
) -> Any:
    """Fill all the channels of the PIXELS output pixels at `out[ends]`.

    `pairs` holds the input, two channels to an int32, and `starts` each window's corner in it.
    `window` is its number of rows, the pairs in one of them, and the step from row to row.
    `layer` is the (blocks, pairs, LANES, 2) filters, the gains and the biases.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def array(value: Any, kind: Any) -> Any:
            return context.make_array(kind)(context, builder, value)

        def pointers(base: int, offsets: int) -> list[Any]:
            data, table = (array(values[k], signature.args[k]).data for k in (base, offsets))
            places = [builder.load(cgutils.gep(builder, table, k)) for k in range(PIXELS)]
            return [builder.gep(data, [place]) for place in places]

        parts = list(map(array, cgutils.unpack_tuple(builder, values[3]), signature.args[3]))
        blocks = builder.sdiv(parts[1].nitems, parts[1].nitems.type(LANES))
        with cgutils.for_range(builder, blocks) as block:
            window = cgutils.unpack_tuple(builder, values[2])
            sums = _sums(builder, pointers(0, 1), window, parts[0].data, block.index)
            gain, bias = (
                builder.load(_at(builder, p.data, _FLOATS, block.index), align=4) for p in parts[1:]
            )
            least = _splat(builder, builder.sitofp(values[4], ir.FloatType()))
            for total, end in zip(sums, pointers(5, 6), strict=True):
                value = builder.fadd(builder.fmul(builder.sitofp(total, _FLOATS), gain), bias)
                for order, limit in ((">", least), ("<", _FLOATS([LARGEST] * LANES))):
                    value = builder.select(builder.fcmp_ordered(order, value, limit), value, limit)
                shorts = builder.trunc(builder.fptosi(value, _INTS), _SHORTS)
                builder.store(shorts, _at(builder, end, _SHORTS, block.index), align=2)

    return types.void(pairs, starts, window, layer, types.int64, out, ends), emit


convolve_tile: Any = intrinsic(_tile)

_INTS, _FLOATS = ir.VectorType(ir.IntType(32), LANES), ir.VectorType(ir.FloatType(), LANES)
_SHORTS, _PAIRS = (ir.VectorType(ir.IntType(16), lanes) for lanes in (LANES, 2 * LANES))
_PRODUCTS = ir.VectorType(ir.IntType(32), 2 * LANES)


def _sums(builder: Any, corners: list[Any], window: Any, filters: Any, block: Any) -> list[Any]:
    rows, run, line = window
    totals = [cgutils.alloca_once_value(builder, _INTS(None)) for _ in corners]
    with cgutils.for_range(builder, rows) as row, cgutils.for_range(builder, run) as pair:
        taps = builder.mul(builder.add(builder.mul(block, rows), row.index), run)
        weights = builder.load(
            _at(builder, filters, _PAIRS, builder.add(taps, pair.index)), align=2
        )
        offset = builder.add(builder.mul(row.index, line), pair.index)
        for corner, total in zip(corners, totals, strict=True):
            inputs = _splat(builder, builder.load(builder.gep(corner, [offset])))
            factors = (
                builder.sext(v, _PRODUCTS) for v in (builder.bitcast(inputs, _PAIRS), weights)
            )
            products = builder.mul(*factors)
            halves = (
                builder.shuffle_vector(products, products, _INTS(list(range(first, 2 * LANES, 2))))
                for first in (0, 1)
            )
            builder.store(builder.add(builder.load(total), builder.add(*halves)), total)
    return [builder.load(total) for total in totals]


def _at(builder: Any, pointer: Any, vector: Any, index: Any) -> Any:
    return builder.gep(builder.bitcast(pointer, vector.as_pointer()), [index])


def _splat(builder: Any, value: Any) -> Any:
    one = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(one, one, _INTS(None))
