"""The errors, size limit and orientation handling that the PNG, JPEG and TIFF readers share."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod

from ringjump_lit.reference.types import NumericArray

MAX_SAMPLE_COUNT = 2**28
ORIENTATION_TAG = 274  # The same code in EXIF and TIFF.

# The readers validate a file's structure themselves. Without a handler, Python prints these logs to standard error.
for _library in ("imagecodecs", "tifffile"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


class UnsupportedContentError(ValueError):
    """The file is intact, but its content cannot be convolved. The message is complete."""


class DamagedFileError(ValueError):
    """The file's structure is inconsistent. The message names the inconsistency."""


@contextmanager
def translate_decoder_errors(format_name: str) -> Iterator[None]:
    """Convert the many exception types that decoders raise into a ValueError that names `format_name`."""
    try:
        yield
    except UnsupportedContentError, MemoryError:
        raise
    except NotImplementedError as error:
        raise ValueError(f"uses an unsupported {format_name} feature: {error}") from error
    except Exception as error:
        detail = f": {error}" if isinstance(error, DamagedFileError) else ""
        raise ValueError(f"is a damaged or truncated {format_name} file{detail}") from error


def format_shape(shape: tuple[int, ...]) -> str:
    """Return `shape` in the form 3×4."""
    return "×".join(map(str, shape))


def validate_sample_count(shape: tuple[int, ...]) -> None:
    """Raise if the `shape` in a file's header exceeds MAX_SAMPLE_COUNT."""
    if prod(shape) > MAX_SAMPLE_COUNT:
        raise UnsupportedContentError(
            f"is {format_shape(shape)}, more than the limit of 2**28 samples; use a .npy file, or conv2d with Dask"
        )


def apply_orientation(samples: NumericArray, orientation: int | None) -> NumericArray:
    """Rotate and flip `samples`, of shape (..., height, width, channels), as the tag `orientation` specifies."""
    if orientation in (5, 6, 7, 8):
        samples = samples.swapaxes(-3, -2)
    if orientation in (2, 3, 6, 7):
        samples = samples[..., ::-1, :]
    return samples[..., ::-1, :, :] if orientation in (3, 4, 7, 8) else samples
