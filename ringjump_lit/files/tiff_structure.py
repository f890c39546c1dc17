"""Validate the structure of a TIFF file, and decode its pages.

tifffile skips unreadable tags and directories, and pads short strips. It reports these repairs only in its log,
so this module checks the same structures directly.
"""

import struct
from collections.abc import Iterator
from enum import IntEnum
from math import prod
from typing import Any, NamedTuple

import imagecodecs
import numpy as np
from tifffile import COMPRESSION, TIFF, TiffFile, TiffPage

from ringjump_lit.files.decoding import ORIENTATION_TAG, DamagedFileError, validate_sample_count
from ringjump_lit.reference.types import NumericArray


class Tag(IntEnum):
    """The tags that determine the values of an image. An unreadable one is damage."""

    NEW_SUBFILE_TYPE = 254
    IMAGE_WIDTH = 256
    IMAGE_LENGTH = 257
    BITS_PER_SAMPLE = 258
    COMPRESSION = 259
    PHOTOMETRIC = 262
    FILL_ORDER = 266
    IMAGE_DESCRIPTION = 270
    STRIP_OFFSETS = 273
    ORIENTATION = ORIENTATION_TAG
    SAMPLES_PER_PIXEL = 277
    ROWS_PER_STRIP = 278
    STRIP_BYTE_COUNTS = 279
    PLANAR_CONFIGURATION = 284
    T4_OPTIONS = 292
    PREDICTOR = 317
    COLOR_MAP = 320
    TILE_WIDTH = 322
    TILE_LENGTH = 323
    TILE_OFFSETS = 324
    TILE_BYTE_COUNTS = 325
    SUB_IFDS = 330
    EXTRA_SAMPLES = 338
    SAMPLE_FORMAT = 339
    JPEG_TABLES = 347
    YCBCR_COEFFICIENTS = 529
    YCBCR_SUBSAMPLING = 530
    REFERENCE_BLACK_WHITE = 532
    IMAGE_DEPTH = 32997
    TILE_DEPTH = 32998
    MD_FILE_TAG = 33445
    MD_SCALE_PIXEL = 33446
    MODEL_PIXEL_SCALE = 33550
    MODEL_TIEPOINT = 33922
    MODEL_TRANSFORMATION = 34264
    GEO_KEY_DIRECTORY = 34735
    GDAL_METADATA = 42112
    GDAL_NODATA = 42113


class DecodedPage(NamedTuple):
    """Stored samples, of shape (planes, height, width, channels), and a mask of those that a sparse file omits."""

    samples: NumericArray
    is_omitted: Any


_CCITT_COMPRESSIONS = (COMPRESSION.CCITTRLE, COMPRESSION.CCITTFAX3, COMPRESSION.CCITTFAX4)


def read_bytes(tiff: TiffFile, offset: int, size: int) -> bytes:
    """Return `size` bytes at `offset`. Raise if the file ends before them."""
    if offset + size > tiff.filehandle.size:
        raise DamagedFileError(f"{size} bytes at offset {offset} extend past the end of the file")
    tiff.filehandle.seek(offset)
    return bytes(tiff.filehandle.read(size))


def _validate_directory(tiff: TiffFile, offset: int) -> int:
    """Validate each entry of the directory at `offset`, and return the offset of the next directory, or 0."""
    layout = tiff.tiff
    (entry_count,) = struct.unpack(layout.tagnoformat, read_bytes(tiff, offset, layout.tagnosize))
    data = read_bytes(tiff, offset + layout.tagnosize, entry_count * layout.tagsize + layout.offsetsize)
    for code, data_type, count, value in struct.iter_unpack(layout.tagheaderformat, data[: -layout.offsetsize]):
        # The standard tells readers to skip an entry of an unknown data type.
        size = count * struct.calcsize(TIFF.DATA_FORMATS.get(data_type, "0B"))
        if not size and code in Tag and (count or code not in (Tag.IMAGE_DESCRIPTION, Tag.EXTRA_SAMPLES)):
            raise DamagedFileError(f"tag {code} has data type {data_type} and count {count}")
        (value_offset,) = struct.unpack(layout.offsetformat, value)
        if size > layout.offsetsize and not 8 <= value_offset <= tiff.filehandle.size - size:
            raise DamagedFileError(f"the value of tag {code}, at offset {value_offset}, is outside the file")
    return int(struct.unpack(layout.offsetformat, data[-layout.offsetsize :])[0])


def _iterate_pages(tiff: TiffFile, offset: int, visited: set[int]) -> Iterator[TiffPage]:
    while offset:
        if offset in visited:
            raise DamagedFileError(f"the directory at offset {offset} is linked twice")
        visited.add(offset)
        next_offset = _validate_directory(tiff, offset)
        tiff.filehandle.seek(offset)
        page = TiffPage(tiff, index=len(visited) - 1)
        yield page
        for child_offset in page.subifds or ():
            if child_offset not in visited:  # SubIFDs may also be linked to each other.
                yield from _iterate_pages(tiff, child_offset, visited)
        offset = next_offset


def load_pages(tiff: TiffFile) -> list[TiffPage]:
    """Return every page of `tiff`, including SubIFDs, after validating its directory."""
    return list(_iterate_pages(tiff, tiff.pages.first.offset, set()))


