"""The figure of a transposed convolution: each pixel scatter-adds the kernel into the output."""

from itertools import product

import numpy as np

from ringjump_lit.figures import colors, padded_grid
from ringjump_lit.figures.animation import Animation
from ringjump_lit.figures.canvas import Canvas
from ringjump_lit.figures.captions import format_labels, format_number, format_parameters, format_shape, format_sum
from ringjump_lit.figures.figure import Figure
from ringjump_lit.figures.grids import LegendEntry, draw_caption, draw_grid, draw_label, draw_legend, measure_cell_width
from ringjump_lit.figures.transposed_axes import TransposedAxes
from ringjump_lit.reference.conv_transpose import TransposedAxis, scatter_add
from ringjump_lit.reference.types import Float64Array

TERMS_PER_LINE = 5
_KERNEL_ENTRY = padded_grid.WINDOW_ENTRY._replace(label="pixel × kernel")
_SUM_ENTRY = LegendEntry("sum below", outline=colors.HIGHLIGHT)


class _TransposedAnimation(Animation[TransposedAxis]):
    """Each step scatter-adds one input pixel. Output indices include the cropped part, which is drawn too."""

    def __init__(self, image: Float64Array, kernel: Float64Array, axes: TransposedAxes) -> None:
        super().__init__(image, kernel, axes, image.size)
        self._rows, self._columns = (axis._replace(pad_before=0) for axis in axes)
        canvas, self._grid = self.background, padded_grid.build_uncropped_grid(axes)
        self._image_layout = draw_grid(canvas, "image", format_labels(image))
        self.draw_kernel()
        self._partial_sums = [self._compute_partial_sums(step) for step in range(self.step_count)]
        cell_width = measure_cell_width(set(map(format_number, np.unique(self._partial_sums).tolist())))
        empty_labels = np.full(self._grid.used.shape, "").tolist()
        self._output_layout = self._grid.draw_cells(canvas, "output", empty_labels, min_cell_width=cell_width)
        draw_legend(canvas, {_KERNEL_ENTRY: True, _SUM_ENTRY: True} | self._grid.legend)
        draw_caption(canvas, f"Transposed, {format_parameters(axes)}")
        padded_grid.draw_size_formulas(canvas, *axes)

    def _compute_partial_sums(self, last_step: int) -> list[list[float]]:
        y, x = divmod(last_step, self._columns.input_size)
        pixels = [*self.image[:y].tolist(), self.image[y, : x + 1].tolist()]
        sums = np.zeros(self._grid.used.shape).tolist()
        scatter_add(sums, pixels, self.kernel.tolist(), self._rows, self._columns)
        return [[round(total, 4) + 0.0 for total in row] for row in sums]

    def _get_output_indices(self, step: int) -> list[tuple[int, int]]:
        (y, x), taps = divmod(step, self._columns.input_size), np.ndindex(self.kernel.shape)
        return [(self._rows.get_output_index(y, i), self._columns.get_output_index(x, j)) for i, j in taps]

    def _find_terms(self, output_index: tuple[int, int], last_step: int) -> list[tuple[float, float]]:
        """Return the (pixel, weight) pairs that the steps up to `last_step` add at `output_index`."""
        row_pairs, column_pairs = (
            [
                (input_index, tap)
                for tap, input_index in product(range(axis.kernel_size), range(axis.input_size))
                if axis.get_output_index(input_index, tap) == index
            ]
            for axis, index in zip((self._rows, self._columns), output_index)
        )
        return [
            (float(self.image[y, x]), float(self.kernel[i, j]))
            for (y, i), (x, j) in product(row_pairs, column_pairs)
            if y * self._columns.input_size + x <= last_step
        ]

    def _draw_overlay(self, step: int, last_step: int) -> Canvas:
        """Return the window of `step` over the sums up to `last_step`, with the terms of its longest sum."""
        overlay, grid, layout, sums = Canvas(), self._grid, self._output_layout, self._partial_sums[last_step]
        input_index = divmod(step, self._columns.input_size)
        padded_grid.highlight_cell(overlay, self._image_layout, *input_index)
        padded_grid.draw_window(overlay, layout, *input_index, *grid.axes)
        written = {index for earlier_step in range(last_step + 1) for index in self._get_output_indices(earlier_step)}
        for y, x in np.ndindex(grid.used.shape):
            if (y, x) in written or (last_step == self.step_count - 1 and grid.is_inside(y, x)):
                draw_label(overlay, layout, y, x, format_number(sums[y][x]), grid.get_style(y, x).text_color)
        terms_by_index = {index: self._find_terms(index, last_step) for index in self._get_output_indices(step)}
        y, x = max(terms_by_index, key=lambda index: (grid.is_inside(*index), len(terms_by_index[index])))
        overlay.draw_outline(*layout.get_box(y + 0.1, x + 0.1, 0.8, 0.8), colors.HIGHLIGHT, 2)
        pixels, weights = map(list, zip(*terms_by_index[y, x]))
        lines = format_sum(pixels, weights, sums[y][x], TERMS_PER_LINE)
        if len(pixels) < len(self._find_terms((y, x), self.step_count)):
            lines[0] = f"So far: {lines[0]}"
        self.draw_footer(overlay, lines)
        return overlay

    def draw_step(self, step: int) -> Canvas:
        return self._draw_overlay(step, step)

    def draw_static_frame(self) -> Canvas:
        return Canvas(self.background, self._draw_overlay(0, self.step_count - 1))


def show_transposed_grid(image: Float64Array, kernel: Float64Array, axes: TransposedAxes) -> Figure:
    """Draw a small transposed convolution, with the value of every pixel, weight and output."""
    description = (
        f"Each pixel of a {format_shape(image.shape)} image scales a {format_shape(kernel.shape)} kernel with "
        f"{format_parameters(axes)}, and the products add up to a {format_shape(a.output_size for a in axes)} output."
    )
    return _TransposedAnimation(image, kernel, axes).build_figure(description)
