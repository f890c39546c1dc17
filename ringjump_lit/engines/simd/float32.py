"""Lanes of float32, which hold twice as many elements in a register."""

from typing import Any

from llvmlite import ir
from numba import types

from ringjump_lit.engines.simd import jit
from ringjump_lit.engines.simd.memory import emit_array_load
from ringjump_lit.engines.simd.vector import FLOAT64_LANES, LANES, VectorType, call_llvm, emit_broadcast, lanes_type

_FLOAT32_LANES = ir.VectorType(ir.FloatType(), LANES)
_float32_lanes_type = VectorType("float32_lanes", _FLOAT32_LANES)


@jit.define_intrinsic(lambda: _float32_lanes_type())
def create_float32_zeros(builder: Any) -> Any:
    """Return zero in every lane."""
    return _FLOAT32_LANES(None)


@jit.define_intrinsic(
    lambda _, array, *rest: _float32_lanes_type(_float32_lanes_type, array, types.int64, types.float32)
)
def multiply_add_float32(builder: Any, total: Any, array: Any, index: Any, weight: Any) -> Any:
    """Return `total + array[index : index + LANES] * weight`, for a float32 array."""
    values, name = emit_array_load(builder, array, index), f"llvm.fmuladd.v{LANES}f32"
    return call_llvm(builder, name, _FLOAT32_LANES, values, emit_broadcast(builder, weight), total)


@jit.define_intrinsic(lambda _: lanes_type(_float32_lanes_type))
def widen_to_float64(builder: Any, values: Any) -> Any:
    """Return the same numbers as float64 lanes."""
    return builder.fpext(values, FLOAT64_LANES)
