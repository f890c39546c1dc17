"""Numba's types for the arrays that compiled code takes."""

# A tiny call spends most of its time making views, so compiled code takes arrays as they come and
# reshapes them while unboxing.

from functools import cache
from typing import Any

import numpy as np
import numpy.ma  # `typeof` would import it lazily, outside the locks that a fork waits for.
from llvmlite import ir
from numba import typeof, types
from numba.core import cgutils
from numba.extending import NativeValue, models, register_model, unbox

from ringjump_lit.engines.simd import jit


class _ReshapedArray(types.Array):
    """An array type that unboxes a 2-D array as one plane of one channel, or any array as flat if `ndim` is 1."""


register_model(_ReshapedArray)(models.ArrayModel)

# Compiled code knows an image's addresses but not its dtype.
IMAGE = _ReshapedArray(types.uint8, 4, "A", readonly=True, name="image")
RESULT = _ReshapedArray(types.float64, 3, "A", name="result")
WEIGHTS = _ReshapedArray(types.float64, 1, "C", readonly=True, name="weights")
INTEGERS = types.Array(types.int64, 1, "C")
TABLE = types.Array(types.int64, 2, "C")


@unbox(_ReshapedArray)
def _unbox_reshaped(array_type: Any, array: Any, c: Any) -> Any:
    builder, int64 = c.builder, ir.IntType(64)
    raw = c.context.make_array(IMAGE)(c.context, builder)
    c.pyapi.numba_array_adaptor(array, builder.bitcast(raw._getpointer(), c.pyapi.voidptr))
    # The adaptor writes the shape and then the strides, for as many axes as there are.
    fields = [*cgutils.unpack_tuple(builder, raw.shape), *cgutils.unpack_tuple(builder, raw.strides)]
    shape, strides = [raw.nitems], [raw.itemsize]
    if array_type.ndim > 1:
        # In NumPy's public C struct, the number of axes follows the pointer to the data.
        rank_pointer = cgutils.pointer_add(builder, array, object.__basicsize__ + 8, ir.IntType(32).as_pointer())
        is_2d = builder.icmp_signed("==", builder.load(rank_pointer), ir.IntType(32)(2))
        shape, strides = (
            [builder.select(is_2d, *pair) for pair in zip([default, *from_2d, default], unchanged)]
            for default, from_2d, unchanged in [
                (int64(1), fields[:2], fields[: array_type.ndim]),
                (int64(0), fields[2:4], fields[array_type.ndim : 2 * array_type.ndim]),
            ]
        )
    view = c.context.make_array(array_type)(c.context, builder)
    data = builder.bitcast(raw.data, view.data.type)
    c.context.populate_array(view, data=data, shape=shape, strides=strides, itemsize=raw.itemsize, meminfo=None)
    return NativeValue(view._getvalue())


@jit.define_intrinsic(lambda array: get_flat_type("float64")(array))
def flatten_array(builder: Any, array: Any) -> Any:
    """Return a 1-D view of a result that is known to be C-contiguous."""
    base, context = array.emit_view(builder), array.context
    view, size = context.make_array(get_flat_type("float64"))(context, builder), base.itemsize
    context.populate_array(view, data=base.data, shape=[base.nitems], strides=[size], itemsize=size, meminfo=None)
    return view._getvalue()


def get_flat_type(dtype: str) -> Any:
    """Return Numba's type for a 1-D array of `dtype`."""
    return typeof(np.zeros(1, dtype))


@cache
def get_args_type(tuple_class: Any, record_class: Any, *array_types: Any) -> Any:
    """Return Numba's type for a `tuple_class` of one `record_class` record, followed by `array_types`."""
    return types.BaseTuple.from_types((get_record_type(record_class).dtype, *array_types), tuple_class)


def _build_record_dtype(tuple_class: Any) -> np.dtype[Any]:
    return np.dtype([(name, f"{t.__name__}64") for name, t in tuple_class.__annotations__.items()])


def pack_record(values: Any) -> Any:
    """Return a named tuple of ints and floats as an array of one record, which is faster to pass."""
    return np.array([tuple(values)], _build_record_dtype(type(values)))


def get_record_type(tuple_class: Any) -> Any:
    """Return Numba's type for what `pack_record` makes of a `tuple_class`."""
    return typeof(np.zeros(1, _build_record_dtype(tuple_class)))
