"""Loading and storing lanes. Every access checks its bounds under NUMBA_BOUNDSCHECK=1."""

from functools import partial
from itertools import pairwise
from typing import Any

from llvmlite import ir
from numba import config, int64, types
from numba.core import cgutils

from ringjump_lit.engines.simd import jit, vector
from ringjump_lit.engines.simd.jit import ArrayValue
from ringjump_lit.engines.simd.vector import FLOAT64_LANES, INT32, INT64, LANES, REGISTER_LANES, call_llvm, lanes_type

BYTE_POINTER = ir.IntType(8).as_pointer()
REGISTER_TYPE = ir.VectorType(ir.DoubleType(), REGISTER_LANES)


def emit_element_address(builder: Any, array: ArrayValue, index: Any, count: Any) -> Any:
    """Return a pointer to `array[index]`. Under NUMBA_BOUNDSCHECK, `count` elements from there must exist."""
    *row, column = index if isinstance(index, list) else [index]
    if config.BOUNDSCHECK:
        for last in (column, builder.add(column, builder.sub(count, INT64(1)))):
            for position, extent in zip([*row, last], cgutils.unpack_tuple(builder, array.emit_view(builder).shape)):
                cgutils.do_boundscheck(array.context, builder, position, extent)
    return builder.gep(array.emit_pointer(builder, [*row, INT64(0)]), [column])


def emit_load(builder: Any, pointer: Any, vector_type: Any) -> Any:
    """Load a vector from any address, aligned or not."""
    return builder.load(builder.bitcast(pointer, vector_type.as_pointer()), align=1)


def emit_store(builder: Any, pointer: Any, values: Any) -> None:
    """Store a vector at any address, aligned or not."""
    builder.store(values, builder.bitcast(pointer, values.type.as_pointer()), align=1)


def emit_array_load(builder: Any, array: ArrayValue, index: Any, count: int = LANES) -> Any:
    """Load `array[index : index + count]` as a vector of the array's dtype."""
    pointer = emit_element_address(builder, array, index, INT64(count))
    return emit_load(builder, pointer, ir.VectorType(array.context.get_value_type(array.array_type.dtype), count))


@jit.define_intrinsic(lambda array, _: array.dtype(array, int64))
def load_scalar(builder: Any, array: Any, index: Any) -> Any:
    """Return `array[index]`, without the test for a negative index."""
    return builder.load(emit_element_address(builder, array, index, INT64(1)))


@jit.define_intrinsic(lambda array, *_: types.none(array, _get_index_type(array), array.dtype))
def store_scalar(builder: Any, array: Any, index: Any, value: Any) -> None:
    """Set `array[index] = value` for a tuple `index`, without the test for negative indices."""
    builder.store(value, emit_element_address(builder, array, index, INT64(1)))


@jit.define_intrinsic(lambda array, _: lanes_type(array, int64))
def load_lanes(builder: Any, array: Any, index: Any) -> Any:
    """Return `array[index : index + LANES]`."""
    return emit_array_load(builder, array, index)


@jit.define_intrinsic(lambda values, array, index: lanes_type(lanes_type, array, int64))
def load_shifted(builder: Any, values: Any, array: Any, index: Any) -> Any:
    """Return `load_lanes(array, index)`, given the `values` one register earlier. Only one register is loaded."""
    loaded = emit_array_load(builder, array, builder.add(index, INT64(LANES - REGISTER_LANES)), REGISTER_LANES)
    widened = vector.emit_shuffle(builder, loaded, loaded, [lane % REGISTER_LANES for lane in range(LANES)])
    return vector.emit_shuffle(builder, values, widened, range(REGISTER_LANES, LANES + REGISTER_LANES))


@jit.define_intrinsic(lambda array, *_: types.UniTuple(lanes_type, 3)(array, int64, int64, int64))
def load_triple(builder: Any, array: Any, index: Any, second: Any, third: Any) -> Any:
    """Return `load_lanes` at `index`, `index + second` and `index + third`. One extra register may be read.

    A load across two cache lines is slow, so neighbouring grey or colour pixels are shifted in.
    """
    others = [cgutils.alloca_once(builder, FLOAT64_LANES) for _ in range(2)]
    shuffle = partial(vector.emit_shuffle, builder)

    def emit_fetch(offset: Any, count: int = LANES) -> Any:
        return emit_array_load(builder, array, builder.add(index, offset), count)

    def emit_shifted_loads(lag: int) -> None:
        pairs = list(pairwise(emit_fetch(INT64(i), REGISTER_LANES) for i in range(0, LANES + 1, REGISTER_LANES)))
        for slot, shift in zip(others, (lag, 2 * lag)):
            parts = [shuffle(low, high, range(shift, shift + REGISTER_LANES)) for low, high in pairs]
            while len(parts) > 1:
                concatenation = range(2 * parts[0].type.count)
                parts = [shuffle(low, high, concatenation) for low, high in zip(parts[::2], parts[1::2])]
            builder.store(parts[0], slot)

    def emit_separate_loads() -> None:
        for slot, offset in zip(others, (second, third)):
            builder.store(emit_fetch(offset), slot)

    first = emit_fetch(INT64(0))
    is_evenly_spaced = builder.icmp_signed("==", builder.add(second, second), third)
    branches = {lag: partial(emit_shifted_loads, lag) for lag in (1, 3) if 2 * lag < REGISTER_LANES}
    key = builder.select(is_evenly_spaced, second, INT64(0))
    vector.emit_switch(builder, key, {**branches, 0: emit_separate_loads})
    return [first, *map(builder.load, others)]


