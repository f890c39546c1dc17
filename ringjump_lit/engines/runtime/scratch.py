"""Scratch memory for compiled code, which each calling thread reuses from call to call."""

import threading

import numpy as np

from ringjump_lit.reference.types import NumericArray

_MAX_RETAINED_ELEMENTS = 2**20
_buffers = threading.local()


def get_scratch(element_count: int, dtype: str, thread_count: int = 1) -> NumericArray:
    """Return at least `element_count` elements of arbitrary content for each thread, aligned to a cache line."""
    retained: NumericArray | None = getattr(_buffers, dtype, None)
    if retained is not None and len(retained) >= element_count * thread_count:
        return retained
    buffer = np.zeros(element_count * thread_count + 16, dtype)
    aligned = buffer[-buffer.ctypes.data % 64 // buffer.itemsize :]
    if element_count <= _MAX_RETAINED_ELEMENTS:
        setattr(_buffers, dtype, aligned)
    return aligned


def release_scratch() -> None:
    """Free the scratch memory of the calling thread."""
    vars(_buffers).clear()
