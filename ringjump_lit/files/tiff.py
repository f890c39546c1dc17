"""Read and write TIFF files: one image, or a stack with named axes."""

import json
import uuid
from math import prod
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import tifffile
from tifffile import TiffFile, TiffPage

from ringjump_lit.files.decoding import (
    DamagedFileError,
    UnsupportedContentError,
    format_shape,
    translate_decoder_errors,
    validate_sample_count,
)
from ringjump_lit.files.raster import ColorModel, Raster
from ringjump_lit.files.tiff_samples import is_georeferenced, read_page
from ringjump_lit.files.tiff_structure import load_pages
from ringjump_lit.reference.types import NumericArray

# These formats can refer to other files. Each input is read for its own pages only.
_SINGLE_FILE_OPTIONS: dict[str, Any] = {"_multifile": False, "is_mmstack": False, "is_ndtiff": False}


class _StackLayout(NamedTuple):
    """The pages in row-major order of the stack, and how many consecutive images each page describes."""

    pages: list[TiffPage]
    contiguous_count: int
    shape: tuple[int, ...]
    axes: str


def _select_image_pages(all_pages: list[TiffPage]) -> list[TiffPage]:
    """Return the pages that are not overviews, thumbnails or masks. Raise unless they can form one stack."""
    candidates = [page for page in all_pages if not page.is_mask]
    pages = [page for page in candidates if not page.is_reduced] or candidates[:1]
    kinds = dict.fromkeys(f"{format_shape(page.shape)} {page.dtype}" for page in pages)
    if len(kinds) > 1 or len({(page.photometric, page.extrasamples) for page in pages}) > 1:
        raise UnsupportedContentError(
            f"holds images that differ in shape, dtype or colour model ({', '.join(list(kinds)[:3])}); "
            "save the required image as a separate file"
        )
    return pages


def _parse_declared_page_count(tiff: TiffFile, page: TiffPage) -> int:
    """Return the number of images like `page` that ImageJ's or tifffile's description declares, or 1."""
    if tiff.is_imagej and not tiff.is_ome:  # In an OME-TIFF set, the count may include other files.
        metadata = tiff.imagej_metadata
        # Bio-Formats counts the samples of a pixel as channels.
        if page.samplesperpixel > 1 and metadata.get("channels") == page.samplesperpixel:
            return int(metadata.get("frames", 1) * metadata.get("slices", 1))
        plane_count = prod(metadata.get(key, 1) for key in ("frames", "slices", "channels"))
        return int(max(metadata.get("images", 1), plane_count))
    if (page.shaped_description or "").startswith("{"):
        shape = tuple(json.loads(page.shaped_description).get("shape", ()))
        if shape[-page.ndim :] == page.shape:  # Otherwise, an editor has resized the image and kept the description.
            return int(prod(shape[: -page.ndim]))
    return 1


def _find_stack_layout(tiff: TiffFile, pages: list[TiffPage]) -> _StackLayout:
    """Arrange `pages` along the axes that the metadata declares. Raise if a declared page is missing."""
    first = pages[0]
    declared_count = _parse_declared_page_count(tiff, first)
    validate_sample_count((declared_count, *first.shape) if declared_count > 1 else first.shape)
    series = tiff.series[0]
    # ImageJ, MetaMorph and others write a single directory for a stack of consecutive images.
    contiguous_count = series.size // first.size if len(pages) == 1 and series.is_truncated else 1
    page_count = len(pages) * contiguous_count
    if contiguous_count == 1:
        if any(page is None for each_series in tiff.series for page in each_series):
            raise DamagedFileError("its metadata declares pages that the file does not hold")
        by_offset, series_offsets = {page.offset: page for page in pages}, [page.offset for page in series]
        if sorted(series_offsets) == sorted(by_offset):
            pages = [by_offset[offset] for offset in series_offsets]
    if page_count < declared_count:
        raise DamagedFileError(f"its metadata declares {declared_count} pages, but the file holds {page_count}")
    validate_sample_count((page_count, *first.shape))
    plane_count = page_count * first.imagedepth
    named = [(size, axis) for size, axis in zip(series.shape, series.axes) if size > 1 and axis not in "YXS"]
    if prod(size for size, _ in named) != plane_count:
        named = [(plane_count, "Q")] if plane_count > 1 else []
    return _StackLayout(pages, contiguous_count, tuple(size for size, _ in named), "".join(axis for _, axis in named))


