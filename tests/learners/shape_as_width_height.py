"""Unpacks the array's shape as width, height."""

# verdict: height-width-swapped

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    img, ker = np.array(image, dtype=float), np.array(kernel, dtype=float)
    width, height = img.shape
    k = ker.shape[0]
    img = np.pad(img, padding)
    out = np.zeros(((height + 2 * padding - k) // stride + 1, (width + 2 * padding - k) // stride + 1))
    for i, j in np.ndindex(out.shape):
        for a, b in np.ndindex(k, k):
            out[i, j] += img[i * stride + a, j * stride + b] * ker[a, b]
    return out.round(4)
