"""Building a case from an entry that matches the schema, with the validation that a schema cannot express."""

from typing import Any

import numpy as np

from ringjump_lit.api.conv_layer import compute_layer_shape
from ringjump_lit.core.errors import ArgumentError, ArgumentValueError
from ringjump_lit.core.validation import Shape, parse_padding, parse_pair
from ringjump_lit.reference.types import Float64Array
from ringjump_lit.ring import Grid
from ringjump_lit.spec.cases.case import AnyCase, Case
from ringjump_lit.spec.cases.layer import LayerCall
from ringjump_lit.spec.cases.plane import PlaneCall
from ringjump_lit.spec.options import LAYER_TIERS


def _parse_array(entry: dict[str, Any], field: str, rank: int) -> Float64Array:
    try:
        array = np.array(entry[field], np.float64)
    except ValueError, OverflowError:
        raise ArgumentValueError(field, "has lists of unequal lengths, or a number that overflows float64") from None
    if array.ndim != rank or not array.size:
        raise ArgumentValueError(field, f"has shape {array.shape}; give a non-empty {rank}-D array")
    return array


def _validate_grid(field: str, grid: Grid) -> None:
    if not grid or not grid[0]:
        raise ArgumentValueError(field, "is empty")
    for row_number, row in enumerate(grid, 1):
        if len(row) != len(grid[0]):
            raise ArgumentValueError(field, f"row {row_number} has {len(row)} numbers, but row 1 has {len(grid[0])}")
        if any(type(element) is int and abs(element) > 2**53 for element in row):
            raise ArgumentValueError(field, f"row {row_number} has an integer beyond ±2**53; write it as a float")


def _parse_plane_call(entry: dict[str, Any]) -> tuple[PlaneCall, Shape | None]:
    """Return the call and the shape of its result. A call that must raise has no shape, and is not validated."""
    stride, padding = entry.get("stride", 1), entry.get("padding", 0)
    call = PlaneCall(entry["image"], entry["kernel"], stride, padding, entry.get("dtype"), entry.get("kernel_dtype"))
    if entry["expected"] == "refused":
        return call, None
    for field in ("image", "kernel", "expected"):
        _validate_grid(field, entry[field])
    for field, dtype in zip(("image", "kernel"), call.dtypes):
        array = np.array(entry[field])
        with np.errstate(all="ignore"):
            if dtype != "float64" and not np.array_equal(array.astype(dtype), array, equal_nan=True):
                raise ArgumentValueError("dtype", f"{dtype} cannot represent every element of {field}")
    return call, tuple(axis.output_size for axis in call.axes)


def _parse_layer_call(entry: dict[str, Any]) -> tuple[LayerCall, Shape]:
    x, weight = _parse_array(entry, "x", 4), _parse_array(entry, "weight", 4)
    bias = _parse_array(entry, "bias", 1) if "bias" in entry else None
    output_padding = None
    if entry["tier"] == "transposed":
        output_padding = parse_pair("output_padding", entry.get("output_padding", 0), 0)
    elif "output_padding" in entry:
        raise ArgumentValueError("output_padding", f"belongs to tier transposed, but tier is {entry['tier']}")
    stride, dilation = (parse_pair(field, entry.get(field, 1), 1) for field in ("stride", "dilation"))
    padding_y, padding_x = parse_padding(entry.get("padding", 0))
    call = LayerCall(x, weight, bias, stride, (padding_y, padding_x), dilation, entry.get("groups", 1), output_padding)
    try:
        return call, compute_layer_shape(x.shape, weight.shape, bias, **call.keywords)
    except ArgumentError as error:
        raise ArgumentValueError("weight" if error.parameter == "kernel" else error.parameter, error.reason) from error


def parse_case(entry: dict[str, Any]) -> AnyCase:
    """Return the case for `entry`, or raise an `ArgumentError` whose `parameter` is the invalid field."""
    tier = entry.get("tier", "core")
    call, shape = _parse_layer_call(entry) if tier in LAYER_TIERS else _parse_plane_call(entry)
    expected = None if shape is None else _parse_array(entry, "expected", len(shape))
    if expected is not None and expected.shape != shape:
        raise ArgumentValueError("expected", f"has shape {expected.shape}, but the arguments give shape {shape}")
    return Case(entry["id"], entry["rule"], entry["why"], tier, (call, expected))
