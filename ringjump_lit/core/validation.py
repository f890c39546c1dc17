"""Validating the parameters of a call, and resolving them into one axis record for the rows and one for the columns."""

from collections.abc import Collection, Sequence
from math import prod
from reprlib import repr as short_repr
from typing import Any, Literal, SupportsIndex

import numpy as np

from ringjump_lit.core.errors import ArgumentTypeError, ArgumentValueError
from ringjump_lit.reference.borders import BORDERS
from ringjump_lit.reference.conv_transpose import TransposedAxis
from ringjump_lit.reference.geometry import ConvAxis, compute_effective_size, resolve_named_padding

IntLike = SupportsIndex
Stride = IntLike | Sequence[IntLike]
Padding = IntLike | Sequence[IntLike | Sequence[IntLike]] | Literal["valid", "same", "full"]
Shape = tuple[int, ...]
ConvAxes = tuple[ConvAxis, ConvAxis]

MAX_ARRAY_ELEMENTS = 2**33
MAX_LIST_ELEMENTS = 2**28
MAX_DILATION = 2**30
MAX_VISITED_PADDING = 2**40
PADDING_NAMES = ("valid", "same", "full")


def validate_integer(name: str, value: Any, minimum: int, maximum: int | None = None) -> int:
    """Return `value` as a Python int within the limits. Floats and bools raise, even with an integer value."""
    if type(value) is int and minimum <= value and (maximum is None or value <= maximum):
        return value
    limits = f"{minimum} or more" if maximum is None else f"from {minimum} to {maximum}"
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise ArgumentTypeError(name, f"is {short_repr(value)}, a {type(value).__name__}; give an integer, {limits}")
    if value < minimum or (maximum is not None and value > maximum):
        raise ArgumentValueError(name, f"is {value}; give an integer, {limits}")
    return int(value)


def _expand_pair(name: str, value: Any, order: str = "rows, columns") -> tuple[Any, Any]:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, tuple | list):
        return value, value
    if len(value) != 2:
        raise ArgumentValueError(name, f"is {short_repr(value)}; give one integer or a pair ({order})")
    return value[0], value[1]


def parse_pair(
    name: str, value: Any, minimum: int, order: str = "rows, columns", maximum: int | None = None
) -> tuple[int, int]:
    """Return one integer, or a pair of integers, as a pair."""
    first, second = _expand_pair(name, value, order)
    return validate_integer(name, first, minimum, maximum), validate_integer(name, second, minimum, maximum)


def parse_padding(padding: Any) -> list[tuple[int, int]]:
    """Return numeric `padding` as (before, after) for the rows and for the columns."""
    return [parse_pair("padding", sizes, 0, "before, after") for sizes in _expand_pair("padding", padding)]


def parse_shape(name: str, shape: Any) -> Shape:
    """Return a shape that the user wrote as a tuple of positive Python ints."""
    if isinstance(shape, str) or not np.iterable(shape):
        raise ArgumentTypeError(name, f"is {short_repr(shape)}; give a tuple such as (height, width)")
    return tuple(validate_integer(f"a size in {name}", size, 1) for size in shape)


def build_axes(plane_shape: Shape, kernel_shape: Shape, stride: Any, padding: Any, dilation: Any = 1) -> ConvAxes:
    """Return the row axis and the column axis of a convolution, whether or not the kernel fits."""
    strides, dilations = parse_pair("stride", stride, 1), parse_pair("dilation", dilation, 1, maximum=MAX_DILATION)
    # Dilation has no effect along an axis whose kernel size is 1.
    dilations = (dilations[0] if kernel_shape[0] > 1 else 1), (dilations[1] if kernel_shape[1] > 1 else 1)
    if not isinstance(padding, str):
        pads = parse_padding(padding)
    elif padding in PADDING_NAMES:
        effective_sizes = map(compute_effective_size, kernel_shape, dilations)
        pads = [resolve_named_padding(padding, *sizes) for sizes in zip(plane_shape, effective_sizes, strides)]
    else:
        raise ArgumentValueError("padding", f"is {short_repr(padding)}; give integers or one of {PADDING_NAMES}")
    rows, columns = map(ConvAxis, plane_shape, kernel_shape, strides, *zip(*pads), dilations)
    return rows, columns


