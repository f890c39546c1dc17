"""Machine code that slides one small kernel down a band of a plane, reading the plane in place."""

# Like a pixel reader, it is compiled for its constants and called through its address.

from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from ringjump_lit.engines.layer.microkernels import advance_partial_sums
from ringjump_lit.engines.simd import jit
from ringjump_lit.engines.simd.memory import BYTE_POINTER, REGISTER_TYPE, emit_prefetch, emit_store
from ringjump_lit.engines.simd.vector import INT32, INT64, REGISTER_LANES, build_index_vector, call_llvm, emit_broadcast
from ringjump_lit.reference.geometry import ceil_div


class BandArgs(NamedTuple):
    """The arguments for one band. `input_top` and `input_left` locate its first window in the plane."""

    plane_address: int
    row_bytes: int
    input_height: int
    input_width: int
    input_top: int
    input_left: int
    output_height: int
    output_width: int
    weights_address: int
    bias_address: int
    output_address: int
    input_prefetch_address: int
    output_prefetch_address: int


_BAND_FUNCTION_TYPE = ir.FunctionType(ir.VoidType(), [INT64] * len(BandArgs._fields))


@dataclass
class _Register:
    """An IR value whose operators emit instructions."""

    builder: Any
    value: Any

    def __add__(self, other: _Register) -> _Register:
        return _Register(self.builder, self.builder.fadd(self.value, other.value))

    def __mul__(self, other: _Register) -> _Register:
        return _Register(self.builder, self.builder.fmul(self.value, other.value))


