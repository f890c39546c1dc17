"""`conv_layer` and `conv_transpose_layer`: their validation, and their problem for the engines."""

from functools import partial
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ringjump_lit.api.call import Call, Operation, Runner
from ringjump_lit.api.dispatch import dispatch_call
from ringjump_lit.core import validation
from ringjump_lit.core.conversion import as_engine_input, get_engine_dtype
from ringjump_lit.core.errors import ArgumentValueError
from ringjump_lit.core.problem import LayerProblem, SpatialAxis
from ringjump_lit.core.validation import IntLike, Padding, Shape, Stride
from ringjump_lit.engines import LAYER_ENGINES
from ringjump_lit.engines.selection import select_engine
from ringjump_lit.reference.types import Float64Array, NumericArray


def _validate_channels(x_shape: Shape, weight_shape: Shape, groups: Any, transposed: bool) -> tuple[int, int]:
    """Return the number of groups and the number of output channels."""
    layout = "(in, out / groups, kh, kw)" if transposed else "(out, in / groups, kh, kw)"
    for name, shape, ranks, expected in [
        ("x", x_shape, (3, 4), "(batch, channels, height, width), or one image without the batch"),
        ("weight", weight_shape, (4,), layout),
    ]:
        if len(shape) not in ranks:
            raise ArgumentValueError(name, f"is {len(shape)}-D, with shape {shape}; give {expected}")
        if 0 in shape:
            raise ArgumentValueError(name, f"is empty, with shape {shape}; give at least one number")
    group_count = validation.validate_integer("groups", groups, 1)
    if weight_shape[0] % group_count:
        first_axis = "input channels" if transposed else "filters"
        reason = f"is {group_count}, which does not divide the {weight_shape[0]} {first_axis} of weight"
        raise ArgumentValueError("groups", f"{reason}, whose shape {weight_shape} is read as {layout}")
    counts = weight_shape[0], weight_shape[1] * group_count
    in_channels, out_channels = counts if transposed else reversed(counts)
    if x_shape[-3] != in_channels:
        hint = "; if its channels come last, pass np.moveaxis(x, -1, -3)" if x_shape[-1] == in_channels else ""
        reason = f"has {x_shape[-3]} channels, with shape {x_shape}, but weight takes {in_channels} with {groups=!s}"
        raise ArgumentValueError("x", f"{reason}: its shape {weight_shape} is read as {layout}{hint}")
    return group_count, out_channels


def _validate_call(
    transposed: bool,
    x_shape: Shape,
    dtype: np.dtype,
    weight_shapes: tuple[Shape, ...],
    stride: Any,
    padding: Any,
    dilation: Any,
    groups: Any,
    decimals: Any,
    engine: Any,
    output_padding: Any = 0,
) -> Call:
    """Return the `Call` of either layer. `weight_shapes` has the weight's shape, then the bias's if there is one."""
    engine, decimals = validation.validate_engine(engine, LAYER_ENGINES), validation.validate_decimals(decimals)
    weight_shape, *bias_shapes = weight_shapes
    groups, out_channels = _validate_channels(x_shape, weight_shape, groups, transposed)
    shapes = x_shape[-2:], weight_shape[2:]
    axes: tuple[SpatialAxis, ...]
    if transposed:
        axes = validation.build_transposed_axes(*shapes, stride, padding, output_padding, dilation)
    else:
        axes = tuple(map(validation.clamp_to_int64, validation.build_valid_axes(*shapes, stride, padding, dilation)))
    if bias_shapes and bias_shapes[0] != (out_channels,):
        raise ArgumentValueError(
            "bias", f"has shape {bias_shapes[0]}; give {out_channels} numbers, one for each output channel"
        )
    dimensions = (None, out_channels, *axes) if len(x_shape) == 4 else (out_channels, *axes)
    return Call(x_shape, dtype, dimensions, decimals, engine, groups=groups)


