"""Figures of bitmap images side by side."""

from collections.abc import Mapping
from reprlib import repr as short_repr
from typing import Any

import numpy as np

from ringjump_lit.api.conv2d import conv2d
from ringjump_lit.api.conv_layer import conv_transpose_layer
from ringjump_lit.core.conversion import as_array, as_weights
from ringjump_lit.core.errors import ArgumentTypeError, ArgumentValueError
from ringjump_lit.core.problem import SpatialAxis
from ringjump_lit.core.validation import Padding, Stride, resolve_geometry
from ringjump_lit.figures.canvas import Canvas
from ringjump_lit.figures.captions import describe_remainder, format_parameters, format_shape
from ringjump_lit.figures.figure import Figure
from ringjump_lit.figures.grids import TITLE_HEIGHT_PX
from ringjump_lit.figures.transposed_axes import TransposedAxes
from ringjump_lit.files import colormap
from ringjump_lit.files.colormap import ColorScale, ScaleOption
from ringjump_lit.reference.types import Float64Array, NumericArray

ROW_WIDTH_PX, GAP_PX, MIN_PANEL_SIZE_PX, MAX_PANEL_SIZE_PX = 700, 20, 64, 400
# Pure greys, so that a figure of grey images fits the 256 colours of a GIF.
CAPTION_COLOR, OUTLINE_COLOR = "#686868", "#bebebe"


def _draw_panels(panels: list[tuple[str, NumericArray, ColorScale]]) -> Canvas:
    """Return a row of (title, pixels, scale) panels. Each image is scaled to the same panel size."""
    canvas = Canvas()
    panel_size = min(max((ROW_WIDTH_PX + GAP_PX) // len(panels) - GAP_PX, MIN_PANEL_SIZE_PX), MAX_PANEL_SIZE_PX)
    for title, pixels, scale in panels:
        left, zoom = canvas.get_next_left(GAP_PX), panel_size / max(pixels.shape[:2])
        height, width = (max(round(size * zoom), 1) for size in pixels.shape[:2])
        canvas.draw_text(left, 7, f"{title}: {format_shape(pixels.shape[:2])}", CAPTION_COLOR)
        canvas.draw_outline(left - 1, TITLE_HEIGHT_PX - 1, width + 2, height + 2, OUTLINE_COLOR)
        canvas.draw_picture(left, TITLE_HEIGHT_PX, width, height, colormap.apply_colormap(pixels, scale))
        canvas.draw_text(left, TITLE_HEIGHT_PX + height + 16, scale.format_caption(pixels.ndim == 3), CAPTION_COLOR, 12)
    return canvas


def _validate_picture(title: str, picture: Any) -> NumericArray:
    name = f"pictures[{title!r}]"
    pixels = as_array(name, picture)
    if not pixels.size or pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,)):
        raise ValueError(f"{name} has shape {pixels.shape}; give a non-empty (height, width) or (height, width, 3)")
    return pixels


def show_pictures(pictures: Mapping[str, Any], scale: ScaleOption = None) -> Figure:
    """Draw images under their titles, all with one colour scale: `scale`, or else that of the first image.

    Args:
        pictures: A mapping from each title to rows of numbers, or to rows of (red, green, blue).
        scale: `(low, high)`, the values at the two ends of the colour scale, or "full".

    Example:
        >>> show_pictures({"before": [[0, 1]], "after": [[1, 0]]}).description
        'Pictures side by side: before; after.'
    """
    if not isinstance(pictures, Mapping):
        raise ArgumentTypeError("pictures", f'is {short_repr(pictures)}; give a dict such as {{"title": image}}')
    if not pictures:
        raise ArgumentValueError("pictures", 'is empty; give at least one, as in {"title": image}')
    images = {title: _validate_picture(title, picture) for title, picture in pictures.items()}
    first_image = next(iter(images.values()))
    shared_scale = colormap.parse_scale(scale, first_image) or colormap.select_image_scale(first_image)
    canvas = _draw_panels([(title, pixels, shared_scale) for title, pixels in images.items()])
    return Figure(canvas, f"Pictures side by side: {'; '.join(map(str, pictures))}.")


def _describe_sizes(rows: SpatialAxis, columns: SpatialAxis) -> str:
    image_size, output_size = (rows.input_size, columns.input_size), (rows.output_size, columns.output_size)
    return f"A {format_shape(image_size)} image beside its {format_shape(output_size)} output"


def _draw_comparison(
    image: NumericArray,
    output: NumericArray,
    kernel: Float64Array,
    channel_axis: int | None,
    scale: ScaleOption,
    title: str,
) -> Canvas:
    if channel_axis is not None:
        image, output = (colormap.select_color_channels(np.moveaxis(a, channel_axis, 2)) for a in (image, output))
    output_scale = colormap.select_output_scale(output, image, kernel, scale)
    return _draw_panels([("image", image, colormap.select_image_scale(image)), (title, output, output_scale)])


def show_photo(
    image: Any,
    kernel: Any,
    stride: Stride = 1,
    padding: Padding = 0,
    *,
    dilation: Stride = 1,
    border: str = "zeros",
    channel_axis: int | None = None,
    scale: ScaleOption = None,
) -> Figure:
    """Draw an image beside the output of `conv2d`.

    If the weights sum to 1, the output has the image's colour scale. Otherwise its scale ignores a few outliers.

    Args:
        image, kernel, stride, padding, dilation, border, channel_axis: As for `conv2d`.
        scale: The output's colour scale: `(low, high)`, or "full" to include every value.

    Example:
        >>> show_photo(np.eye(64), np.ones((3, 3)), 2, "same").description.split(",")[0]
        'A 64 by 64 image beside its 32 by 32 output'
    """
    pixels, weights = as_array("image", image), as_weights(kernel)
    rows, columns, _ = resolve_geometry(pixels.shape, weights.shape, stride, padding, channel_axis, dilation)
    options: dict[str, Any] = {"dilation": dilation, "border": border, "channel_axis": channel_axis}
    output = conv2d(pixels, weights, stride, padding, **options, decimals=None)
    parameters = format_parameters((rows, columns), border)
    description = f"{_describe_sizes(rows, columns)}, computed with {parameters}. {describe_remainder(rows, columns)}"
    return Figure(_draw_comparison(pixels, output, weights, channel_axis, scale, parameters), description)


def show_transposed_photo(
    image: NumericArray, kernel: Float64Array, axes: TransposedAxes, channel_axis: int | None, scale: ScaleOption
) -> Figure:
    """Draw an image beside the output of its transposed convolution, computed for each channel separately."""
    (rows, columns), parameters = axes, format_parameters(axes)
    planes = image[None] if channel_axis is None else np.moveaxis(image, channel_axis, 0)
    output = conv_transpose_layer(
        planes[:, None],
        kernel[None, None],
        stride=(rows.stride, columns.stride),
        padding=[(axis.pad_before, axis.pad_after) for axis in axes],
        output_padding=(rows.output_padding, columns.output_padding),
        dilation=(rows.dilation, columns.dilation),
    )[:, 0]
    description = f"{_describe_sizes(rows, columns)}, computed by a transposed convolution with {parameters}."
    # Each input pixel accounts for stride × stride outputs, which divides the kernel's gain.
    mean_kernel = kernel / (rows.stride * columns.stride)
    return Figure(_draw_comparison(planes, output, mean_kernel, 0, scale, f"transposed, {parameters}"), description)
