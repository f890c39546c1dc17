"""Sizes the map with np.ceil, so the last window runs off the padded array."""

# verdict: overhang-kept

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    x = np.pad(np.array(image, dtype=float), padding)
    k = len(kernel)
    shape = np.ceil((np.array(x.shape) - k) / stride + 1).astype(int)
    out = np.empty(shape)
    taps = np.arange(k)
    for i in range(shape[0]):
        for j in range(shape[1]):
            patch = x[np.ix_(i * stride + taps, j * stride + taps)]
            out[i, j] = np.vdot(patch, kernel)
    return out.round(4)