def _build_runner(call: Call, call_count: int) -> Runner:
    result_shape, groups = call.result_shape, call.groups
    rows, columns = (dimension for dimension in call.dimensions if isinstance(dimension, tuple))
    batch, in_channels, out_channels = prod(call.input_shape[:-3]), call.input_shape[-3], result_shape[-3]
    dtype = get_engine_dtype(call.dtype)
    problem = LayerProblem(
        rows, columns, dtype, call.decimals, batch, groups, in_channels // groups, out_channels // groups
    )
    execute, zero_bias = select_engine(problem, call.engine, call_count), np.zeros(out_channels)

    def compute_result(x: NumericArray, weight: Float64Array, bias: Float64Array = zero_bias) -> Float64Array:
        result = np.empty(result_shape)
        batched_x, batched_result = (x, result) if x.ndim == 4 else (x[None], result[None])
        execute(as_engine_input(batched_x, "x"), weight, bias, batched_result)
        return result

    return compute_result


_LAYER = Operation("x", ("weight", "bias"), partial(_validate_call, False), _build_runner)
_TRANSPOSED_LAYER = Operation("x", ("weight", "bias"), partial(_validate_call, True), _build_runner)


def compute_layer_shape(x_shape: Shape, weight_shape: Shape, bias: Any, **keywords: Any) -> Shape:
    """Return the result's shape for a valid call of `conv_layer`, or with an `output_padding` of the transposed one."""
    weight_shapes = (weight_shape,) if bias is None else (weight_shape, np.shape(bias))
    operation = _LAYER if keywords.get("output_padding") is None else _TRANSPOSED_LAYER
    call = operation.validate_call(x_shape, np.dtype(float), weight_shapes, decimals=None, engine="auto", **keywords)
    return call.result_shape


def conv_layer(
    x: Any,
    weight: ArrayLike,
    bias: ArrayLike | None = None,
    stride: Stride = 1,
    padding: Padding = 0,
    *,
    dilation: Stride = 1,
    groups: IntLike = 1,
    decimals: IntLike | None = None,
    engine: str = "auto",
) -> Any:
    """Return a convolution layer's output, with the shapes of PyTorch's `conv2d` and the textbook loop's bits.

    Args:
        x: (batch, channels, height, width), or one image without the batch. Lists give lists,
            arrays a new float64 array, and Dask arrays a lazy one.
        weight: (filters, channels / groups, kernel height, kernel width).
        bias: One number for each filter, or None.
        stride, padding, dilation: As for `conv2d`.
        groups: The number of groups into which the channels and the filters are split. Groups do not mix.
        decimals: 0 to 10, or None for unrounded sums.
        engine: "auto", "loop", "numpy" or "numba". All give the same bits.

    Example:
        >>> red, green = [[1, 2, 3]], [[10, 20, 30]]
        >>> conv_layer([red, green], [[[[1, 1]], [[0, 1]]]], bias=[0.5])
        [[[23.5, 35.5]]]
    """
    weights = (weight,) if bias is None else (weight, bias)
    return dispatch_call(_LAYER, x, weights, (stride, padding, dilation, groups, decimals, engine))


def conv_transpose_layer(
    x: Any,
    weight: ArrayLike,
    bias: ArrayLike | None = None,
    stride: Stride = 1,
    padding: Padding = 0,
    *,
    output_padding: Stride = 0,
    dilation: Stride = 1,
    groups: IntLike = 1,
    decimals: IntLike | None = None,
    engine: str = "auto",
) -> Any:
    """Return a transposed convolution, as PyTorch's `conv_transpose2d`: each input element adds a scaled kernel.

    Args:
        x, bias, dilation, groups, decimals, engine: As for `conv_layer`.
        weight: (channels, output channels / groups, kernel height, kernel width).
        stride: The distance in the output between the kernels of neighbouring input elements.
        padding: The rows and columns that are cropped from each side of the output, as integers.
        output_padding: The rows and columns that are added after the last ones. It is less than the
            stride or the dilation.

    Example:
        >>> conv_transpose_layer([[[1, 10]]], [[[[1, 2, 3]]]], stride=2)
        [[[1.0, 2.0, 13.0, 20.0, 30.0]]]
    """
    weights = (weight,) if bias is None else (weight, bias)
    return dispatch_call(
        _TRANSPOSED_LAYER, x, weights, (stride, padding, dilation, groups, decimals, engine, output_padding)
    )
