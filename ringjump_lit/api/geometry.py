"""`output_shape` and `pad`: the geometry of `conv2d` without its sums."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ringjump_lit.api.call import arrange_dimensions
from ringjump_lit.core import validation
from ringjump_lit.core.conversion import as_array, find_dask_array, get_dask_shape, validate_exact_integers
from ringjump_lit.core.errors import ArgumentValueError
from ringjump_lit.core.validation import IntLike, Padding, Shape, Stride
from ringjump_lit.engines.runtime.subnormals import preserve_subnormals
from ringjump_lit.reference.borders import pad_array
from ringjump_lit.reference.geometry import ConvAxis
from ringjump_lit.reference.types import Float64Array, NumericArray


def output_shape(
    image_shape: Sequence[IntLike],
    kernel_shape: Stride,
    stride: Stride = 1,
    padding: Padding = 0,
    *,
    dilation: Stride = 1,
    channel_axis: IntLike | None = None,
) -> Shape:
    """Return the shape of the result of `conv2d`.

    Args:
        image_shape: Two sizes, or three with `channel_axis`.
        kernel_shape: Two sizes, or one integer for a square kernel.
        stride, padding, dilation, channel_axis: As for `conv2d`.

    Example:
        >>> output_shape((224, 224), 7, stride=2, padding=3)
        (112, 112)
    """
    shapes = validation.parse_shape("image_shape", image_shape), validation.parse_pair("kernel_shape", kernel_shape, 1)
    _, _, result_shape = validation.resolve_geometry(*shapes, stride, padding, channel_axis, dilation)
    return result_shape


def _pad_planes(channel_axis: Any, border: str, image: NumericArray, rows: ConvAxis, columns: ConvAxis) -> Float64Array:
    image = validate_exact_integers("image", as_array("image", image))
    if channel_axis is None:
        return pad_array(image, rows, columns, border)
    padded = pad_array(np.moveaxis(image, int(channel_axis), 2), rows, columns, border)
    return np.moveaxis(padded, 2, int(channel_axis))


@preserve_subnormals
def pad(
    image: Any,
    padding: Padding,
    *,
    border: str = "zeros",
    kernel_shape: Stride | None = None,
    stride: Stride = 1,
    dilation: Stride = 1,
    channel_axis: IntLike | None = None,
) -> Any:
    """Return `image` with its padding: lists for lists, a Dask array for a Dask array, or else a new float64 array.

    Args:
        image, padding, border, channel_axis: As for `conv2d`.
        kernel_shape, stride, dilation: The convolution for which "same" and "full" are computed.

    Example:
        >>> pad([[1, 2, 3]], (0, 2), border="reflect")
        [[3.0, 2.0, 1.0, 2.0, 3.0, 2.0, 1.0]]
    """
    if kernel_shape is None and isinstance(padding, str) and padding in ("same", "full"):
        raise ArgumentValueError("padding", f"is {padding!r}, which depends on the kernel; pass kernel_shape")
    kernel_sizes = validation.parse_pair("kernel_shape", 1 if kernel_shape is None else kernel_shape, 1)
    pad_planes = partial(_pad_planes, channel_axis, validation.validate_border(border))
    dask_array = find_dask_array(image)
    array = as_array("image", image) if dask_array is None else dask_array
    shape = array.shape if dask_array is None else get_dask_shape("image", dask_array)
    plane_shape = validation.get_plane_shape(shape, channel_axis)
    axes = validation.build_axes(plane_shape, kernel_sizes, stride, padding, dilation)
    # Padding is a convolution with a 1×1 kernel at stride 1.
    rows, columns = (axis._replace(kernel_size=1, stride=1, dilation=1) for axis in axes)
    if dask_array is not None:
        from ringjump_lit.api.dask_graph import convolve_dask_array

        return convolve_dask_array(
            dask_array, arrange_dimensions(rows, columns, channel_axis, border), border, pad_planes
        )
    as_lists = isinstance(image, list | tuple)
    result_shape = validation.replace_plane_shape(shape, channel_axis, rows.padded_size, columns.padded_size)
    validation.validate_result_size(result_shape, as_lists)
    padded = pad_planes(array, rows, columns)
    return padded.tolist() if as_lists else padded
