"""`show`, and the figure of a convolution: the padded image, the window, the kernel and the output."""

from typing import Any

import numpy as np

from ringjump_lit.api.conv2d import conv2d
from ringjump_lit.core.conversion import as_array, as_weights, validate_exact_integers
from ringjump_lit.core.validation import ConvAxes, Padding, Stride, get_plane_shape, resolve_geometry
from ringjump_lit.figures import padded_grid, transposed_axes
from ringjump_lit.figures.animation import Animation
from ringjump_lit.figures.canvas import Canvas
from ringjump_lit.figures.captions import describe_remainder, format_labels, format_parameters, format_shape, format_sum
from ringjump_lit.figures.figure import Figure
from ringjump_lit.figures.grids import draw_grid, draw_label, draw_legend, measure_cell_width
from ringjump_lit.figures.photo import show_photo, show_transposed_photo
from ringjump_lit.figures.transposed import show_transposed_grid
from ringjump_lit.files.colormap import ScaleOption
from ringjump_lit.reference.borders import pad_array
from ringjump_lit.reference.geometry import ConvAxis
from ringjump_lit.reference.types import Float64Array


class _ConvAnimation(Animation[ConvAxis]):
    """Each step computes one output."""

    def __init__(
        self, image: Float64Array, kernel: Float64Array, axes: ConvAxes, output: Float64Array, border: str
    ) -> None:
        super().__init__(image, kernel, axes, output.size)
        self._padded, self._output, self._output_labels = pad_array(image, *axes, border), output, format_labels(output)
        canvas, grid = self.background, padded_grid.build_input_grid(*axes, border)
        title = f"image, {format_parameters(axes, border)}"
        self._image_layout = grid.draw_cells(canvas, title, format_labels(self._padded))
        padded_grid.draw_dropped_windows(dropped_windows := Canvas(), self._image_layout, 0, 0, *axes)
        canvas.extend_bounds(0, 0, dropped_windows.right, dropped_windows.bottom)
        self.draw_kernel()
        cell_width = measure_cell_width(label for row in self._output_labels for label in row)
        self._output_layout = draw_grid(canvas, "output", np.full(output.shape, "").tolist(), min_cell_width=cell_width)
        draw_legend(canvas, {padded_grid.WINDOW_ENTRY: True} | grid.legend)
        padded_grid.draw_size_formulas(canvas, *axes)

    def draw_persistent_layer(self, steps: range) -> Canvas:
        layer = Canvas()
        for y, x in (divmod(step, self._output.shape[1]) for step in steps):
            draw_label(layer, self._output_layout, y, x, self._output_labels[y][x])
        return layer

    def draw_step(self, step: int) -> Canvas:
        overlay, (rows, columns), (y, x) = Canvas(), self.axes, divmod(step, self._output.shape[1])
        padded_grid.draw_window(overlay, self._image_layout, y, x, rows, columns)
        padded_grid.highlight_cell(overlay, self._output_layout, y, x)
        padded_grid.draw_dropped_windows(overlay, self._image_layout, y, x, rows, columns)
        taps = self._padded[y * rows.stride :: rows.dilation, x * columns.stride :: columns.dilation]
        pixels, weights = taps[: rows.kernel_size, : columns.kernel_size].ravel().tolist(), self.kernel.ravel().tolist()
        self.draw_footer(overlay, format_sum(pixels, weights, float(self._output[y, x]), columns.kernel_size))
        return overlay

    def draw_static_frame(self) -> Canvas:
        return Canvas(self.background, self.draw_persistent_layer(range(self.step_count)), self.draw_step(0))


def show(
    image: Any,
    kernel: Any,
    stride: Stride = 1,
    padding: Padding = 0,
    *,
    dilation: Stride = 1,
    border: str = "zeros",
    transposed: bool = False,
    output_padding: Stride = 0,
    channel_axis: int | None = None,
    scale: ScaleOption = None,
) -> Figure:
    """Draw `conv2d(image, kernel, stride, padding)`, with the value of every pixel, weight and output.

    In a notebook the figure is an interactive player, and `.save(path)` writes it to a file.
    A colour image, or one whose padded height or width is above 24, is drawn by `show_photo` instead.

    Args:
        image, kernel, stride, padding, dilation, border, channel_axis: As for `conv2d`.
        transposed: Draw `conv_transpose_layer` instead: each pixel adds a scaled kernel to the output,
            which `padding` crops. It takes no `border` and no named `padding`.
        output_padding: As for `conv_transpose_layer`; only with `transposed`.
        scale: As for `show_photo`, when that draws the figure.

    Example:
        >>> print(show([[1, 2, 3, 4]], [[1, 10]], dilation=2).description.split(", and ")[1])
        gives a 1 by 2 output. The windows reach every edge.
        >>> show([[1, 10]], [[1, 2, 3]], stride=2, transposed=True).save("transposed.html")
    """
    transposed_axes.validate_transposed_options(transposed, border, output_padding)
    pixels, weights = as_array("image", image), as_weights(kernel)
    if transposed:
        shapes = get_plane_shape(pixels.shape, channel_axis), weights.shape
        axes = transposed_axes.resolve_transposed_axes(*shapes, stride, padding, output_padding, dilation)
        if pixels.ndim == 3 or not padded_grid.can_label_cells(*map(transposed_axes.build_uncropped_axis, axes)):
            return show_transposed_photo(pixels, weights, axes, channel_axis, scale)
        return show_transposed_grid(validate_exact_integers("image", pixels).astype(np.float64), weights, axes)
    rows, columns, _ = resolve_geometry(pixels.shape, weights.shape, stride, padding, channel_axis, dilation)
    options: dict[str, Any] = {"dilation": dilation, "border": border, "channel_axis": channel_axis}
    if pixels.ndim == 3 or not padded_grid.can_label_cells(rows, columns):
        return show_photo(pixels, weights, stride, padding, **options, scale=scale)
    output = conv2d(pixels, weights, stride, padding, **options, engine="numpy")
    description = (
        f"A {format_shape(weights.shape)} window slides over a {format_shape(pixels.shape)} image with "
        f"{format_parameters((rows, columns), border)}, and gives a {format_shape(output.shape)} output. "
        f"{describe_remainder(rows, columns)}"
    )
    animation = _ConvAnimation(pixels.astype(np.float64), weights, (rows, columns), output, border)
    return animation.build_figure(description, border, padding if isinstance(padding, str) else None)
