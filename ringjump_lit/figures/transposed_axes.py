"""The axes of a transposed convolution's figure: their validation, the uncropped output, and its product counts."""

import numpy as np

from ringjump_lit.core.errors import ArgumentValueError
from ringjump_lit.core.validation import Padding, Shape, Stride, build_transposed_axes, parse_pair, validate_border
from ringjump_lit.planner.chains import count_reads
from ringjump_lit.reference.conv_transpose import TransposedAxis
from ringjump_lit.reference.geometry import ConvAxis
from ringjump_lit.reference.types import Int64Array

TransposedAxes = tuple[TransposedAxis, TransposedAxis]


def build_uncropped_axis(axis: TransposedAxis) -> ConvAxis:
    """Return the output of `axis` as the input of a convolution, whose padding is the part that `axis` crops."""
    pad_after = max(axis.pad_after - axis.output_padding, 0)
    return ConvAxis(axis.output_size, axis.kernel_size, axis.stride, axis.pad_before, pad_after, axis.dilation)


def count_products(axis: TransposedAxis) -> Int64Array:
    """Return the number of products at each uncropped output index. A convolution would read it as many times."""
    full_size = (axis.input_size - 1) * axis.stride + axis.effective_kernel_size
    counts = count_reads(ConvAxis(full_size, axis.kernel_size, axis.stride, dilation=axis.dilation))
    return np.pad(counts, (0, build_uncropped_axis(axis).padded_size - full_size))


def resolve_transposed_axes(
    plane_shape: Shape, kernel_shape: Shape, stride: Stride, padding: Padding, output_padding: Stride, dilation: Stride
) -> TransposedAxes:
    if len(kernel_shape) != 2 or 0 in kernel_shape:
        raise ArgumentValueError("kernel", f"has shape {kernel_shape}; give a non-empty 2-D array")
    return build_transposed_axes(plane_shape, kernel_shape, stride, padding, output_padding, dilation)


def validate_transposed_options(transposed: bool, border: str, output_padding: Stride) -> None:
    """Raise if `border` is set with `transposed`, or `output_padding` without it."""
    if validate_border(border) != "zeros" and transposed:
        reason = "but a transposed convolution's padding crops the output and has no values; omit border"
        raise ArgumentValueError("border", f"is {border!r}, {reason}")
    if any(parse_pair("output_padding", output_padding, 0)) and not transposed:
        reason = "which only a transposed convolution has; set transposed, or omit output_padding"
        raise ArgumentValueError("output_padding", f"is {output_padding}, {reason}")
