"""Converting an image or a kernel to an array of real numbers, or raising an error that says why it is not one."""

import struct
import sys
from decimal import Decimal
from itertools import chain, starmap
from numbers import Integral, Real
from reprlib import repr as short_repr
from typing import Any

import numpy as np

from ringjump_lit.core.errors import ArgumentTypeError, ArgumentValueError
from ringjump_lit.reference.types import Float64Array, NumericArray

MAX_EXACT_INTEGER = 2**53
_FLOAT64 = np.dtype(np.float64)
_USER_DEFINED_DTYPE = 2  # A value of `np.dtype.isbuiltin`.
_SEQUENCES = (list, tuple)
_SEQUENCE_TYPES = frozenset(_SEQUENCES)


def as_array(name: str, value: Any) -> NumericArray:
    """Return the argument `value` as an array of real numbers. An array is not copied."""
    if type(value) is not np.ndarray:
        if isinstance(value, _SEQUENCES):
            return _convert_lists(name, value)
        value = _convert_array_like(name, value)
    array: NumericArray = value
    if array.dtype.kind == "O":
        return _convert_elements(name, array.tolist())
    validate_dtype(name, array.dtype)
    return array


def validate_dtype(name: str, dtype: np.dtype) -> None:
    """Raise `TypeError` unless `dtype` is one of NumPy's own float, integer or bool types."""
    if dtype.isbuiltin == _USER_DEFINED_DTYPE:  # Its `kind` says nothing about its bit layout.
        raise ArgumentTypeError(
            name, f"has dtype {dtype}, which is not built into NumPy; pass {name}.astype(np.float64)"
        )
    if dtype.kind not in "fbiu":
        remedy = "pass its .real or abs()" if dtype.kind == "c" else "convert it to numbers"
        raise ArgumentTypeError(name, f"has dtype {dtype}, which is not real numbers; {remedy}")


def as_weights(kernel: Any, name: str = "kernel") -> Float64Array:
    """Return `kernel` as a C-contiguous float64 array."""
    if type(kernel) is not np.ndarray or kernel.dtype is not _FLOAT64:
        kernel = validate_exact_integers(name, as_array(name, kernel))
    return np.asarray(kernel, _FLOAT64, "C")


def can_be_inexact(dtype: np.dtype) -> bool:
    """Return whether `dtype` has integers that float64 cannot represent."""
    return dtype.itemsize == 8 and dtype.kind in "iu"


def validate_exact_integers(name: str, array: NumericArray) -> NumericArray:
    """Return `array`, or raise if it has an integer beyond ±2**53. This reads every element of a 64-bit array."""
    if can_be_inexact(array.dtype) and array.size:
        unbroadcast = array[tuple(slice(None if stride else 1) for stride in array.strides)]
        for extreme in (unbroadcast.min(), unbroadcast.max()):
            _validate_element(f"an element of {name}", extreme)
    return array


def as_engine_input(image: NumericArray, name: str = "image") -> NumericArray:
    """Return `image` with no float type wider than float64, and no integer that float64 cannot represent."""
    if image.itemsize <= 8:
        return validate_exact_integers(name, image)
    with np.errstate(all="ignore"):
        return image.astype(np.float64)


def get_engine_dtype(dtype: np.dtype) -> np.dtype:
    """Return the dtype that `as_engine_input` gives an array of `dtype`."""
    return dtype if dtype.itemsize <= 8 else _FLOAT64


def get_dask_shape(name: str, dask_array: Any) -> tuple[int, ...]:
    """Return the shape of `dask_array`, or raise if it is unknown or the dtype is not of real numbers."""
    if np.isnan(dask_array.shape).any():
        raise ArgumentValueError(
            name, f"has shape {dask_array.shape}, with chunks of unknown size; call its compute_chunk_sizes() first"
        )
    as_array(name, np.empty(0, dask_array.dtype))
    return tuple(dask_array.shape)


def infer_list_shape(nested: Any) -> tuple[int, ...]:
    """Return the shape of nested lists from their first items alone."""
    shape: list[int] = []
    while isinstance(nested, _SEQUENCES) and nested and len(shape) < 4:
        shape.append(len(nested))
        nested = nested[0]
    return tuple(shape)


def is_instance(value: Any, module: str, class_name: str) -> bool:
    """Return `isinstance` without importing `module`. It is safe while another thread imports `module`."""
    return isinstance(value, getattr(sys.modules.get(module), class_name, ()))


def has_masked_elements(value: Any) -> bool:
    """Return whether `value` has a true element in a `mask` attribute, which `np.asarray` would drop."""
    # `getattr` would also find an xarray coordinate or a pandas column named "mask".
    has_mask = hasattr(type(value), "mask") or "mask" in getattr(value, "__dict__", ())
    return has_mask and not callable(value.mask) and bool(np.any(value.mask))