def _stack_planes(arrays: list[NumericArray], stack_shape: tuple[int, ...]) -> NumericArray:
    planes = np.concatenate(arrays) if len(arrays) > 1 else arrays[0]
    return planes.reshape(*stack_shape, *planes.shape[1:])


def read_tiff(file: BinaryIO) -> Raster:
    """Read a TIFF file of any bit depth, with calibration applied and NaN for invalid samples."""
    with translate_decoder_errors("TIFF"), TiffFile(file, **_SINGLE_FILE_OPTIONS) as tiff:
        all_pages = load_pages(tiff)
        pages = _select_image_pages(all_pages)
        masks = [page for page in all_pages if page.is_mask and not page.is_reduced]
        if len(masks) not in (0, len(pages)):
            raise UnsupportedContentError(f"has {len(masks)} masks for {len(pages)} pages")
        mask_by_offset = {page.offset: mask for page, mask in zip(pages, masks)}
        layout = _find_stack_layout(tiff, pages)
        results = [read_page(page, mask_by_offset.get(page.offset), layout.contiguous_count) for page in layout.pages]
        rasters = [raster for raster, _ in results]
        raster = rasters[0].replace_channels(_stack_planes([each.values for each in rasters], layout.shape))
    notes = list(dict.fromkeys(note for each in rasters for note in each.notes))
    if invalid_count := sum(count for _, count in results):
        notes.append(f"read {invalid_count} no-data or masked values as NaN")
    if is_georeferenced(pages[0]):
        notes.append("the result is not georeferenced")
    if layout.axes:
        notes.append(f"read {prod(layout.shape)} pages")
    if alphas := [each.alpha for each in rasters if each.alpha]:
        values = _stack_planes([alpha.values for alpha in alphas], layout.shape)
        opaque_value = max(alpha.opaque_value for alpha in alphas if alpha.values.any()) if values.any() else 1
        raster = raster._replace(alpha=alphas[0]._replace(values=values, opaque_value=opaque_value))
    return raster._replace(stack_axes=layout.axes, notes=tuple(notes))


def write_tiff(file: BinaryIO, raster: Raster) -> None:
    """Write `raster` with its axes. A last channel axis becomes samples, none of them alpha; any other, pages."""
    values, axes = raster.values, raster.stack_axes + "YX"
    options: dict[str, Any] = {"photometric": "minisblack"}
    if raster.channel_axis is not None:
        channel_count = values.shape[raster.channel_axis]
        if channel_count == 1:
            values = values.squeeze(raster.channel_axis)
        elif raster.channel_axis in (-1, 2):
            is_undeclared_rgb = raster.color_model is ColorModel.UNDECLARED and channel_count == 3
            is_rgb = raster.color_model is ColorModel.RGB or is_undeclared_rgb
            axes += "S"
            options = {
                "photometric": "rgb" if is_rgb else "minisblack",
                "planarconfig": "contig",
                "extrasamples": ["unspecified"] * (channel_count - (3 if is_rgb else 1)),
            }
        else:
            values, axes = np.moveaxis(values, raster.channel_axis, 0), "QYX"
    # Microscopy software reads the time, depth and channel axes from OME-XML. ImageJ's format has no float64.
    is_ome = bool(raster.stack_axes) and len(set(raster.stack_axes) & set("TZC")) == len(raster.stack_axes)
    # tifffile's default UUID contains the machine's MAC address.
    metadata = {"axes": axes, "UUID": str(uuid.uuid4())} if is_ome else {"axes": axes}
    tifffile.imwrite(file, values, ome=is_ome, metadata=metadata, **options)