def build_valid_axes(plane_shape: Shape, kernel_shape: Shape, stride: Any, padding: Any, dilation: Any) -> ConvAxes:
    """Return `build_axes`, or raise if the dilated kernel is larger than the padded image."""
    rows, columns = axes = build_axes(plane_shape, kernel_shape, stride, padding, dilation)
    if rows.padded_size < rows.effective_kernel_size or columns.padded_size < columns.effective_kernel_size:
        min_padding = max((axis.effective_kernel_size - axis.input_size + 1) // 2 for axis in axes)
        size = f"{rows.kernel_size}×{columns.kernel_size}"
        if rows.dilation * columns.dilation > 1:
            size += f" and spans {rows.effective_kernel_size}×{columns.effective_kernel_size}"
        reason = f"is {size}, larger than the padded image ({rows.padded_size}×{columns.padded_size})"
        raise ArgumentValueError("kernel", f"{reason}; padding={min_padding} would make it fit")
    return axes


def build_transposed_axes(
    plane_shape: Shape, kernel_shape: Shape, stride: Any, padding: Any, output_padding: Any, dilation: Any
) -> tuple[TransposedAxis, TransposedAxis]:
    """Return the row axis and the column axis of a transposed convolution, or raise if it is invalid."""
    if isinstance(padding, str):
        raise ArgumentValueError("padding", f"is {short_repr(padding)}; a transposed layer takes numbers only")
    strides = parse_pair("stride", stride, 1, maximum=MAX_DILATION)
    dilations = parse_pair("dilation", dilation, 1, maximum=MAX_DILATION)
    output_pads = parse_pair("output_padding", output_padding, 0)
    pads = zip(*parse_padding(padding))
    rows, columns = map(TransposedAxis, plane_shape, kernel_shape, strides, *pads, dilations, output_pads)
    for axis in (rows, columns):
        if axis.output_padding >= max(axis.stride, axis.dilation):
            remedy = f"give less than the stride ({axis.stride}) or the dilation ({axis.dilation})"
            raise ArgumentValueError("output_padding", f"is {axis.output_padding}; {remedy}")
        if axis.output_size < 1:
            uncropped_size = axis.output_size + axis.pad_before + axis.pad_after
            reason = f"is {axis.pad_before} and {axis.pad_after}, which crops all {uncropped_size} outputs of an axis"
            raise ArgumentValueError("padding", f"{reason}; reduce padding")
    return rows, columns


def clamp_to_int64(axis: ConvAxis) -> ConvAxis:
    """Return `axis` with sizes that fit an int64, for a call that visits all of its padding."""
    if (padding := max(axis.pad_before, axis.pad_after)) > MAX_VISITED_PADDING:
        raise ArgumentValueError("padding", f"is {padding}; the limit is 2**40 in a layer, or if border is not 'zeros'")
    return axis._replace(stride=min(axis.stride, 4 * MAX_VISITED_PADDING))


def get_plane_shape(shape: Shape, channel_axis: Any) -> Shape:
    """Return the height and the width of an image with this `shape` and `channel_axis`."""
    if len(shape) not in (2, 3):
        remedy = "give rows of numbers (2-D), or a 3-D image and its channel_axis"
        raise ArgumentValueError("image", f"is {len(shape)}-D, with shape {shape}; {remedy}")
    if 0 in shape:
        raise ArgumentValueError("image", f"is empty, with shape {shape}; give at least one pixel")
    if channel_axis is None:
        if len(shape) == 3:
            remedy = "pass channel_axis=-1 if its channels come last, or channel_axis=0 if they come first"
            raise ArgumentValueError("image", f"is 3-D, with shape {shape}; {remedy}")
        return shape
    if len(shape) == 2:
        raise ArgumentValueError(
            "channel_axis", f"is {channel_axis!r}, but the image is 2-D, with shape {shape}; omit channel_axis"
        )
    index = validate_integer("channel_axis", channel_axis, -3, 2) % 3
    return shape[:index] + shape[index + 1 :]


def replace_plane_shape(shape: Shape, channel_axis: Any, height: int, width: int) -> Shape:
    """Return `shape` with a new `height` and `width`. The channel axis keeps its index and its size."""
    sizes = [height, width]
    if channel_axis is not None:
        sizes.insert(channel_axis % 3, shape[channel_axis])
    return tuple(sizes)


def resolve_geometry(
    image_shape: Shape, kernel_shape: Shape, stride: Any, padding: Any, channel_axis: Any, dilation: Any = 1
) -> tuple[ConvAxis, ConvAxis, Shape]:
    """Return the row axis, the column axis and the result's shape for `conv2d`, or raise if the call is invalid."""
    plane_shape = get_plane_shape(image_shape, channel_axis)
    if 0 in kernel_shape:
        raise ArgumentValueError("kernel", f"is empty, with shape {kernel_shape}; give at least one weight")
    if len(kernel_shape) != 2:
        raise ArgumentValueError("kernel", f"is {len(kernel_shape)}-D, with shape {kernel_shape}; give rows of numbers")
    rows, columns = build_valid_axes(plane_shape, kernel_shape, stride, padding, dilation)
    return rows, columns, replace_plane_shape(image_shape, channel_axis, rows.output_size, columns.output_size)


def validate_result_size(shape: Shape, as_lists: bool) -> None:
    """Raise `ValueError` if a result of this `shape` is over the limit for lists or for arrays."""
    limit = MAX_LIST_ELEMENTS if as_lists else MAX_ARRAY_ELEMENTS
    if prod(shape) > limit:
        container = "a NumPy array" if as_lists else "a Dask array"
        raise ValueError(
            f"the result would have shape {shape}, more than 2**{limit.bit_length() - 1} elements; "
            f"use less padding or a larger stride, or pass the image as {container}"
        )


def validate_decimals(decimals: Any) -> int | None:
    """Return `decimals` as a Python int from 0 to 10, or None."""
    return None if decimals is None else validate_integer("decimals", decimals, 0, 10)


def validate_engine(engine: Any, engines: Collection[str]) -> str:
    """Return `engine` if it is "auto" or one of `engines`."""
    if not isinstance(engine, str) or (engine != "auto" and engine not in engines):
        raise ArgumentValueError("engine", f"is {short_repr(engine)}; give one of {('auto', *engines)}")
    return engine


def validate_border(border: Any) -> str:
    """Return `border` if it is one of `BORDERS`."""
    if not isinstance(border, str) or border not in BORDERS:
        raise ArgumentValueError("border", f"is {short_repr(border)}; give one of {BORDERS}, as in numpy.pad")
    return border