class _BandEmitter:
    def __init__(self, function: Any, kernel_size: int, stride: int, dtype: np.dtype) -> None:
        self.builder, self.band = ir.IRBuilder(function.append_basic_block()), BandArgs(*function.args)
        self.kernel_size, self.stride, self.itemsize = kernel_size, stride, dtype.itemsize
        self.pixel_type = ir.DoubleType() if dtype.itemsize == 8 else ir.FloatType()
        row_type = ir.ArrayType(self.pixel_type, stride * REGISTER_LANES + kernel_size)
        zero_row = cgutils.global_constant(self.builder, f"{function.name}.zero_row", row_type(None))
        self.zero_row_address = self.builder.ptrtoint(zero_row, INT64)

    def emit_offset(self, base: Any, count: Any, step: Any = 1) -> Any:
        count, step = (INT64(factor) if isinstance(factor, int) else factor for factor in (count, step))
        return self.builder.add(base, self.builder.mul(count, step))

    def load_float64(self, address: Any) -> Any:
        return self.builder.load(self.builder.inttoptr(address, ir.DoubleType().as_pointer()))

    def broadcast_scalar(self, value: Any) -> _Register:
        return _Register(self.builder, emit_broadcast(self.builder, value, REGISTER_LANES))

    def emit_mask(self, start: Any, count: int, width: Any) -> Any:
        """Return a mask of those of the `count` indices from `start` on that are inside a row of `width`."""
        builder = self.builder
        start, width = (emit_broadcast(builder, builder.trunc(value, INT32), count) for value in (start, width))
        return builder.icmp_unsigned("<", builder.add(start, build_index_vector(range(count))), width)

    def load_row(self, y: Any, x: Any, masks: list[Any]) -> list[_Register]:
        """Return the pixels of row `y` under each kernel column. The padding reads as zeros."""
        builder, band, count = self.builder, self.band, self.stride * REGISTER_LANES
        address = self.emit_offset(self.emit_offset(band.plane_address, y, band.row_bytes), x, self.itemsize)
        address = builder.select(builder.icmp_unsigned("<", y, band.input_height), address, self.zero_row_address)
        vector_type, columns = ir.VectorType(self.pixel_type, count), []
        name = f"llvm.masked.load.v{count}f{8 * self.itemsize}.p0"
        for index, mask in enumerate(masks):
            start = self.emit_offset(address, index * self.stride, self.itemsize)
            pointer = builder.inttoptr(start, vector_type.as_pointer())
            pixels = call_llvm(builder, name, vector_type, pointer, INT32(1), mask, vector_type(None))
            for phase in range(self.stride):
                selected = builder.shuffle_vector(pixels, pixels, build_index_vector(range(phase, count, self.stride)))
                columns.append(_Register(builder, builder.fpext(selected, REGISTER_TYPE)))
        return columns[: self.kernel_size]

    def store_sums(self, address: Any, sums: Any) -> None:
        builder, width = self.builder, self.band.output_width
        target = builder.inttoptr(address, REGISTER_TYPE.as_pointer())
        with builder.if_else(builder.icmp_signed(">=", width, INT64(REGISTER_LANES))) as (full_store, masked_store):
            with full_store:
                emit_store(builder, target, sums)
            with masked_store:
                name = f"llvm.masked.store.v{REGISTER_LANES}f64.p0"
                mask = self.emit_mask(INT64(0), REGISTER_LANES, width)
                call_llvm(builder, name, ir.VoidType(), sums, target, INT32(1), mask)

    def prefetch_bytes(self, cursor: Any, byte_count: int) -> None:
        address = self.builder.load(cursor)
        for offset in range(0, byte_count, 64):
            emit_prefetch(self.builder, self.builder.inttoptr(self.emit_offset(address, offset), BYTE_POINTER))
        self.builder.store(self.emit_offset(address, byte_count), cursor)

    def emit_body(self) -> None:
        builder, band, size, stride, offset = self.builder, self.band, self.kernel_size, self.stride, self.emit_offset
        weights = [self.broadcast_scalar(self.load_float64(offset(band.weights_address, i, 8))) for i in range(size**2)]
        kernel = [weights[start : start + size] for start in range(0, size**2, size)]
        # Adding -0.0 is optimized away. A bias that is never -0.0 then replaces the loop's initial 0.0.
        initial_sum = self.broadcast_scalar(ir.DoubleType()(-0.0))
        bias = self.broadcast_scalar(builder.fadd(self.load_float64(band.bias_address), ir.DoubleType()(0.0)))
        lag = ceil_div(size, stride) - 1
        slots = [cgutils.alloca_once_value(builder, initial_sum.value) for _ in range(lag)]
        input_cursor = cgutils.alloca_once_value(builder, band.input_prefetch_address)
        output_cursor = cgutils.alloca_once_value(builder, band.output_prefetch_address)
        last_column = call_llvm(builder, "llvm.smax.i64", INT64, offset(band.output_width, -REGISTER_LANES), INT64(0))
        with cgutils.for_range_slice(builder, INT64(0), band.output_width, INT64(REGISTER_LANES)) as (column, _):
            column = call_llvm(builder, "llvm.smin.i64", INT64, column, last_column)  # It may overlap the one before.
            x = offset(band.input_left, column, stride)
            starts = (offset(x, j) for j in range(0, size, stride))
            masks = [self.emit_mask(start, stride * REGISTER_LANES, band.input_width) for start in starts]
            with cgutils.for_range(builder, offset(band.output_height, lag)) as step:
                top = offset(band.input_top, step.index, stride)
                rows = [self.load_row(offset(top, i), x, masks) for i in range(stride)]
                partial_sums = [_Register(builder, builder.load(slot)) for slot in slots]
                *partial_sums, complete = advance_partial_sums([initial_sum, *partial_sums], rows, kernel)
                for slot, total in zip(slots, partial_sums):
                    builder.store(total.value, slot)
                row = offset(step.index, -lag)
                with builder.if_then(builder.icmp_signed(">=", row, INT64(0)), likely=True):
                    address = offset(band.output_address, offset(column, row, band.output_width), 8)
                    self.store_sums(address, (complete + bias).value)
                    self.prefetch_bytes(input_cursor, stride * stride * REGISTER_LANES * self.itemsize)
                    self.prefetch_bytes(output_cursor, REGISTER_LANES * 8)
        builder.ret_void()


@cache
def compile_band_function(kernel_size: int, stride: int, dtype: np.dtype) -> int:
    """Return the address of the code for a square kernel, on float32 or float64 pixels."""
    name = f"depthwise_k{kernel_size}_s{stride}_{dtype.name}"
    create_emitter = partial(_BandEmitter, kernel_size=kernel_size, stride=stride, dtype=dtype)
    return jit.compile_ir_function(name, _BAND_FUNCTION_TYPE, lambda function: create_emitter(function).emit_body())


@jit.define_intrinsic(lambda _, band_args: types.none(types.int64, band_args))
def run_band_function(builder: Any, address: Any, band_args: Any) -> None:
    """Call the function at `address`, from `compile_band_function`, on `BandArgs`."""
    builder.call(builder.inttoptr(address, _BAND_FUNCTION_TYPE.as_pointer()), band_args)


@jit.define_intrinsic(lambda array: types.int64(array))
def get_address(builder: Any, array: Any) -> Any:
    """Return the address of the first element of `array`."""
    return builder.ptrtoint(array.emit_view(builder).data, INT64)
