"""The grid of a padded image or of an uncropped transposed output, with its windows and its unused pixels."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ringjump_lit.core.problem import SpatialAxis
from ringjump_lit.figures import colors
from ringjump_lit.figures.canvas import Canvas
from ringjump_lit.figures.captions import format_size_formula
from ringjump_lit.figures.grids import CellStyle, GridLayout, Labels, LegendEntry, draw_caption, draw_grid, draw_label
from ringjump_lit.figures.transposed_axes import TransposedAxes, build_uncropped_axis, count_products
from ringjump_lit.planner.chains import count_reads
from ringjump_lit.reference.borders import BORDERS, map_border_index
from ringjump_lit.reference.geometry import ConvAxis

MAX_LABELLED_SIZE = 24  # The largest padded height or width whose values are drawn.
MAX_DROPPED_OFFSET = 4  # A dropped window is drawn at most this many cells beyond the padded image.

WINDOW_ENTRY = LegendEntry("window", CellStyle(colors.WINDOW_TINT), colors.WINDOW_OUTLINE)
PADDING_ENTRY = LegendEntry("padding (ring)", CellStyle(colors.PADDING_FILL))
UNREAD_ENTRY = LegendEntry("never read", CellStyle(colors.BACKGROUND, hatched=True))
DROPPED_ENTRY = LegendEntry("dropped window", outline=colors.DROPPED_WINDOW)
CROPPED_ENTRY = PADDING_ENTRY._replace(label="cropped")
NO_PRODUCTS_ENTRY = UNREAD_ENTRY._replace(label="no products")


class PaddedGrid(NamedTuple):
    """Two axes, a mask of the padded pixels that take part in a product, and the legend entries that apply."""

    axes: tuple[ConvAxis, ConvAxis]
    used: NDArray[np.bool_]
    legend: dict[LegendEntry, bool]

    def is_inside(self, y: int, x: int) -> bool:
        """Return whether the padded index (`y`, `x`) is a pixel and not padding."""
        return all(0 <= index - axis.pad_before < axis.input_size for index, axis in zip((y, x), self.axes))

    def get_style(self, y: int, x: int, fill: str | None = None) -> CellStyle:
        if self.is_inside(y, x):
            return CellStyle(fill or colors.BACKGROUND, not self.used[y, x])
        return CellStyle(colors.PADDING_FILL, not self.used[y, x], colors.MUTED)

    def draw_cells(
        self,
        canvas: Canvas,
        title: str,
        labels: Labels,
        get_fill: Callable[[int, int], str | None] = lambda y, x: None,
        min_cell_width: float = 0,
    ) -> GridLayout:
        rows, columns = self.axes
        layout = draw_grid(canvas, title, labels, lambda y, x: self.get_style(y, x, get_fill(y, x)), min_cell_width)
        box = layout.get_box(rows.pad_before, columns.pad_before, rows.input_size, columns.input_size)
        canvas.draw_outline(*box, colors.FOREGROUND, 2)
        return layout


def build_input_grid(rows: ConvAxis, columns: ConvAxis, border: str = "zeros") -> PaddedGrid:
    """Return a convolution's padded image. A pixel is used if a window reads it or a copy of it in the padding."""
    axes, used = (rows, columns), np.outer(count_reads(rows), count_reads(columns)) > 0
    if border != "zeros":
        source_y, source_x = (
            map_border_index(indices - axis.pad_before, axis.input_size, BORDERS.index(border)) + axis.pad_before
            for indices, axis in zip(np.nonzero(used), axes)
        )
        used[source_y, source_x] = True
    is_padded, has_remainder = any(a.padded_size > a.input_size for a in axes), any(a.remainder for a in axes)
    legend = {PADDING_ENTRY: is_padded, UNREAD_ENTRY: not used.all(), DROPPED_ENTRY: has_remainder}
    return PaddedGrid(axes, used, legend)


def build_uncropped_grid(transposed_axes: TransposedAxes) -> PaddedGrid:
    """Return a transposed convolution's output before cropping. A pixel is used if a product is added to it."""
    rows, columns = map(build_uncropped_axis, transposed_axes)
    used = np.outer(*map(count_products, transposed_axes)) > 0
    is_cropped = any(axis.padded_size > axis.input_size for axis in (rows, columns))
    return PaddedGrid((rows, columns), used, {CROPPED_ENTRY: is_cropped, NO_PRODUCTS_ENTRY: not used.all()})


def can_label_cells(*axes: ConvAxis) -> bool:
    return max(axis.padded_size for axis in axes) <= MAX_LABELLED_SIZE


def draw_size_formulas(canvas: Canvas, rows: SpatialAxis, columns: SpatialAxis) -> None:
    draw_caption(canvas, f"Output rows: {format_size_formula(rows)}")
    draw_caption(canvas, f"Output columns: {format_size_formula(columns)}")


def draw_window(canvas: Canvas, layout: GridLayout, y: int, x: int, rows: ConvAxis, columns: ConvAxis) -> None:
    """Outline the window of the output (`y`, `x`), and highlight the pixels under its taps."""
    top, left = y * rows.stride, x * columns.stride
    for i, j in np.ndindex(rows.kernel_size, columns.kernel_size):
        box = layout.get_box(top + i * rows.dilation, left + j * columns.dilation)
        canvas.fill_rectangle(*box, colors.WINDOW_OVERLAY)
    box = layout.get_box(top, left, rows.effective_kernel_size, columns.effective_kernel_size)
    canvas.draw_outline(*box, colors.WINDOW_OUTLINE, 3.5)


def highlight_cell(canvas: Canvas, layout: GridLayout, y: int, x: int) -> None:
    draw_window(canvas, layout, y, x, ConvAxis(1, 1), ConvAxis(1, 1))


def draw_dropped_windows(canvas: Canvas, layout: GridLayout, y: int, x: int, rows: ConvAxis, columns: ConvAxis) -> None:
    """On each axis that has a remainder, outline the first window that does not fit, in line with output (`y`, `x`)."""
    for dimension, axis in enumerate((rows, columns)):
        if axis.remainder:
            start = axis.output_size * axis.stride
            drawn_start = min(start, axis.padded_size + MAX_DROPPED_OFFSET)
            top, left = (y * rows.stride, drawn_start) if dimension else (drawn_start, x * columns.stride)
            box = layout.get_box(top, left, rows.effective_kernel_size, columns.effective_kernel_size)
            canvas.draw_outline(*box, colors.DROPPED_WINDOW, 2.5, dashed=True)
            if drawn_start < start:
                draw_label(canvas, layout, top, left, "…", colors.DROPPED_WINDOW)
