"""Gives as_strided the strided shape but the array's own steps."""

# verdict: stride-in-size-only

import numpy as np
from numpy.lib.stride_tricks import as_strided


def conv2d(image, kernel, stride=1, padding=0):
    x = np.pad(np.array(image, dtype=float), padding)
    k = len(kernel)
    oh, ow = ((n - k) // stride + 1 for n in x.shape)
    patches = as_strided(x, shape=(oh, ow, k, k), strides=x.strides + x.strides)
    return np.tensordot(patches, kernel, axes=2).round(4)
