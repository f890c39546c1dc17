"""Converting the value that a backend returned to nested lists of floats, for planes and layers alike."""

import math
import reprlib
from contextlib import suppress
from numbers import Number
from typing import Any

import numpy as np

from ringjump_lit.spec.backends.protocol import CallReply
from ringjump_lit.spec.status import Defect, Status


class _MalformedResultError(ValueError):
    def __init__(self, value: Any, expected: str, defect: Defect) -> None:
        super().__init__(f"returned {reprlib.repr(value)} instead of {expected}")
        self.defect = defect


def _convert_to_floats(value: Any, rank: int, is_outermost: bool = False) -> Any:
    # NumPy gives the bfloat16 of other packages the kind V.
    if type(value) is np.ndarray and value.ndim == rank and value.dtype.kind in "fiuV":
        return value.astype(np.float64).tolist()
    value = value.tolist() if hasattr(value, "tolist") else value
    if not rank and isinstance(value, Number) and not isinstance(value, complex | bool):
        return float(value)  # type: ignore[arg-type]
    if not rank or not isinstance(value, list | tuple):
        if is_outermost:
            defect = Defect.NONE if value is None else Defect.ELLIPSIS if value is ... else Defect.OTHER
            raise _MalformedResultError(value, "an array of numbers", defect)
        expected = "a row of the output" if rank else "a number as an output element"
        raise _MalformedResultError(value, expected, Defect.NONE_ELEMENT if value is None else Defect.OTHER)
    if rank == 1:
        return [element if type(element) is float else _convert_to_floats(element, 0) for element in value]
    rows = []
    for index, row in enumerate(value):
        rows.append(_convert_to_floats(row, rank - 1))
        if len(rows[-1]) != len(rows[0]):
            raise ValueError(f"returned ragged rows: row 0 has length {len(rows[0])}, row {index} has {len(rows[-1])}")
    return rows


def decode_result(value: Any, rank: int | None, max_elements: int) -> CallReply:
    """Return the reply for a call that returned `value`. A `rank` of None accepts any number of axes."""
    if rank is None:
        with suppress(ValueError, TypeError):
            value = value if hasattr(value, "tolist") else np.asarray(value)
        rank = getattr(value, "ndim", 1) or 1
    with suppress(TypeError, LookupError):
        shape = tuple(value.shape)[:rank] if hasattr(value, "shape") else (len(value), len(value[0]))
        if len(shape) == rank and math.prod(shape) > max_elements:
            message = f"returned shape {'×'.join(map(str, shape))}, which is far larger than expected"
            return CallReply(status=Status.MALFORMED, message=message, defect=Defect.TOO_LARGE, shape=shape)
    try:
        return CallReply(status=Status.RETURNED, result=_convert_to_floats(value, rank, is_outermost=True))
    except (ValueError, TypeError, OverflowError) as error:  # Converting an element to float may raise these too.
        defect = error.defect if isinstance(error, _MalformedResultError) else Defect.OTHER
        return CallReply(status=Status.MALFORMED, message=str(error), defect=defect)


def add_contained_plane(reply: CallReply, value: Any, max_elements: int) -> None:
    """Add to `reply` the plane that `value` has first in a tuple or among axes of size 1, and its subscript."""
    with suppress(Exception):
        subscript = ""
        if isinstance(value, tuple) and np.ndim(value[0]) > 1:
            value, subscript = value[0], "[0]"
        if np.ndim(value) == 2:
            value = np.asarray(value)
        else:  # Lists raise here, since they accept no such subscript.
            subscript += f"[{', '.join(':' if size > 1 else '0' for size in value.shape)}]"
        plane = decode_result(value.squeeze(), 2, max_elements)
        if plane["status"] is Status.RETURNED:
            reply["contained"], reply["subscript"] = plane["result"], subscript
