"""Write a result to a file, or format it for a terminal."""

import json
from collections.abc import Iterator
from math import prod
from typing import BinaryIO

import numpy as np

from ringjump_lit.core.formatting import align_columns
from ringjump_lit.files.raster import Raster

OUTPUT_SUFFIXES = (".npy", ".csv", ".json", ".tif", ".tiff", ".png")
MAX_GRID_SIZE = 40
GRID_SIGNIFICANT_DIGITS = 6


def validate_output_format(suffix: str, raster: Raster) -> None:
    """Raise if a file with `suffix` cannot hold the axes of `raster`."""
    if raster.stack_axes and suffix in (".csv", ".png"):
        raise ValueError(f"has {prod(raster.stack_shape)} pages; give -o with .tif, .npy or .json")
    if suffix == ".csv" and raster.channel_axis is not None:
        count = raster.values.shape[raster.channel_axis]
        raise ValueError(f"has {count} channels, which CSV cannot hold; give --grey, or -o with .npy, .tif or .json")


def write_raster(file: BinaryIO, suffix: str, raster: Raster) -> None:
    """Write the exact values of `raster`. `suffix` is any of OUTPUT_SUFFIXES except ".png"."""
    if suffix == ".npy":
        np.save(file, raster.values)
    elif suffix == ".csv":
        file.writelines(f"{','.join(map(repr, row.tolist()))}\n".encode() for row in raster.values)
    elif suffix == ".json":
        for index, row in enumerate(raster.values):
            file.write((",\n " if index else "[").encode() + json.dumps(row.tolist()).encode())
        file.write(b"]\n")
    else:
        from ringjump_lit.files.tiff import write_tiff

        write_tiff(file, raster)


def _format_number(value: float, show_all_digits: bool) -> str:
    if not show_all_digits:
        digit_count = max(GRID_SIGNIFICANT_DIGITS, len(f"{abs(value):.0f}"))  # The integer part is never shortened.
        value = float(f"{value:.{digit_count}g}")
    return repr(value).removesuffix(".0")


def format_grid(raster: Raster, show_all_digits: bool) -> Iterator[str]:
    """Yield the lines of an aligned grid for each page and channel, cropped to MAX_GRID_SIZE rows and columns."""
    planes, axis_names = raster.values, ["page" if axis in "QI" else axis for axis in raster.stack_axes]
    if raster.channel_axis is not None:
        planes, axis_names = np.moveaxis(planes, raster.channel_axis, -3), [*axis_names, "channel"]
    for index in np.ndindex(planes.shape[:-2]):
        if index:
            yield ", ".join(f"{name} {position}" for name, position in zip(axis_names, index)) + ":"
        cropped = planes[index][:MAX_GRID_SIZE, :MAX_GRID_SIZE]
        cells = [[_format_number(value, show_all_digits) for value in row] for row in cropped.tolist()]
        yield from align_columns(cells)
        if cropped.shape != planes.shape[-2:]:
            yield "(only the top-left corner is shown; give -o, or a pipe, for the full result)"
