"""The coverage map: how many windows read each pixel, or how many products each transposed output sums."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from ringjump_lit.core import validation
from ringjump_lit.core.validation import IntLike, Padding, Stride
from ringjump_lit.figures import padded_grid, transposed_axes
from ringjump_lit.figures.canvas import Canvas, measure_text_width
from ringjump_lit.figures.captions import describe_remainder, format_parameters, format_shape
from ringjump_lit.figures.colors import MUTED
from ringjump_lit.figures.figure import Figure
from ringjump_lit.figures.grids import CellStyle, GridLayout, LegendEntry, draw_caption, draw_grid, draw_legend
from ringjump_lit.planner.chains import count_reads
from ringjump_lit.reference.geometry import ConvAxis
from ringjump_lit.reference.types import Int64Array

MAX_COVERAGE_SIZE = 10**6
_AxisCounts = list[list[int]]  # For the rows and for the columns. A pixel's count is the product of its two entries.


def _compute_fill(count: int, max_count: int) -> str | None:
    if count <= 0:
        return None
    fraction = count / max_count
    return f"#ff{255 - round(80 * fraction):02x}{255 - round(190 * fraction):02x}"


def _select_indices(axis: ConvAxis) -> list[int | None]:
    """Return the indices at the edges, the middle and the last window's end, with None for each omitted range."""
    size, read_size = axis.input_size, axis.input_size - axis.dropped_count
    if size <= 16:
        return list(range(size))
    ranges = [(0, 4), (size // 2, size // 2 + 4), (read_size - 3, read_size + 2), (size - 2, size)]
    indices = sorted({index for bounds in ranges for index in range(*bounds) if 0 <= index < size})
    return [0, *(entry for a, b in pairwise(indices) for entry in ([b] if b == a + 1 else [None, b]))]


def _draw_excerpt(canvas: Canvas, title: str, axes: Sequence[ConvAxis], counts: _AxisCounts, zero: LegendEntry) -> None:
    """Draw only selected rows and columns, since a bitmap of all the counts would alias."""
    (ys, xs), (row_counts, column_counts) = map(_select_indices, axes), counts
    max_count = max(row_counts) * max(column_counts)
    excerpt = [[None if y is None or x is None else row_counts[y] * column_counts[x] for x in xs] for y in ys]

    def get_style(y: int, x: int) -> CellStyle:
        count = excerpt[y][x]
        return CellStyle(text_color=MUTED) if count is None else CellStyle(_compute_fill(count, max_count), count == 0)

    labels = [["…" if count is None else str(count) for count in row] for row in excerpt]
    layout = draw_grid(canvas, title, labels, get_style, measure_text_width(str(len(column_counts)), 11) + 6)
    for row, y in enumerate(ys):
        canvas.draw_text(*layout.get_point(row + 0.5, len(xs) + 0.2), "" if y is None else f"row {y}", MUTED, 11)
    for column, x in enumerate(xs):
        label = "" if x is None else str(x)
        canvas.draw_text(*layout.get_point(len(ys) + 0.4, column + 0.5), label, MUTED, 11, centred=True)
    draw_legend(canvas, {zero: any(0 in row for row in excerpt)})


def _draw_all_counts(canvas: Canvas, title: str, grid: padded_grid.PaddedGrid, counts: _AxisCounts) -> GridLayout:
    pads = [(axis.pad_before, axis.pad_after) for axis in grid.axes]
    padded = np.pad(np.outer(counts[0], counts[1]), pads, constant_values=-1)
    labels = [[str(count) if count >= 0 else "" for count in row] for row in padded]
    return grid.draw_cells(canvas, title, labels, lambda y, x: _compute_fill(padded[y, x], padded.max()))


def _validate_size(name: str, axes: Sequence[ConvAxis]) -> None:
    if max(sizes := [axis.padded_size for axis in axes]) > MAX_COVERAGE_SIZE:
        limit = f"a coverage map's height and width are at most {MAX_COVERAGE_SIZE:,}"
        raise ValueError(f"the {name} is {sizes[0]}×{sizes[1]}; {limit}")


def _crop_counts(axes: Sequence[ConvAxis], padded_counts: Iterable[Int64Array]) -> _AxisCounts:
    return [counts[axis.pad_before :][: axis.input_size].tolist() for axis, counts in zip(axes, padded_counts)]


def _format_count_range(row_counts: list[int], column_counts: list[int]) -> str:
    return f"{min(row_counts) * min(column_counts)} to {max(row_counts) * max(column_counts)}"


def _show_read_counts(axes: tuple[ConvAxis, ConvAxis]) -> Figure:
    _validate_size("padded image", axes)
    canvas, counts = Canvas(), _crop_counts(axes, map(count_reads, axes))
    kernel_size, parameters = format_shape(axis.kernel_size for axis in axes), format_parameters(axes)
    title = f"times read; window {kernel_size}, {parameters}"
    if padded_grid.can_label_cells(*axes):
        grid = padded_grid.build_input_grid(*axes)
        padded_grid.draw_dropped_windows(canvas, _draw_all_counts(canvas, title, grid, counts), 0, 0, *axes)
        draw_legend(canvas, grid.legend)
    else:
        _draw_excerpt(canvas, title, axes, counts, padded_grid.UNREAD_ENTRY)
        draw_caption(canvas, describe_remainder(*axes))
    description = (
        f"A {kernel_size} window with {parameters} reads each pixel of a {format_shape(map(len, counts))} image "
        f"{_format_count_range(*counts)} times. {describe_remainder(*axes)}"
    )
    return Figure(canvas, description)


def _show_product_counts(axes: transposed_axes.TransposedAxes) -> Figure:
    uncropped_axes = list(map(transposed_axes.build_uncropped_axis, axes))
    _validate_size("uncropped output", uncropped_axes)
    canvas, counts = Canvas(), _crop_counts(uncropped_axes, map(transposed_axes.count_products, axes))
    kernel_size, parameters = format_shape(axis.kernel_size for axis in axes), format_parameters(axes)
    title = f"products; kernel {kernel_size}, {parameters}"
    if padded_grid.can_label_cells(*uncropped_axes):
        grid = padded_grid.build_uncropped_grid(axes)
        _draw_all_counts(canvas, title, grid, counts)
        draw_legend(canvas, grid.legend)
    else:
        _draw_excerpt(canvas, title, uncropped_axes, counts, padded_grid.NO_PRODUCTS_ENTRY)
    padded_grid.draw_size_formulas(canvas, *axes)
    description = (
        f"A transposed convolution with a {kernel_size} kernel, {parameters} adds {_format_count_range(*counts)} "
        f"products to each pixel of a {format_shape(map(len, counts))} output."
    )
    return Figure(canvas, description)


def show_coverage(
    image_shape: Sequence[IntLike],
    kernel_shape: Stride,
    stride: Stride = 1,
    padding: Padding = 0,
    *,
    dilation: Stride = 1,
    transposed: bool = False,
    output_padding: Stride = 0,
) -> Figure:
    """Draw how many windows read each pixel. Of a large image, only the edges and the middle are drawn.

    Args:
        image_shape: The height and the width.
        kernel_shape: Two sizes, or one integer for a square kernel.
        stride, padding, dilation: As for `conv2d`.
        transposed: Draw how many products a transposed convolution adds to each output pixel.
        output_padding: As for `conv_transpose_layer`; only with `transposed`.

    Example:
        >>> show_coverage((4, 4), 3, stride=2, transposed=True).description.split(" adds ")[1]
        '1 to 4 products to each pixel of a 9 by 9 output.'
    """
    transposed_axes.validate_transposed_options(transposed, "zeros", output_padding)
    plane_shape = validation.get_plane_shape(validation.parse_shape("image_shape", image_shape), None)
    arguments = plane_shape, validation.parse_pair("kernel_shape", kernel_shape, 1), stride, padding
    if transposed:
        return _show_product_counts(validation.build_transposed_axes(*arguments, output_padding, dilation))
    return _show_read_counts(validation.build_valid_axes(*arguments, dilation))