def find_dask_array(value: Any) -> Any:
    """Return the Dask array that `value` is, or wraps as an xarray does, or None."""
    if is_instance(value, "dask.array", "Array"):
        return value
    is_wrapper = hasattr(type(value), "__dask_graph__") and hasattr(type(value), "data")
    return value.data if is_wrapper and is_instance(value.data, "dask.array", "Array") else None


def _convert_array_like(name: str, value: Any) -> NumericArray:
    if is_instance(value, "PIL.Image", "Image") and value.mode in ("P", "PA"):
        reason = f"is a Pillow image in mode {value.mode!r}, whose values are palette indices"
        raise ArgumentValueError(name, f"{reason}; call .convert('RGB') or .convert('L') first")
    if has_masked_elements(value):
        remedy = ".filled(value)" if hasattr(value, "filled") else "np.where(x.mask, value, x.data)"
        raise ArgumentValueError(name, f"has masked elements; choose their value with {remedy}")
    array = np.asarray(value)
    if array.ndim == 0:
        hint = ", such as ringjump_lit.kernels.named(...) returns" if name == "kernel" else ""
        raise ArgumentTypeError(name, f"is {short_repr(value)}; give rows of numbers or an array{hint}")
    return array


def _convert_lists(name: str, nested: Any) -> NumericArray:
    """Pack rectangular lists of Python numbers with `struct`, and validate any other lists element by element."""
    shape, rows = [len(nested)], nested
    while len(shape) < 4 and _are_equal_length_rows(rows):
        shape.append(len(rows[0]))
        if type(rows[0][0]) in (float, int, bool):
            packed = _pack_rows(rows)
            if packed is None:
                break
            return packed.reshape(shape)
        rows = list(chain.from_iterable(rows))
    return _convert_elements(name, nested)


def _are_equal_length_rows(rows: Any) -> bool:
    return _SEQUENCE_TYPES.issuperset(map(type, rows)) and len(set(map(len, rows))) == 1 and bool(rows[0])


def _pack_rows(rows: Any) -> NumericArray | None:
    """Return rows of equal length as one flat array, or None if they may hold an invalid element."""
    try:
        # Summing is the fastest type check: a complex or masked element changes the type of the total.
        if type(sum(map(sum, rows))) not in (float, int):
            return None
        packed = np.frombuffer(b"".join(starmap(struct.Struct(f"{len(rows[0])}d").pack, rows)))
    except TypeError, ValueError, ArithmeticError, struct.error:
        return None
    may_be_inexact = (packed >= float(MAX_EXACT_INTEGER)) | (packed <= -float(MAX_EXACT_INTEGER))
    return None if np.count_nonzero(may_be_inexact) else packed


def _validate_element(path: str, element: Any) -> None:
    if isinstance(element, np.timedelta64) or not isinstance(element, Real | Decimal | np.bool_):
        raise ArgumentTypeError(path, f"is {short_repr(element)}, which is not a real number; give an int or float")
    if isinstance(element, Integral) and abs(int(element)) > MAX_EXACT_INTEGER:
        reason = f"is {short_repr(int(element))}, beyond ±2**53, where float64 skips integers"
        raise ArgumentValueError(path, f"{reason}; convert it to float yourself if that is acceptable")


def _convert_elements(path: str, nested: Any) -> NumericArray:
    """Convert `nested` recursively. `path` is its expression in error messages, such as `image[2]`."""
    if not isinstance(nested, _SEQUENCES):
        if isinstance(nested, str | bytes | bytearray) or not np.iterable(nested):
            _validate_element(path, nested)
            return np.array(float(nested))
        return validate_exact_integers(path, as_array(path, nested))
    if path.count("[") > 4:
        raise ArgumentValueError(path, f"is {short_repr(nested)}, nested too deeply; give rows of numbers")
    item_types = set(map(type, nested))
    if all(issubclass(item_type, float | np.floating) for item_type in item_types):
        return np.array(nested, dtype=np.float64)
    if len(item_types) == 1 and issubclass(item_types.pop(), np.integer):
        return validate_exact_integers(path, as_array(path, np.array(nested)))
    items = [_convert_elements(f"{path}[{index}]", item) for index, item in enumerate(nested)]
    for index, item in enumerate(items):
        if item.shape != items[0].shape:
            lengths = f"row {index} is {_format_length(item)}, but row 0 is {_format_length(items[0])}"
            raise ArgumentValueError(path, f"is ragged: {lengths}; make all rows equally long")
    return np.array(items, dtype=np.float64)


def _format_length(item: NumericArray) -> str:
    return f"{'×'.join(map(str, item.shape))} long" if item.ndim else "a single number"
