"""A Numba type for a run of float64 values that stays in vector registers."""

# Numba vectorises simple loops, but cannot keep a block of running sums in registers. This module
# adds a type, `Lanes`, whose operators each become a few vector instructions. They round as
# scalar arithmetic does: nothing here is reordered, or fused unless `multiply_add` asks for it.

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from ringjump_lit.engines import tuning
from ringjump_lit.engines.simd import jit
from ringjump_lit.reference.rounding import divide_by_scale

Lanes = Any

LANES, REGISTER_LANES = tuning.get_lane_counts()
MAX_SCAN_LAG = 4
HAS_FMA = tuning.has_cpu_feature("fma", "neon")  # Whether `multiply_add` rounds only once.

FLOAT64_LANES = ir.VectorType(ir.DoubleType(), LANES)
INT32, INT64 = ir.IntType(32), ir.IntType(64)


class VectorType(types.Type):
    def __init__(self, name: str, machine_type: Any) -> None:
        super().__init__(name)
        self.machine_type = machine_type


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, data_model_manager: Any, vector_type: VectorType) -> None:
        super().__init__(data_model_manager, vector_type, vector_type.machine_type)


lanes_type = VectorType("lanes", FLOAT64_LANES)
_mask_type = VectorType("lane_mask", ir.VectorType(ir.IntType(1), LANES))


def build_index_vector(values: Any) -> Any:
    """Return a constant vector of 32-bit integers."""
    return ir.Constant(ir.VectorType(INT32, len(values)), list(values))


def emit_shuffle(builder: Any, low: Any, high: Any, indices: Any) -> Any:
    """Return the lanes at `indices` of the concatenation of `low` and `high`."""
    return builder.shuffle_vector(low, high, build_index_vector(indices))


def emit_broadcast(builder: Any, value: Any, lanes: int = LANES) -> Any:
    """Return `value` in every lane, unless it is a vector already."""
    if isinstance(value.type, ir.VectorType):
        return value
    undefined = ir.Constant(ir.VectorType(value.type, lanes), ir.Undefined)
    return emit_shuffle(builder, builder.insert_element(undefined, value, INT32(0)), undefined, [0] * lanes)


def emit_lane_mask(builder: Any, count: Any) -> Any:
    """Return a mask of the first `count` lanes."""
    limit = emit_broadcast(builder, builder.trunc(count, INT32))
    return builder.icmp_signed("<", build_index_vector(range(LANES)), limit)


def call_llvm(builder: Any, name: str, result_type: Any, *values: Any) -> Any:
    """Emit a call of the LLVM intrinsic `name`."""
    signature = ir.FunctionType(result_type, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _define_operation(function: Any, result: Any, operands: list[Any], emit: Callable[..., Any]) -> None:
    """Let compiled code apply `function` to lanes. A float operand is broadcast to all lanes."""
    signatures = [operands]
    if len(operands) > 1 and operands[-1] is lanes_type:
        signatures.append([*operands[:-1], types.float64])

    def infer_result_type(*argument_types: Any) -> Any:
        return result if list(argument_types) in signatures else None

    def emit_call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *(emit_broadcast(builder, value) for value in values))

    # Numba reads a typer's signature, which must have the right number of plain parameters.
    infer = infer_result_type
    typers = [lambda a: infer(a), lambda a, b: infer(a, b), lambda a, b, c: infer(a, b, c)]
    type_callable(function)(lambda context: typers[len(operands) - 1])
    for signature_types in signatures:
        lower_builtin(function, *signature_types)(emit_call)


def _build_intrinsic_emitter(name: str) -> Callable[..., Any]:
    return lambda builder, *values: call_llvm(builder, f"llvm.{name}.v{LANES}f64", FLOAT64_LANES, *values)


def _build_extremum_emitter(comparison: str) -> Callable[..., Any]:
    """The result is the first operand unless the second is more extreme. A NaN in the second is ignored."""
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, b, a), b, a)


def _build_reduction_emitter(name: str) -> Callable[..., Any]:
    name = f"llvm.vector.reduce.{name}.v{LANES}f64"
    return lambda builder, values: call_llvm(builder, name, ir.DoubleType(), values)


def multiply_add(total: Lanes, a: Lanes, b: Lanes) -> Lanes:
    """Return `total + a * b`, which compiled code may round once instead of twice."""
    return total + a * b


def pack_bitmask(mask: Any) -> int:
    """Return `mask` as an integer, with lane 0 as its lowest bit."""
    return sum(1 << lane for lane, flag in enumerate(mask) if flag)


def _emit_bitmask(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(mask, ir.IntType(LANES)), INT64)


def _emit_any(builder: Any, mask: Any) -> Any:
    return builder.icmp_unsigned("!=", _emit_bitmask(builder, mask), INT64(0))


