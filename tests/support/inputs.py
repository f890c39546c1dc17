"""Random arrays of many layouts, values and dtypes, for the property tests."""

import numpy as np
from hypothesis import strategies as st


def copy_unaligned(array):
    copy = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    copy[:] = array
    return copy


LAYOUTS = {
    "plain": lambda a: a,
    "fortran": np.asfortranarray,
    "rows reversed": lambda a: a[::-1].copy()[::-1],
    "columns reversed": lambda a: a[:, ::-1].copy()[:, ::-1],
    "last axis reversed": lambda a: a[..., ::-1].copy()[..., ::-1],
    "every other": lambda a: a.repeat(2, 0).repeat(2, 1)[::2, ::2],
    "cropped": lambda a: np.pad(a, 1, constant_values=1)[(slice(1, -1),) * a.ndim],
    "broadcast": lambda a: np.broadcast_to(a[:1], a.shape),
    "unaligned": copy_unaligned,
}


def generate_with_special_values(rng, shape):
    special_values = rng.choice([np.nan, np.inf, -np.inf, 0.0, -0.0], shape)
    return np.where(rng.random(shape) < 0.03, special_values, rng.normal(size=shape))


VALUES = {
    "ordinary": lambda rng, shape, digits: rng.normal(size=shape) * 10,
    "ties": lambda rng, shape, digits: rng.normal(size=shape).round(digits),
    "binary ties": lambda rng, shape, digits: rng.integers(-9, 9, shape) / 2**digits,
    "large": lambda rng, shape, digits: rng.normal(size=shape) * 10.0 ** rng.integers(3, 9),
    "extreme": lambda rng, shape, digits: 10.0 ** rng.uniform(-320, 308, shape),
    "non-finite": lambda rng, shape, digits: generate_with_special_values(rng, shape),
}


generators = st.integers(0, 2**32).map(np.random.default_rng)


def generate_pixels(rng, shape, dtype):
    dtype = np.dtype(dtype)
    if dtype.kind in "fb":
        return (rng.normal(size=shape) * 50 * (rng.random(shape) < 0.7)).astype(dtype)
    limits = np.iinfo(dtype)
    return rng.integers(max(limits.min, -(2**53)), min(limits.max, 2**53), shape).astype(dtype)


KERNELS = {
    "dense": lambda rng, shape: rng.normal(size=shape),
    "integer": lambda rng, shape: rng.integers(-3, 4, shape) / rng.choice([1, 16, 64]),
    "separable": lambda rng, shape: np.outer(*(rng.normal(size=size) for size in shape)),
    "binomial": lambda rng, shape: np.outer(*(rng.integers(-6, 7, size) for size in shape)) / 256,
    "box": lambda rng, shape: np.full(shape, rng.choice([1 / np.prod(shape), -1 / 64, 0.00005])),
}
