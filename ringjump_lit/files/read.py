"""Detect the format of an input, and dispatch to its reader."""

import ast
import io
import json
import re
import sys
from enum import StrEnum
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ringjump_lit.core.conversion import as_array
from ringjump_lit.files.csv_dialect import Dialect
from ringjump_lit.files.csv_values import parse_matrix
from ringjump_lit.files.raster import Raster, replace_nan

MAX_TEXT_BYTES = 2**26
MAX_PIPE_BYTES = 2**28


class FileFormat(StrEnum):
    PNG = "PNG"
    JPEG = "JPEG"
    TIFF = "TIFF"
    NPY = "NumPy"
    TEXT = "text"


_SIGNATURES = {
    FileFormat.PNG: rb"\x89PNG",
    FileFormat.JPEG: rb"\xff\xd8\xff",
    FileFormat.TIFF: rb"II[*+]\0|MM\0[*+]",
    FileFormat.NPY: rb"\x93NUMPY",
}
# Several of these formats are text, and would otherwise be parsed as a matrix below a title.
_UNSUPPORTED_SIGNATURES = {
    "FITS": rb"SIMPLE  =",
    "ESRI grid": rb"(?i)(\xef\xbb\xbf)?\s*(ncols|nrows|byteorder)[ \t]+\w+\s+(ncols|nrows|layout)\s",
    "GRASS grid": rb"north:.*\s+south:",
    "Surfer grid": rb"DSAA\s",
    "Netpbm (PBM, PGM or PPM)": rb"P[1-6Ff]\s+(#.*\n\s*)*\d+ +\d+\s|P7\s+WIDTH",
    "Matrix Market": rb"%%MatrixMarket",
    "NRRD": rb"NRRD000",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"(?s)BM.{4}\0{4}",
    "WebP": rb"(?s)RIFF.{4}WEBP",
    "DICOM": rb"(?s).{128}DICM[\0\2]",
    "HDF5 or netCDF": rb"\x89HDF|CDF[\1\2\5]",
    "gzip": rb"\x1f\x8b",
    "zip (.xlsx, .ods or .npz)": rb"PK\x03\x04",
    "UTF-16 text": rb"\xff\xfe|\xfe\xff",
}
_UNSUPPORTED_SUFFIXES = {
    **dict.fromkeys([".pbm", ".pgm", ".ppm", ".pnm"], "Netpbm (PBM, PGM or PPM)"),
    **dict.fromkeys([".adf", ".bil", ".flt"], "ESRI grid"),
}
# Image files often have the suffix of another image format, so the signature decides among these.
_IMAGE_FORMATS = (FileFormat.PNG, FileFormat.JPEG, FileFormat.TIFF)
FORMATS_BY_SUFFIX: dict[str, tuple[FileFormat, ...]] = {
    **dict.fromkeys([".png", ".jpg", ".jpeg", ".tif", ".tiff"], _IMAGE_FORMATS),
    **dict.fromkeys([".csv", ".tsv", ".txt", ".dat", ".json"], (FileFormat.TEXT,)),
    ".npy": (FileFormat.NPY,),
}


def is_literal(argument: str) -> bool:
    """Return whether a command-line `argument` is a matrix literal, and not a path."""
    return argument.lstrip().startswith("[") and not Path(argument[:200]).exists()


def _parse_literal(argument: str) -> Raster:
    try:
        rows = ast.literal_eval(argument.strip())
    except SyntaxError, ValueError, RecursionError:
        raise ValueError("is not a 2-D array literal, such as '[[1,0],[0,-1]]'") from None
    return Raster(as_array("rows", rows))


def _read_npy(file: BinaryIO, path: Path | None) -> Raster:
    try:
        # Memory-mapping reads only the header, so a false shape cannot allocate memory.
        values = np.load(path, mmap_mode="r") if path else np.load(file)
    except (ValueError, EOFError, OverflowError) as error:
        raise ValueError(f"is a truncated or damaged .npy file, or holds objects: {error}") from error
    end_offset = values.offset + values.nbytes if path else file.tell()
    raster = Raster(values, is_8_bit=values.dtype == np.uint8)
    return (
        raster.append_note("skipped data after its first array") if file.seek(0, io.SEEK_END) > end_offset else raster
    )


