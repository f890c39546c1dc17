"""Replacing the standard streams while the code under test runs."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

MAX_CAPTURED_BYTES = 600


class _PrefixBuffer(io.RawIOBase):
    prefix = b""

    def writable(self) -> bool:
        return True

    def write(self, output: Any) -> int:
        self.prefix += bytes(output[: MAX_CAPTURED_BYTES - len(self.prefix)])
        return len(output)

    def close(self) -> None:
        """Code that closes standard output must not affect the next call."""


@contextmanager
def capture_streams() -> Iterator[_PrefixBuffer]:
    """Make standard input empty, and yield a buffer with the first `MAX_CAPTURED_BYTES` of output."""
    buffer, original_streams = _PrefixBuffer(), (sys.stdin, sys.stdout, sys.stderr)
    output = io.TextIOWrapper(buffer, "utf-8", "replace")  # type: ignore[type-var]
    sys.stdin, sys.stdout, sys.stderr = io.StringIO(), output, output
    try:
        yield buffer
    finally:
        sys.stdin, sys.stdout, sys.stderr = original_streams
        with suppress(ValueError):
            output.flush()