def _emit_divide_by_scale(builder: Any, integer: Any, scale: Any) -> Any:
    """Multiply by a reciprocal that is held in two floats, which is faster than dividing.

    The result is off by about 2**-105 before its one rounding. The scale has at most 24 significant
    bits, so the true quotient is at least 2**-78 from any point where that rounding changes.
    """
    if not HAS_FMA:
        return builder.fdiv(integer, scale)
    one, divisor = ir.DoubleType()(1.0), builder.extract_element(scale, INT32(0))
    high = builder.fdiv(one, divisor)
    residual = call_llvm(builder, "llvm.fma.f64", one.type, builder.fneg(high), divisor, one)
    low = builder.fmul(integer, emit_broadcast(builder, builder.fmul(residual, high)))
    return _emit_fused(builder, integer, emit_broadcast(builder, high), low)


_UNARY, _BINARY = [lanes_type], [lanes_type, lanes_type]
_define_operation(operator.add, lanes_type, _BINARY, ir.IRBuilder.fadd)
_define_operation(operator.iadd, lanes_type, _BINARY, ir.IRBuilder.fadd)
_define_operation(operator.sub, lanes_type, _BINARY, ir.IRBuilder.fsub)
_define_operation(operator.mul, lanes_type, _BINARY, ir.IRBuilder.fmul)
_define_operation(divide_by_scale, lanes_type, _BINARY, _emit_divide_by_scale)
_define_operation(operator.eq, _mask_type, _BINARY, lambda builder, a, b: builder.fcmp_ordered("==", a, b))
_define_operation(operator.ne, _mask_type, _BINARY, lambda builder, a, b: builder.fcmp_unordered("!=", a, b))
_define_operation(operator.lt, _mask_type, _BINARY, lambda builder, a, b: builder.fcmp_ordered("<", a, b))
_define_operation(operator.gt, _mask_type, _BINARY, lambda builder, a, b: builder.fcmp_ordered(">", a, b))
_define_operation(operator.and_, _mask_type, [_mask_type, _mask_type], ir.IRBuilder.and_)
_define_operation(np.abs, lanes_type, _UNARY, _build_intrinsic_emitter("fabs"))
_define_operation(np.rint, lanes_type, _UNARY, _build_intrinsic_emitter("rint"))
_define_operation(np.minimum, lanes_type, _BINARY, _build_extremum_emitter("<"))
_define_operation(np.maximum, lanes_type, _BINARY, _build_extremum_emitter(">"))
_define_operation(np.min, types.float64, _UNARY, _build_reduction_emitter("fmin"))
_define_operation(np.max, types.float64, _UNARY, _build_reduction_emitter("fmax"))
_emit_fused = _build_intrinsic_emitter("fma" if HAS_FMA else "fmuladd")
_define_operation(multiply_add, lanes_type, [lanes_type] * 3, lambda b, total, x, y: _emit_fused(b, x, y, total))
_define_operation(pack_bitmask, types.int64, [_mask_type], _emit_bitmask)
_define_operation(np.any, types.boolean, [_mask_type], _emit_any)
_define_operation(np.where, lanes_type, [_mask_type, *_BINARY], ir.IRBuilder.select)


def emit_switch(builder: Any, key: Any, cases: dict[int, Callable[[], None]]) -> None:
    """Emit a branch to the code that `cases[key]` emits. The last case also serves every unlisted key."""
    blocks = {value: builder.append_basic_block() for value in cases}
    end_block = builder.append_basic_block()
    branch = builder.switch(key, list(blocks.values())[-1])
    for value, block in blocks.items():
        branch.add_case(INT64(value), block)
        builder.position_at_end(block)
        cases[value]()
        builder.branch(end_block)
    builder.position_at_end(end_block)


@jit.define_intrinsic(lambda _: lanes_type(types.float64))
def splat_lanes(builder: Any, value: Any) -> Any:
    """Return `value` in every lane."""
    return emit_broadcast(builder, value)


@jit.define_intrinsic(lambda *_: lanes_type(lanes_type, types.int64))
def keep_first_lanes(builder: Any, values: Any, count: Any) -> Any:
    """Return `values` with zeros after `count` lanes. With a constant `count`, those lanes are not computed."""
    return builder.select(emit_lane_mask(builder, count), values, FLOAT64_LANES(None))


@jit.define_intrinsic(lambda *_: lanes_type(lanes_type, lanes_type, types.int64))
def compute_prefix_sums(builder: Any, values: Any, previous: Any, lag: Any) -> Any:
    """Return each lane plus every `lag`-th lane before it, continuing the prefix sums in `previous`."""
    totals = cgutils.alloca_once(builder, FLOAT64_LANES)

    def emit_scan(distance: int) -> None:
        sums, shift = values, distance
        while shift < LANES:
            shifted = emit_shuffle(builder, FLOAT64_LANES(None), sums, range(LANES - shift, 2 * LANES - shift))
            sums = builder.fadd(sums, shifted)
            shift *= 2
        last = [LANES - distance + lane % distance for lane in range(LANES)]
        builder.store(builder.fadd(sums, emit_shuffle(builder, previous, previous, last)), totals)

    emit_switch(builder, lag, {distance: partial(emit_scan, distance) for distance in range(1, MAX_SCAN_LAG + 1)})
    return builder.load(totals)