def _parse_json(text: str, dialect: Dialect) -> Raster:
    if re.search(r"\bnull\b", text):
        dialect.require_missing_option("null is not a number")
        text = text.replace("null", "NaN ")  # The same length, so that an error's column is right.
    try:
        values = as_array("rows", json.loads(text))
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno}, column {error.colno}: invalid JSON: {error.msg}") from None
    except RecursionError:
        raise ValueError("is nested too deeply to be an array of numbers") from None
    if np.count_nonzero(np.isinf(values)) > text.count("Infinity"):
        raise ValueError("has a number that is too large for float64")
    return Raster(values)


def _read_text(file: BinaryIO, suffix: str, dialect: Dialect) -> Raster:
    if (byte_count := file.seek(0, io.SEEK_END)) > MAX_TEXT_BYTES:
        raise ValueError(f"is text of more than {MAX_TEXT_BYTES >> 20} MiB ({byte_count:,} bytes); save it as .npy")
    file.seek(0)
    # A byte that is not UTF-8 is harmless in a title, and is an error in a number.
    text = file.read().decode("utf-8-sig", "replace")
    is_json = suffix == ".json" or re.match(r"\s*\[\s*\[", text)
    return _parse_json(text, dialect) if is_json else parse_matrix(text, dialect)


def _detect_format(header: bytes, suffix: str) -> FileFormat:
    """Return the format of a file that starts with `header`. Raise if it is unsupported or contradicts `suffix`."""
    file_format = next((key for key, pattern in _SIGNATURES.items() if re.match(pattern, header)), FileFormat.TEXT)
    if file_format is FileFormat.TEXT:
        matches = (name for name, pattern in _UNSUPPORTED_SIGNATURES.items() if re.match(pattern, header))
        if name := next(matches, _UNSUPPORTED_SUFFIXES.get(suffix, "unknown binary" if b"\0" in header else None)):
            raise ValueError(f"has an unsupported format: {name}; give PNG, JPEG, TIFF, .npy, or JSON or CSV in UTF-8")
    if file_format not in FORMATS_BY_SUFFIX.get(suffix, [file_format]):
        raise ValueError(f"is named {suffix}, but holds {file_format} data; rename it")
    return file_format


def _read_file(file: BinaryIO, path: Path | None, dialect: Dialect) -> Raster:
    header, suffix = file.read(512), path.suffix.lower() if path else ""
    file.seek(0)
    if not header:
        raise ValueError("is empty")
    # The image decoders are imported on demand, because their import is slow.
    match file_format := _detect_format(header, suffix):
        case FileFormat.TEXT:
            return _read_text(file, suffix, dialect)
        case FileFormat.NPY:
            return _read_npy(file, path)
        case FileFormat.TIFF:
            from ringjump_lit.files.tiff import read_tiff

            return read_tiff(file)
        case FileFormat.PNG | FileFormat.JPEG:
            from ringjump_lit.files.png_jpeg import read_jpeg, read_png

            return read_png(file) if file_format is FileFormat.PNG else read_jpeg(file)


def _read_pipe(pipe: BinaryIO, dialect: Dialect) -> Raster:
    buffer = io.BytesIO()
    while chunk := pipe.read(2**20):
        buffer.write(chunk)
        if buffer.tell() > MAX_PIPE_BYTES:
            raise ValueError(f"is more than {MAX_PIPE_BYTES >> 20} MiB; save it as a file first")
    buffer.seek(0)
    return _read_file(buffer, None, dialect)


def read_raster(argument: str, dialect: Dialect) -> Raster:
    """Read a path, "-" for standard input, or a matrix literal. `dialect.missing` replaces NaN in every format."""
    if is_literal(argument):
        raster = _parse_literal(argument)
    elif argument == "-":
        raster = _read_pipe(sys.stdin.buffer, dialect)
    else:
        path = Path(argument)
        with path.open("rb") as file:
            raster = _read_file(file, path, dialect) if path.is_file() else _read_pipe(file, dialect)
    return raster if dialect.missing is None else replace_nan(raster, dialect.missing)
