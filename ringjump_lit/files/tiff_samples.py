"""Convert the stored samples of a TIFF page to the values that they represent."""

from typing import Any

import numpy as np
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG, TiffPage

from ringjump_lit.files.decoding import UnsupportedContentError, apply_orientation
from ringjump_lit.files.raster import Alpha, ColorModel, Raster, convert_to_float64
from ringjump_lit.files.tiff_calibration import parse_calibration
from ringjump_lit.files.tiff_structure import Tag, decode_page, read_bytes
from ringjump_lit.reference.types import NumericArray

_JPEG_COMPRESSIONS = (COMPRESSION.OJPEG, COMPRESSION.JPEG, COMPRESSION.ALT_JPEG, COMPRESSION.JPEG_LOSSY)
_JFIF_RATIONALS = {
    Tag.YCBCR_COEFFICIENTS: (0.299, 0.587, 0.114),
    Tag.REFERENCE_BLACK_WHITE: (0, 255, 128, 255, 128, 255),
}
_JP2_SYCC_BOX = b"colr\x01\0\0\0\0\0\x12"


def is_georeferenced(page: TiffPage) -> bool:
    """Return whether `page` has GeoTIFF coordinates."""
    return Tag.MODEL_TIEPOINT in page.tags or Tag.MODEL_TRANSFORMATION in page.tags


def _is_decoded_as_rgb(page: TiffPage) -> bool:
    """Return whether the codec of a YCbCr `page` converts to RGB: JPEG does, and JPEG 2000 if it declares sYCC."""
    if page.planarconfig != PLANARCONFIG.CONTIG or page.extrasamples:
        return False
    header = read_bytes(page.parent, page.dataoffsets[0], min(page.databytecounts[0], 128))
    return page.compression in _JPEG_COMPRESSIONS or _JP2_SYCC_BOX in header


