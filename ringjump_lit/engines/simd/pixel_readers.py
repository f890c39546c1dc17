"""Reading runs of pixels of any dtype, at any spacing, as float64."""

# Each dtype has a small reader of its own, and the engines call it through its address. They
# therefore compile once for all dtypes.

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils

from ringjump_lit.engines.simd import jit
from ringjump_lit.engines.simd.memory import BYTE_POINTER, emit_element_address, emit_load, emit_store
from ringjump_lit.engines.simd.vector import INT32, INT64, REGISTER_LANES, call_llvm, emit_shuffle, emit_switch

# (source, bytes between pixels, count, target, elements between targets)
_READER_TYPE = ir.FunctionType(ir.VoidType(), [BYTE_POINTER, INT64, INT64, BYTE_POINTER, INT64])
_SHUFFLED_STRIDES = (1, 2, 3, 4)


def _emit_widen_float16(builder: Any, bits: Any) -> Any:
    """Widen float16 by moving its bits, since not every processor has an instruction for it."""
    count = bits.type.count
    wide, doubles = ir.VectorType(INT64, count), ir.VectorType(ir.DoubleType(), count)
    shifted = builder.shl(builder.sext(bits, wide), wide(42))
    magnitude = builder.and_(shifted, wide(-(2**63) + 2**57 - 1))
    finite = builder.fmul(builder.bitcast(magnitude, doubles), doubles(2.0**1008))
    non_finite = builder.bitcast(builder.or_(magnitude, wide(0x7FF << 52)), doubles)
    exponent = builder.and_(bits, bits.type(0x7C00))
    return builder.select(builder.icmp_unsigned("==", exponent, bits.type(0x7C00)), non_finite, finite)


def _emit_float64(builder: Any, bits: Any, dtype: np.dtype[Any]) -> Any:
    count = bits.type.count
    doubles = ir.VectorType(ir.DoubleType(), count)
    if not dtype.isnative:
        bits = call_llvm(builder, f"llvm.bswap.v{count}{bits.type.element}", bits.type, bits)
    if dtype.kind == "b":
        bits = builder.icmp_unsigned("!=", bits, bits.type(None))
    if dtype.kind != "f":
        return (builder.sitofp if dtype.kind == "i" else builder.uitofp)(bits, doubles)
    if dtype.itemsize == 2:
        return _emit_widen_float16(builder, bits)
    if dtype.itemsize == 4:
        return builder.fpext(builder.bitcast(bits, ir.VectorType(ir.FloatType(), count)), doubles)
    return builder.bitcast(bits, doubles)


