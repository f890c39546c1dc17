"""Common image filter kernels, oriented for `conv2d`, which does not flip them."""

from math import ceil

import numpy as np

from ringjump_lit.core.validation import validate_integer
from ringjump_lit.reference.types import Float64Array

MAX_KERNEL_SIZE = 2001
MAX_SIGMA = MAX_KERNEL_SIZE // 6
_FIXED_KERNELS = {
    "sobel-x": [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]],
    "sobel-y": [[-1, -2, -1], [0, 0, 0], [1, 2, 1]],
    "laplace": [[0, 1, 0], [1, -4, 1], [0, 1, 0]],
    "sharpen": [[0, -1, 0], [-1, 5, -1], [0, -1, 0]],
}
NAMES = (*_FIXED_KERNELS, "box:N", "gaussian:SIGMA")


def box(side: int) -> Float64Array:
    """Return the kernel that averages `side` × `side` pixels.

    Args:
        side: The kernel's height and width, from 1 to 2001.

    Example:
        >>> box(2).tolist()
        [[0.25, 0.25], [0.25, 0.25]]
    """
    side = validate_integer("the box kernel's side", side, 1, MAX_KERNEL_SIZE)
    return np.full((side, side), 1 / side**2)


def gaussian(sigma: float) -> Float64Array:
    """Return a Gaussian kernel of radius `ceil(3 * sigma)`, whose weights sum to 1.

    Args:
        sigma: The standard deviation in pixels, from 0.01 to 333.

    Example:
        >>> gaussian(1.5).shape
        (11, 11)
    """
    if not 0.01 <= sigma <= MAX_SIGMA:
        raise ValueError(f"sigma is {sigma}; give a number from 0.01 to {MAX_SIGMA}")
    radius = ceil(3 * sigma)
    profile = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    weights: Float64Array = np.outer(profile, profile) / profile.sum() ** 2
    return weights


def is_kernel_name(text: str) -> bool:
    """Return whether `text` starts with the name of a kernel, whether or not its parameter is valid."""
    return text.lower().partition(":")[0] in (*_FIXED_KERNELS, "box", "gaussian")


def named(name: str) -> Float64Array:
    """Return the kernel called `name`.

    Args:
        name: "sobel-x", "sobel-y", "laplace", "sharpen", "box:N" or "gaussian:SIGMA".

    Example:
        >>> named("sobel-x")[1].tolist()
        [-2.0, 0.0, 2.0]
    """
    kind, _, parameter = str(name).lower().partition(":")
    if kind in _FIXED_KERNELS and not parameter:
        return np.array(_FIXED_KERNELS[kind], np.float64)
    if kind == "box" and parameter.isdecimal():
        return box(int(parameter))
    if kind == "gaussian" and parameter.replace(".", "", 1).isdecimal():
        return gaussian(float(parameter))
    raise ValueError(f"kernel is {name!r}; the names are {', '.join(NAMES)}")