def _convert_ycbcr_to_rgb(page: TiffPage, samples: NumericArray) -> NumericArray:
    from PIL import Image

    for tag, expected in _JFIF_RATIONALS.items():
        rationals = page.tags.valueof(tag)
        if rationals and not np.allclose(rationals[::2], np.multiply(rationals[1::2], expected), rtol=5e-3):
            raise NotImplementedError(f"YCbCr whose {tag.name}, {rationals}, differs from JFIF's")
    if samples.dtype != np.uint8 or samples.shape[-1] != 3 or page.is_subsampled:
        raise NotImplementedError(f"YCbCr of {samples.shape[-1]} {samples.dtype} bands, subsampling {page.subsampling}")
    image = Image.frombytes("YCbCr", (page.imagewidth, samples.size // (3 * page.imagewidth)), samples.tobytes())
    return np.asarray(image.convert("RGB")).reshape(samples.shape)


def _apply_photometric(page: TiffPage, samples: NumericArray, is_calibrated: bool) -> Raster:
    """Apply the photometric interpretation of `page` to `samples`, which exclude alpha."""
    photometric = page.photometric if Tag.PHOTOMETRIC in page.tags else PHOTOMETRIC.MINISBLACK
    bands, rgb = (Raster(samples, -1, color_model=model) for model in (ColorModel.BANDS, ColorModel.RGB))
    # On measured data, a look-up table or an inversion affects only the display.
    is_measured = is_calibrated or page.parent.is_imagej or samples.dtype.kind not in "bu"
    match photometric:
        case PHOTOMETRIC.MINISBLACK:
            return bands
        case PHOTOMETRIC.RGB:
            return rgb
        case PHOTOMETRIC.YCBCR:
            return rgb if _is_decoded_as_rgb(page) else rgb._replace(values=_convert_ycbcr_to_rgb(page, samples))
        case PHOTOMETRIC.PALETTE | PHOTOMETRIC.MINISWHITE if is_measured:
            return bands.append_note("ignored its display look-up table")
        case PHOTOMETRIC.PALETTE if samples.shape[-1] == 1:
            palette = page.colormap.T
            # TIFF stores an 8-bit palette multiplied by 256 or 257.
            if not (palette % 256).any() or not (palette % 257).any():
                palette = (palette >> 8).astype(np.uint8)
            return rgb._replace(values=palette[samples[..., 0].astype(np.intp)])
        case PHOTOMETRIC.MINISWHITE if samples.shape[-1] == 1 and EXTRASAMPLE.ASSOCALPHA not in page.extrasamples:
            inverted = ~samples if samples.dtype == bool else 2**page.bitspersample - 1 - samples
            return bands._replace(values=inverted).append_note("inverted it, because it is tagged as white at zero")
    name = "CMYK" if photometric == PHOTOMETRIC.SEPARATED else getattr(photometric, "name", photometric)
    raise UnsupportedContentError(f"has the colour model {name}; convert it to grey or RGB")


def _find_nodata(page: TiffPage, samples: NumericArray) -> Any:
    """Return a mask of the `samples` that equal the page's GDAL_NODATA value."""
    if not (text := page.tags.valueof(Tag.GDAL_NODATA)):
        return np.False_
    nodata = float(text.replace(",", "."))
    if samples.dtype.kind != "f":
        return samples == nodata
    if np.isnan(nodata):
        return np.isnan(samples)
    # The extreme value of the dtype is a common choice, and is often written with only a few digits.
    if abs(nodata) > (threshold := float(np.finfo(samples.dtype).max) * 0.99):
        return samples < -threshold if nodata < 0 else samples > threshold
    return samples == samples.dtype.type(nodata)


def _build_alpha(page: TiffPage, values: NumericArray, is_premultiplied: bool) -> Alpha:
    if page.bitspersample > 8 and values.max() == 255 and np.isin(values, (0, 255)).all():
        return Alpha(values, 255, is_premultiplied)  # GDAL writes 255 for opaque even in wider dtypes.
    value_bits = page.bitspersample - 1 if values.dtype.kind == "i" else page.bitspersample
    return Alpha(values, 1 if values.dtype.kind == "f" else 2**value_bits - 1, is_premultiplied)


def read_page(page: TiffPage, mask_page: TiffPage | None, contiguous_count: int) -> tuple[Raster, int]:
    """Return a raster of shape (planes, height, width, channels), and the number of samples that were set to NaN."""
    samples, is_omitted = decode_page(page, contiguous_count)
    is_invalid = _find_nodata(page, samples)
    # GDAL omits the tiles that are all zero if there is no GDAL_NODATA value.
    if Tag.GDAL_NODATA in page.tags or not is_georeferenced(page):
        is_invalid = is_invalid | is_omitted
    if mask_page is not None:
        is_invalid = is_invalid | (decode_page(mask_page).samples == 0)

    orientation = page.tags.valueof(Tag.ORIENTATION)
    channels, alpha = list(range(samples.shape[-1])), None
    for index, kind in enumerate(page.extrasamples, len(channels) - len(page.extrasamples)):
        if kind in (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA) and index > 0:
            alpha_values = apply_orientation(samples[..., [channels.pop(index)]], orientation)
            alpha = _build_alpha(page, alpha_values, is_premultiplied=kind == EXTRASAMPLE.ASSOCALPHA)
            samples, is_invalid = samples[..., channels], np.broadcast_to(is_invalid, samples.shape)[..., channels]
            break

    calibration = parse_calibration(page)
    raster = _apply_photometric(page, samples, is_calibrated=calibration is not None)
    values, invalid_count = raster.values, 0
    is_8_bit = values.dtype == np.uint8 and calibration is None
    if is_invalid.any():
        is_invalid = np.broadcast_to(is_invalid, values.shape)
        values = convert_to_float64(np.where(is_invalid, 0, values))
        values[is_invalid], invalid_count = np.nan, int(np.count_nonzero(is_invalid))
    if calibration is not None:
        with np.errstate(all="ignore"):
            values = convert_to_float64(values) * calibration.scale[channels] + calibration.offset[channels]
        raster = raster.append_note("applied its linear calibration")
    return raster._replace(values=apply_orientation(values, orientation), alpha=alpha, is_8_bit=is_8_bit), invalid_count