def _define_reader(function: Any, dtype: np.dtype[Any], as_float32: bool) -> None:
    builder, pixel_type = ir.IRBuilder(function.append_basic_block()), ir.IntType(8 * dtype.itemsize)
    source, step, count, target, gap = function.args
    element_type, width = (ir.FloatType(), 2 * REGISTER_LANES) if as_float32 else (ir.DoubleType(), REGISTER_LANES)
    target = builder.bitcast(target, element_type.as_pointer())
    copied_count = cgutils.alloca_once_value(builder, INT64(0))

    def emit_pixel_load(first: Any, pixel_count: int) -> Any:
        start = builder.gep(source, [builder.mul(first, step)])
        return emit_load(builder, start, ir.VectorType(pixel_type, pixel_count))

    def emit_converted_store(index: Any, bits: Any) -> None:
        elements = builder.fptrunc(_emit_float64(builder, bits, dtype), ir.VectorType(element_type, bits.type.count))
        emit_store(builder, builder.gep(target, [index]), elements)

    def emit_shuffled_load(stride: int, first: Any) -> Any:
        run = emit_pixel_load(first, stride * width)
        return emit_shuffle(builder, run, run, range(0, stride * width, stride))

    def emit_gather(first: Any) -> Any:
        bits = ir.VectorType(pixel_type, width)(None)
        for lane in range(width):
            value = builder.extract_element(emit_pixel_load(builder.add(first, INT64(lane)), 1), INT32(0))
            bits = builder.insert_element(bits, value, INT32(lane))
        return bits

    def emit_vector_loop(fetch: Callable[[Any], Any], tail_count: int) -> None:
        """Leave `tail_count` pixels to the scalar loop, where a vector load would read beyond the last pixel."""
        last = builder.sub(count, INT64(width + tail_count))
        with builder.if_then(builder.icmp_signed(">=", last, INT64(0))):
            # The first and the last copy overlap the others, whose stores then cross no cache line.
            emit_converted_store(INT64(0), fetch(INT64(0)))
            misalignment = builder.lshr(builder.ptrtoint(target, INT64), INT64(2 if as_float32 else 3))
            aligned = builder.sub(INT64(width), builder.and_(misalignment, INT64(width - 1)))
            with cgutils.for_range_slice(builder, aligned, last, INT64(width)) as (first, _):
                emit_converted_store(first, fetch(first))
            emit_converted_store(last, fetch(last))
            builder.store(builder.sub(count, INT64(tail_count)), copied_count)

    with builder.if_then(builder.icmp_signed("==", gap, INT64(1))):
        branches = {
            stride * dtype.itemsize: partial(emit_vector_loop, partial(emit_shuffled_load, stride), int(stride > 1))
            for stride in _SHUFFLED_STRIDES
        }
        emit_switch(builder, step, {**branches, 0: partial(emit_vector_loop, emit_gather, 0)})
    with builder.if_then(builder.icmp_signed("<", gap, INT64(0))):
        with cgutils.for_range_slice(builder, INT64(0), count, INT64(1)) as (index, _):
            emit_converted_store(builder.neg(builder.mul(index, gap)), emit_pixel_load(index, 4))
        builder.store(count, copied_count)
    with cgutils.for_range_slice(builder, builder.load(copied_count), count, INT64(1)) as (index, _):
        emit_converted_store(builder.mul(index, gap), emit_pixel_load(index, 1))
    builder.ret_void()


@cache
def compile_pixel_reader(dtype: np.dtype[Any], as_float32: bool = False) -> int:
    """Return the address of the reader for a real dtype of up to 8 bytes, compiled or loaded from disk."""
    name = f"read_{'' if dtype.isnative else 'swapped_'}{dtype.name}_as_{32 if as_float32 else 64}"
    return jit.compile_ir_function(name, _READER_TYPE, partial(_define_reader, dtype=dtype, as_float32=as_float32))


def _infer_read_signature(*argument_types: Any) -> Any:
    _address, image, _position, _step, _count, elements, _index, _gap = argument_types
    int64 = types.int64
    return types.none(int64, image, types.UniTuple(int64, 4), int64, int64, elements, int64, int64)


@jit.define_intrinsic(_infer_read_signature)
def read_pixels(
    builder: Any, address: Any, image: Any, position: Any, step: Any, count: Any, elements: Any, index: Any, gap: Any
) -> None:
    """Copy `count` pixels, `step` bytes apart from `image[position]` on, to `elements[index::gap]`.

    If `gap` is negative, each pixel is copied with the three values after it, to every `-gap`-th element.
    """
    if config.BOUNDSCHECK:
        for coordinate, size in zip(position, cgutils.unpack_tuple(builder, image.emit_view(builder).shape)):
            cgutils.do_boundscheck(image.context, builder, coordinate, size)
    source = builder.bitcast(image.emit_pointer(builder, position), BYTE_POINTER)
    extent = builder.mul(builder.sub(count, INT64(1)), gap)
    is_quad = builder.icmp_signed("<", gap, INT64(0))
    extent = builder.select(is_quad, builder.sub(INT64(4), extent), builder.add(extent, INT64(1)))
    target = builder.bitcast(emit_element_address(builder, elements, index, extent), BYTE_POINTER)
    builder.call(builder.inttoptr(address, _READER_TYPE.as_pointer()), [source, step, count, target, gap])
