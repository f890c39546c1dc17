"""The record that every reader returns, and the conversions that the command's options apply to it."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple

import numpy as np

from ringjump_lit.core.conversion import as_array, validate_exact_integers
from ringjump_lit.reference.types import NumericArray

_LUMA_WEIGHTS = (0.299, 0.587, 0.114)


class ColorModel(Enum):
    """What a file declares about its channels."""

    UNDECLARED = auto()  # A .npy or JSON array.
    BANDS = auto()  # Grey, or independent measurements.
    RGB = auto()  # Red, green and blue, which independent bands may follow.


class AlphaMode(StrEnum):
    """The values of `--alpha`."""

    MULTIPLY = auto()
    CHANNEL = auto()


class Alpha(NamedTuple):
    """An alpha channel. `values` has the raster's shape, with a last axis of size 1 in place of the channels."""

    values: NumericArray
    opaque_value: float
    is_premultiplied: bool = False


class Raster(NamedTuple):
    """An image or a stack of images, with notes for the user on how it was read.

    Attributes:
        values: The samples, without alpha. Invalid samples are NaN.
        channel_axis: The channel axis of one page. It is -1 or None in a stack, and in a raster with `alpha`.
        stack_axes: One letter for each leading axis of a stack, such as "ZC". "Q" is an unnamed axis.
        is_8_bit: Whether the nominal range of `values` is 0 to 255, even if a conversion has made them floats.
    """

    values: NumericArray
    channel_axis: int | None = None
    stack_axes: str = ""
    color_model: ColorModel = ColorModel.UNDECLARED
    alpha: Alpha | None = None
    is_8_bit: bool = False
    notes: tuple[str, ...] = ()

    @property
    def stack_shape(self) -> tuple[int, ...]:
        return self.values.shape[: len(self.stack_axes)]

    @property
    def page_shape(self) -> tuple[int, ...]:
        """The shape of one image of the stack."""
        return self.values.shape[len(self.stack_axes) :]

    def append_note(self, note: str) -> Raster:
        """Return a copy with `note` appended to `notes`."""
        return self._replace(notes=(*self.notes, note))

    def replace_channels(self, values: NumericArray) -> Raster:
        """Return a copy that holds `values`, whose last axis is channels. That axis is removed if its size is 1."""
        if values.shape[-1] == 1:
            return self._replace(values=values[..., 0], channel_axis=None)
        return self._replace(values=values, channel_axis=-1)

    def get_channels_last(self) -> NumericArray:
        """Return `values` with the channels as the last axis, which has size 1 if there is no `channel_axis`."""
        return self.values[..., None] if self.channel_axis is None else np.moveaxis(self.values, self.channel_axis, -1)


def convert_to_float64(values: NumericArray) -> NumericArray:
    """Return a float64 copy of `values`. Raise for complex numbers, and for integers that float64 would change."""
    return validate_exact_integers("image", as_array("image", values)).astype(np.float64)


def replace_nan(raster: Raster, fill_value: float) -> Raster:
    """Return `raster` with `fill_value` in place of each NaN."""
    if raster.values.dtype.kind != "f" or np.isnan(fill_value):
        return raster
    is_nan = np.isnan(raster.values)
    if not (nan_count := np.count_nonzero(is_nan)):
        return raster
    filled = raster._replace(values=np.where(is_nan, np.float64(fill_value), raster.values))
    return filled.append_note(f"replaced {nan_count} missing values with {fill_value:g}")


def convert_to_grey(raster: Raster) -> Raster:
    """Return the unrounded Rec. 601 luma of `raster`. Undeclared channels are taken as grey or RGB, then alpha."""
    if raster.channel_axis is None:
        return raster
    channels = raster.get_channels_last()
    channel_count = channels.shape[-1]
    if raster.color_model is ColorModel.BANDS or channel_count > 4:
        raise ValueError(f"has {channel_count} bands, but --grey needs grey or RGB, with or without alpha")
    weights = _LUMA_WEIGHTS if channel_count >= 3 else (1.0,)
    luma = np.zeros(channels.shape[:-1])
    for index, weight in enumerate(weights):
        luma += convert_to_float64(channels[..., index]) * weight
    grey = raster._replace(values=luma, channel_axis=None, color_model=ColorModel.BANDS)
    return grey.append_note("--grey omitted the last channel") if channel_count > len(weights) else grey


def resolve_alpha(raster: Raster, mode: AlphaMode) -> Raster:
    """Return `raster` with its alpha multiplied into the other channels, or appended as an ordinary channel."""
    if (alpha := raster.alpha) is None:
        return raster
    channels, raster = raster.get_channels_last(), raster._replace(alpha=None)
    if mode is AlphaMode.CHANNEL:
        return raster.replace_channels(np.concatenate([channels, alpha.values], axis=-1))
    if (alpha.values == alpha.opaque_value).all():
        return raster.append_note("dropped the opaque alpha channel")
    if alpha.is_premultiplied:
        return raster.append_note("dropped the alpha channel, by which the colours are premultiplied")
    if not ((alpha.values >= 0) & (alpha.values <= alpha.opaque_value)).all():
        actual_range = f"minimum {alpha.values.min():g}, maximum {alpha.values.max():g}"
        raise ValueError(f"has alpha values outside 0 to {alpha.opaque_value:g} ({actual_range}); give --alpha channel")
    premultiplied = convert_to_float64(channels)
    with np.errstate(invalid="ignore"):  # Infinity times 0.
        premultiplied *= alpha.values / np.float64(alpha.opaque_value)
    return raster.replace_channels(premultiplied).append_note("multiplied the colours by alpha, and dropped it")
