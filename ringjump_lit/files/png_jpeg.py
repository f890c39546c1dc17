"""Read PNG and JPEG files at their stored bit depth, with the orientation tag applied."""

import io
import re
import zlib
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import imagecodecs
import numpy as np
from PIL.Image import Exif
from PIL.PngImagePlugin import PngImageFile

from ringjump_lit.files.decoding import (
    ORIENTATION_TAG,
    DamagedFileError,
    UnsupportedContentError,
    apply_orientation,
    translate_decoder_errors,
    validate_sample_count,
)
from ringjump_lit.files.raster import Alpha, ColorModel, Raster
from ringjump_lit.reference.types import NumericArray

_PNG_SIGNATURE_SIZE = 8
_PNG_BIT_DEPTH_OFFSET = 24
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_JPEG_END_MARKER = b"\xff\xd9"
_JPEG_FRAME_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


class _JpegSegment(NamedTuple):
    marker: int
    payload: bytes


def _build_raster(samples: NumericArray, orientation: int | None) -> Raster:
    """Return the raster of decoded grey or RGB `samples`. A second or fourth channel is alpha."""
    samples, alpha = apply_orientation(np.atleast_3d(samples), orientation), None
    if samples.shape[-1] in (2, 4):
        samples, alpha = samples[..., :-1], Alpha(samples[..., -1:], np.iinfo(samples.dtype).max)
    color_model = ColorModel.RGB if samples.shape[-1] == 3 else ColorModel.BANDS
    raster = Raster(samples, color_model=color_model, alpha=alpha, is_8_bit=samples.dtype == np.uint8)
    return raster.replace_channels(samples)


def _iterate_png_chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Yield the type and all bytes of each chunk up to IEND, after verifying its CRC."""
    offset, chunk_type = _PNG_SIGNATURE_SIZE, b""
    while chunk_type != b"IEND":
        end = offset + 12 + int.from_bytes(data[offset : offset + 4])
        if end > len(data):
            raise DamagedFileError(f"the chunk at byte {offset} extends past the end of the file")
        chunk, chunk_type = memoryview(data)[offset:end], data[offset + 4 : offset + 8]
        if zlib.crc32(chunk[4:-4]) != int.from_bytes(chunk[-4:]):
            raise DamagedFileError(f"the chunk at byte {offset} has a wrong CRC")
        yield chunk_type, chunk
        offset = end


def read_png(file: BinaryIO) -> Raster:
    """Read a PNG file. Pillow parses only the header, because it truncates 16-bit colour and fills missing rows."""
    with translate_decoder_errors("PNG"):
        data, has_exif = file.read(), False
        retained: list[bytes | memoryview] = [data[:_PNG_SIGNATURE_SIZE]]
        for chunk_type, chunk in _iterate_png_chunks(data):
            if chunk_type == b"pCAL":
                raise NotImplementedError("calibration in a pCAL chunk")
            is_text = chunk_type in (b"tEXt", b"zTXt", b"iTXt")
            is_exif = chunk_type == b"eXIf" or (is_text and b"type exif" in bytes(chunk[:40]))
            has_exif |= is_exif
            if is_exif or not is_text:  # The decoders reject long text chunks.
                retained.append(chunk)
        data = b"".join(retained)
        header = PngImageFile(io.BytesIO(data))
        validate_sample_count((header.height, header.width, 3 if header.mode == "P" else len(header.getbands())))
        if header.n_frames > 1:
            raise UnsupportedContentError(f"is an animation of {header.n_frames} frames; save each as a separate file")
        # libpng expands a palette to RGB, and a tRNS chunk to an alpha channel.
        samples, bit_depth = np.atleast_3d(imagecodecs.png_decode(data)), data[_PNG_BIT_DEPTH_OFFSET]
        if bit_depth < 8 and header.mode != "P":
            samples[..., 0] //= 255 // (2**bit_depth - 1)  # libpng scales these grey levels to 0 to 255.
        # getexif() decodes the whole image in search of a late EXIF chunk.
        return _build_raster(samples, header.getexif().get(ORIENTATION_TAG) if has_exif else None)


def _parse_jpeg_segments(data: bytes) -> tuple[list[_JpegSegment], int]:
    """Return the segments of the first image in `data`, and the offset of its end marker."""
    segments: list[_JpegSegment] = []
    offset = 2
    while match := _JPEG_MARKER.search(data, offset):
        if match[0] == _JPEG_END_MARKER:
            return segments, match.start()
        offset = match.end() + int.from_bytes(data[match.end() : match.end() + 2])
        segments.append(_JpegSegment(match[0][1], data[match.end() + 2 : offset]))
    raise DamagedFileError("the end-of-image marker is missing")


def _decode_complete_jpeg(data: bytes, is_progressive: bool) -> NumericArray:
    """Decode `data`, which excludes the end marker, and raise if its scan data is incomplete.

    libjpeg fills missing blocks with mid-grey. Appended bytes change the decoded image only in that case.
    """
    samples: NumericArray = imagecodecs.jpeg8_decode(data + _JPEG_END_MARKER)
    if is_progressive or np.isin(samples[-1, -1], (128, 2048)).all():
        extended = imagecodecs.jpeg8_decode(data + bytes(range(255)) + _JPEG_END_MARKER)
        if not np.array_equal(samples, extended):
            raise DamagedFileError("the scan data is incomplete")
    return samples


def read_jpeg(file: BinaryIO) -> Raster:
    """Read the first image of an 8-bit or 12-bit JPEG file."""
    with translate_decoder_errors("JPEG"):
        data, exif = file.read(), Exif()
        segments, end_offset = _parse_jpeg_segments(data)
        frame = next(segment for segment in segments if segment.marker in _JPEG_FRAME_MARKERS)
        channel_count = frame.payload[5]
        validate_sample_count((int.from_bytes(frame.payload[1:3]), int.from_bytes(frame.payload[3:5]), channel_count))
        if channel_count not in (1, 3):
            color_model = "CMYK" if channel_count == 4 else f"of {channel_count} components"
            raise UnsupportedContentError(f"has the colour model {color_model}; convert it to grey or RGB")
        exif.load(next((segment.payload for segment in segments if segment.payload.startswith(b"Exif\0")), b""))
        samples = _decode_complete_jpeg(data[:end_offset], is_progressive=frame.marker % 4 == 2)
        raster = _build_raster(samples, exif.get(ORIENTATION_TAG))
    # Cameras append previews and depth maps to the photograph.
    has_more_images = data.find(b"\xff\xd8\xff", end_offset) > 0
    return raster.append_note("read only the first of its images") if has_more_images else raster
