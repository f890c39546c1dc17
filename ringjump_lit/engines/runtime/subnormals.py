"""IEEE 754 arithmetic on a thread that flushes subnormal numbers to zero."""

# `torch.set_flush_denormal(True)` and libraries built with -ffast-math set the FTZ and DAZ flags, which
# are per thread and affect Python, NumPy and compiled code alike. Worker threads inherit the flags of
# the call that starts them, so clearing them for the call clears them for the workers too.

import ctypes
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps

# Built from its bits, because the literal 5e-324 may itself be flushed when this file is compiled.
_MIN_SUBNORMAL: float = struct.unpack("<d", (1).to_bytes(8, "little"))[0]
_FENV_BUFFER_BYTES = 256  # Larger than `fenv_t` on every platform.


def flushes_subnormals() -> bool:
    """Whether the current thread treats subnormal operands or results as zero."""
    return not _MIN_SUBNORMAL + _MIN_SUBNORMAL


@cache
def _load_c_library() -> ctypes.CDLL:
    return ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)


@contextmanager
def _disable_flushing() -> Iterator[None]:
    library = _load_c_library()
    if sys.platform == "win32":
        denormal_mask = 0x03000000  # _MCW_DN; the value 0 is _DN_SAVE.
        control_word = library._controlfp(0, 0)
        try:
            library._controlfp(0, denormal_mask)
            yield
        finally:
            library._controlfp(control_word, denormal_mask)
    else:
        # FE_DFL_ENV is a macro: the address of a symbol on macOS, and the pointer -1 in glibc and musl.
        default_environment = library._FE_DFL_ENV if sys.platform == "darwin" else ctypes.c_void_p(-1)
        saved_environment = ctypes.create_string_buffer(_FENV_BUFFER_BYTES)
        library.fegetenv(saved_environment)
        try:
            library.fesetenv(default_environment)
            yield
        finally:
            library.fesetenv(saved_environment)


def preserve_subnormals[**Parameters, Result](function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Decorate `function` to run with flushing disabled, and to restore the caller's mode afterwards."""

    @wraps(function)
    def call_without_flushing(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        if not flushes_subnormals():
            return function(*args, **kwargs)
        with _disable_flushing():
            return function(*args, **kwargs)

    return call_without_flushing