def _validate_segment(page: TiffPage, offset: int, byte_count: int, row_count: int) -> None:
    """Raise unless the strip or tile at `offset` is inside the file and holds `row_count` rows."""
    tiff, bits = page.parent, page.bitspersample
    if not offset or not byte_count or offset + byte_count > tiff.filehandle.size:
        raise DamagedFileError(f"the strip or tile of {byte_count} bytes at offset {offset} is not inside the file")
    if page.compression == COMPRESSION.JPEG and b"\xff\xd9" not in read_bytes(tiff, offset, byte_count):
        raise DamagedFileError(f"the JPEG data at offset {offset} has no end-of-image marker")
    if page.compression in (*TIFF.IMAGE_COMPRESSIONS, *_CCITT_COMPRESSIONS, COMPRESSION.LERC):
        return  # These decoders return whole rows, or raise.
    if page.compression != COMPRESSION.NONE:
        data = read_bytes(tiff, offset, byte_count)
        data = imagecodecs.bitorder_decode(data) if page.fillorder == 2 else data
        byte_count = len(TIFF.DECOMPRESSORS[page.compression](data, out=prod(page.chunks) * page.dtype.itemsize))
    *_, interleaved_count = page.shaped
    pixel_bits = sum(bits) if isinstance(bits, tuple) else bits * interleaved_count
    expected = row_count * (((page.tilewidth or page.imagewidth) * pixel_bits + 7) // 8)
    if byte_count < expected:
        raise DamagedFileError(f"the strip or tile at offset {offset} holds {byte_count} of {expected} bytes")


def _validate_segments(page: TiffPage) -> Any:
    """Validate each strip or tile, and return a mask of the omitted ones that broadcasts to `page.shaped`."""
    validate_sample_count(page.chunks)
    segment_count = prod(page.chunked)
    if (listed_count := min(len(page.dataoffsets), len(page.databytecounts))) < segment_count:
        raise DamagedFileError(f"a page lists {listed_count} of its {segment_count} strips or tiles")
    is_omitted = np.zeros(page.shaped if 0 in page.dataoffsets else (1,) * 5, bool)
    for index, offset, byte_count in zip(range(segment_count), page.dataoffsets, page.databytecounts):
        _, (channel, z, y, x, _), (depth, height, width, _) = page.decode(None, index)
        if offset or byte_count:
            row_count = (min(depth, page.imagedepth - z) - 1) * height + min(height, page.imagelength - y)
            _validate_segment(page, offset, byte_count, row_count)
        else:
            is_omitted[channel, z : z + depth, y : y + height, x : x + width] = True
    return is_omitted


def _decode_lerc(page: TiffPage) -> Any:
    """Return the samples in `page.shaped`, with NaN where LERC's mask is false. tifffile returns 0 there."""
    samples = np.full(page.shaped, page.fillvalue, page.dtype)
    for index, offset, byte_count in zip(range(prod(page.chunked)), page.dataoffsets, page.databytecounts):
        if not byte_count:
            continue
        _, (channel, z, y, x, _), (_, _, width, interleaved_count) = page.decode(None, index)
        segment, is_valid = imagecodecs.lerc_decode(read_bytes(page.parent, offset, byte_count), masks=True)
        # Writers encode the bytes in the file's byte order.
        segment = segment.view(page.dtype.newbyteorder(page.parent.byteorder))
        if is_valid is not None and is_valid.ndim == 3:  # With a mask for each channel, the channels come first.
            segment, is_valid = np.moveaxis(segment, 0, -1), np.moveaxis(is_valid, 0, -1)
        segment = segment.reshape(len(segment), width, -1)
        is_valid = np.ones_like(segment[..., :1], bool) if is_valid is None else np.atleast_3d(is_valid)
        if segment.shape[-1] == interleaved_count - 1:  # libtiff stores a binary alpha channel as the mask.
            segment = np.dstack([segment, is_valid * np.uint8(255)])
        elif not is_valid.all():
            samples = samples if samples.dtype.kind == "f" else samples.astype(np.float64)
            segment = np.where(is_valid, segment, np.nan)
        region = samples[channel, z, y : y + (page.tilelength or page.rowsperstrip), x : x + width]
        if len(segment) < len(region):
            raise DamagedFileError(f"the strip or tile at offset {offset} holds {len(segment)} of {len(region)} rows")
        region[...] = segment[: len(region), : region.shape[1]]
    return samples


def _interleave_channels(samples: Any) -> Any:
    """Convert (..., separate channels, depth, height, width, interleaved channels) to DecodedPage's shape."""
    *_, separate_count, _, height, width, interleaved_count = samples.shape
    return np.moveaxis(samples, -5, -1).reshape(-1, height, width, separate_count * interleaved_count)


def decode_page(page: TiffPage, contiguous_count: int = 1) -> DecodedPage:
    """Decode `page`. If `contiguous_count` exceeds 1, its directory describes that many consecutive images."""
    if page.compression not in TIFF.DECOMPRESSORS:
        raise NotImplementedError(f"compression {getattr(page.compression, 'name', page.compression)}")
    if page.dtype is None:
        raise NotImplementedError(f"sample format {page.sampleformat} with {page.bitspersample} bits")
    is_omitted = _validate_segments(page)
    if contiguous_count > 1:
        data = read_bytes(page.parent, page.dataoffsets[0], contiguous_count * page.nbytes)
        samples = np.frombuffer(data, page.dtype.newbyteorder(page.parent.byteorder)).astype(page.dtype, copy=False)
    else:
        samples = _decode_lerc(page) if page.compression == COMPRESSION.LERC else page.asarray()
    samples = samples.reshape(contiguous_count, *page.shaped)
    return DecodedPage(_interleave_channels(samples), _interleave_channels(is_omitted))
