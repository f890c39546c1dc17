"""Find the function that maps the stored samples of a TIFF page to measured values."""

from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
from tifffile import TiffPage

from ringjump_lit.files.decoding import DamagedFileError, UnsupportedContentError
from ringjump_lit.files.tiff_structure import Tag
from ringjump_lit.reference.types import Float64Array

_IMAGEJ_STRAIGHT_LINE = 0
_MD_GEL_LINEAR = 128
_VERTICAL_CRS_GEO_KEY = 4096


class Calibration(NamedTuple):
    """value = stored × scale + offset, with one scale and one offset for each channel."""

    scale: Float64Array
    offset: Float64Array


def _build_nonlinear_error(description: str) -> UnsupportedContentError:
    return UnsupportedContentError(
        f"has a calibration that is not linear in its stored values ({description}); save it as calibrated floats"
    )


def _parse_imagej_calibration(page: TiffPage) -> tuple[float, float]:
    metadata = page.parent.imagej_metadata
    if metadata["cf"] != _IMAGEJ_STRAIGHT_LINE:
        raise _build_nonlinear_error(f"ImageJ function cf={metadata['cf']}")
    if metadata.get("zeroclip"):
        raise _build_nonlinear_error("ImageJ zeroclip")
    if page.dtype.kind != "u":  # ImageJ calibrates only unsigned samples, and shifts signed ones on loading.
        raise NotImplementedError(f"ImageJ calibration of {page.dtype} samples")
    return metadata["c1"], metadata["c0"]


def _parse_page_calibration(page: TiffPage) -> tuple[float, float]:
    """Return the scale and the offset that apply to all channels of `page`."""
    tags = page.tags
    if "cf" in (page.parent.imagej_metadata or ()):
        return _parse_imagej_calibration(page)
    if gel := page.parent.mdgel_metadata:
        if gel["FileTag"] != _MD_GEL_LINEAR:
            raise _build_nonlinear_error("MD Gel square root")
        numerator, denominator = gel["ScalePixel"]
        return numerator / denominator, 0
    # With a vertical coordinate system, GDAL stores an elevation band's calibration in the georeferencing tags.
    is_elevation = _VERTICAL_CRS_GEO_KEY in tags.valueof(Tag.GEO_KEY_DIRECTORY, ())[4::4] and page.samplesperpixel == 1
    if is_elevation and Tag.MODEL_PIXEL_SCALE in tags and Tag.MODEL_TIEPOINT in tags:
        _, _, z_scale = tags.valueof(Tag.MODEL_PIXEL_SCALE)
        _, _, stored_z, _, _, model_z, *_ = tags.valueof(Tag.MODEL_TIEPOINT)
        if z_scale:
            return z_scale, model_z - stored_z * z_scale
    return 1, 0


def parse_calibration(page: TiffPage) -> Calibration | None:
    """Return the linear calibration of `page`, or None for the identity. Raise if it is not linear."""
    scale, offset = (np.full(page.samplesperpixel, value, np.float64) for value in _parse_page_calibration(page))
    coefficients = {"scale": scale, "offset": offset}
    for item in ElementTree.fromstring(page.tags.valueof(Tag.GDAL_METADATA) or "<GDALMetadata/>"):
        if (role := item.get("role", "").lower()) in coefficients:
            coefficients[role][int(item.attrib["sample"])] = float(item.text or "")
    if not np.isfinite([scale, offset]).all():
        raise DamagedFileError(f"a calibration coefficient is not finite: scale {scale}, offset {offset}")
    return Calibration(scale, offset) if (scale != 1).any() or offset.any() else None
