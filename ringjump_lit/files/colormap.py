"""Colour scales, and the conversion of an array to an 8-bit image for viewing."""

from typing import BinaryIO, Literal, NamedTuple

import numpy as np
from PIL import Image

from ringjump_lit.core.errors import ArgumentValueError
from ringjump_lit.files.raster import Raster
from ringjump_lit.reference.types import Float64Array, NumericArray

ScaleOption = tuple[float, float] | Literal["full"] | None
OUTLIER_FRACTION = 0.02  # The fraction of a large output's nonzero values that may lie outside its scale.

_BLUE_WHITE_ORANGE = np.array([(0, 40, 90), (0, 114, 178), (255, 255, 255), (213, 94, 0), (90, 30, 0)])
# 255 levels, so that zero is white. Saturation rises steeply, because most outputs of an edge filter are small.
_DIVERGING_PALETTE = np.stack(
    [np.interp(np.linspace(0, 1, 255), [0, 0.3, 0.5, 0.7, 1], channel) for channel in _BLUE_WHITE_ORANGE.T], axis=1
).round()
_GREY_PALETTE = np.arange(256).repeat(3).reshape(256, 3)
_NON_FINITE_COLOR = (255, 0, 255)
_UINT8_RANGE = np.array([[0, 255]], np.uint8)


class ColorScale(NamedTuple):
    """The values at the two ends of a palette."""

    low: float
    high: float

    @property
    def is_symmetric(self) -> bool:
        return self.low == -self.high

    def format_caption(self, is_rgb: bool) -> str:
        if self.is_symmetric and not is_rgb:
            return f"blue {self.low:.4g}, white 0, orange {self.high:.4g}"
        return f"black {self.low:.4g}, {'grey 0, ' if self.is_symmetric else ''}white {self.high:.4g}"


def _build_scale(max_magnitude: float, is_symmetric: bool) -> ColorScale:
    high = max_magnitude or 1.0
    return ColorScale(-high if is_symmetric else 0.0, high)


def compute_full_scale(values: NumericArray) -> ColorScale:
    """Return the scale from zero to the largest finite value, or a symmetric scale if any value is negative."""
    is_finite = np.isfinite(values)
    low, high = (float(reduce(values, initial=0, where=is_finite)) for reduce in (np.min, np.max))
    return _build_scale(max(-low, high), low < 0)


def select_image_scale(image: NumericArray) -> ColorScale:
    return ColorScale(0, 255) if image.dtype == np.uint8 else compute_full_scale(image)


def parse_scale(scale: ScaleOption, values: NumericArray) -> ColorScale | None:
    """Return the colour scale that the option `scale` requests for `values`, or None if `scale` is None."""
    if scale is None:
        return None
    if isinstance(scale, str) and scale == "full":
        return compute_full_scale(values)
    limits = np.ravel(scale)
    if limits.dtype.kind not in "iuf" or limits.size != 2 or not -np.inf < limits[0] < limits[1] < np.inf:
        raise ArgumentValueError("scale", f'is {scale!r}; give "full", or finite (low, high) with low < high')
    return ColorScale(*map(float, limits))


def select_output_scale(
    output: NumericArray, image: NumericArray, kernel: Float64Array, scale: ScaleOption
) -> ColorScale:
    """Return `scale` if it is set, the image's scale if `kernel` sums to 1, or else a scale fitted to `output`."""
    if requested_scale := parse_scale(scale, output):
        return requested_scale
    if abs(kernel.sum() - 1) < 0.01:
        return select_image_scale(image)
    full_scale = compute_full_scale(output)
    # The sampling step is odd, so that it does not alias with stripes. The zeros of flat regions are excluded.
    magnitudes = np.abs(output[:: len(output) // 400 | 1, :: output.shape[1] // 400 | 1])
    magnitudes = magnitudes[(magnitudes > full_scale.high * 1e-9) & (magnitudes < np.inf)]
    if magnitudes.size < 400 or (kernel >= 0).all():
        return full_scale
    return _build_scale(float(np.quantile(magnitudes, 1 - OUTLIER_FRACTION)), full_scale.is_symmetric)


def select_color_channels(values: NumericArray) -> NumericArray:
    """Return the grey plane or the RGB channels of the channels-last array `values`, without alpha."""
    if values.shape[2] > 4:
        raise ValueError(f"the image has {values.shape[2]} channels; at most 4 can be drawn")
    return values[..., 0] if values.shape[2] < 3 else values[..., :3]


def apply_colormap(values: NumericArray, scale: ColorScale) -> Image.Image:
    """Return grey or RGB `values` as an 8-bit RGB image."""
    palette = _DIVERGING_PALETTE if scale.is_symmetric and values.ndim == 2 else _GREY_PALETTE
    with np.errstate(all="ignore"):
        low, high = scale.low / 2, scale.high / 2  # Halved, so that their difference cannot overflow.
        normalized = np.clip((values * 0.5 - low) / (high - low), 0, 1)
        levels = np.rint(normalized * (len(palette) - 1)).astype(np.uint8)
    image, is_non_finite = Image.fromarray(levels), ~np.isfinite(values)
    if values.ndim == 2:
        image.putpalette(palette.astype(np.uint8).tobytes())
        image = image.convert("RGB")
    if is_non_finite.any():
        image.paste(_NON_FINITE_COLOR, mask=Image.fromarray(np.atleast_3d(is_non_finite).any(axis=2)))
    return image


def describe_hidden_channels(raster: Raster) -> list[str]:
    """Return a note if `select_color_channels` omits a channel of `raster`."""
    channel_count = raster.get_channels_last().shape[-1]
    return [f"the last of its {channel_count} channels is not drawn"] if channel_count in (2, 4) else []


def write_png(file: BinaryIO, result: Raster, image: Raster, kernel: Float64Array, scale: ScaleOption) -> list[str]:
    """Write `result`, the convolution of `image` with `kernel`, and return notes that describe the colour scale."""
    values = select_color_channels(result.get_channels_last())
    image_range = _UINT8_RANGE if image.is_8_bit else select_color_channels(image.get_channels_last())
    color_scale = select_output_scale(values, image_range, kernel, scale)
    apply_colormap(values, color_scale).save(file, "PNG", compress_level=1)
    minimum, maximum = np.fmin.reduce(values, None), np.fmax.reduce(values, None)
    notes = [f"values {minimum:g} to {maximum:g}, drawn as {color_scale.format_caption(values.ndim == 3)}"]
    if not np.isfinite(values).all():
        notes.append("NaN and infinity are magenta")
    return notes + describe_hidden_channels(result)