@jit.define_intrinsic(lambda source, stride, target, *_: types.none(source, int64, target, int64, int64, int64))
def deinterleave_phases(
    builder: Any, source: Any, stride: Any, target: Any, index: Any, gap: Any, phase_count: Any
) -> None:
    """Set `target[index + phase * gap + i] = source[i * stride + phase]` for one register's worth of `i`.

    Up to `REGISTER_LANES - 1` elements after each of those in `source` are read too.
    """
    with cgutils.for_range_slice(builder, INT64(0), phase_count, INT64(REGISTER_LANES)) as (first, _):
        positions = [builder.add(first, builder.mul(stride, INT64(i))) for i in range(REGISTER_LANES)]
        rows = [emit_array_load(builder, source, position, REGISTER_LANES) for position in positions]
        for i, column in enumerate(_emit_transpose(builder, rows)):
            phase = builder.add(first, INT64(i))
            with builder.if_then(builder.icmp_signed("<", phase, phase_count), likely=True):
                position = builder.add(index, builder.mul(phase, gap))
                emit_store(builder, emit_element_address(builder, target, position, INT64(REGISTER_LANES)), column)


def _emit_transpose(builder: Any, rows: list[Any]) -> list[Any]:
    """Transpose a square of registers by separating even from odd lanes repeatedly."""
    for _ in range(REGISTER_LANES.bit_length() - 1):
        rows = [
            vector.emit_shuffle(builder, rows[pair], rows[pair + 1], range(parity, 2 * REGISTER_LANES, 2))
            for parity in (0, 1)
            for pair in range(0, REGISTER_LANES, 2)
        ]
    return rows


def _emit_partial_access(builder: Any, array: ArrayValue, index: Any, count: Any) -> Any:
    """Return whether `count` covers all lanes, a pointer to `array[index]`, and a mask of the covered lanes."""
    is_full = builder.icmp_signed(">=", count, INT64(LANES))
    count = builder.select(is_full, INT64(LANES), count)
    return is_full, emit_element_address(builder, array, index, count), vector.emit_lane_mask(builder, count)


def _get_index_type(array: Any) -> Any:
    return int64 if array.ndim == 1 else types.UniTuple(int64, array.ndim)


@jit.define_intrinsic(lambda array, *_: lanes_type(array, _get_index_type(array), int64))
def load_partial(builder: Any, array: Any, index: Any, count: Any) -> Any:
    """Return up to `count` elements from `array[index]` along its row, and zeros in the other lanes."""
    _, start, mask = _emit_partial_access(builder, array, index, count)
    name = f"llvm.masked.load.v{LANES}f64.p0"
    return call_llvm(builder, name, FLOAT64_LANES, start, INT32(1), mask, FLOAT64_LANES(None))


@jit.define_intrinsic(lambda array, *_: types.none(array, _get_index_type(array), lanes_type, int64))
def store_lanes(builder: Any, array: Any, index: Any, values: Any, count: Any) -> None:
    """Store the first `count` lanes, or all if there are fewer, from `array[index]` along its row."""
    is_full, start, mask = _emit_partial_access(builder, array, index, count)
    with builder.if_else(is_full, likely=True) as (full_store, masked_store):
        with full_store:
            emit_store(builder, start, values)
        with masked_store:
            call_llvm(builder, f"llvm.masked.store.v{LANES}f64.p0", ir.VoidType(), values, start, INT32(1), mask)


@jit.define_intrinsic(lambda array, *_: types.none(array, int64, int64))
def fill_zeros(builder: Any, array: Any, start: Any, stop: Any) -> None:
    """Set `array[start:stop] = 0`. Up to `REGISTER_LANES - 1` elements after those may be zeroed too."""
    zeros = ir.VectorType(array.context.get_value_type(array.array_type.dtype), REGISTER_LANES)(None)
    with cgutils.for_range_slice(builder, start, stop, INT64(REGISTER_LANES)) as (index, _):
        emit_store(builder, emit_element_address(builder, array, index, INT64(REGISTER_LANES)), zeros)
        # An empty instruction, which stops LLVM from calling memset for one or two elements.
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)


def _define_prefetch(locality: int) -> Any:
    @jit.define_intrinsic(lambda array, *_: types.none(array, types.UniTuple(int64, array.ndim), int64, int64))
    def prefetch_bytes(builder: Any, array: Any, index: Any, byte_offset: Any, byte_count: Any) -> None:
        start = builder.gep(builder.bitcast(array.emit_pointer(builder, index), BYTE_POINTER), [byte_offset])
        with cgutils.for_range_slice(builder, INT64(0), byte_count, INT64(64)) as (offset, _):
            emit_prefetch(builder, builder.gep(start, [offset]), locality)

    return prefetch_bytes


def emit_prefetch(builder: Any, pointer: Any, locality: int = 2) -> None:
    """Prefetch a cache line into the L2 cache, or with a `locality` of 3 into the L1 cache."""
    hints = INT32(0), INT32(locality), INT32(1)
    call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, *hints)


# Each prefetches `byte_count` bytes, from `byte_offset` bytes after `array[index]`. An index out of bounds is harmless.
prefetch_l2, prefetch_l1 = _define_prefetch(2), _define_prefetch(3)
