"""Allocates the strided map but visits every position, and overruns it."""

# verdict: stride-ignored

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    x = np.pad(np.array(image, dtype=float), padding)
    h, w = x.shape
    k = len(kernel)
    out = np.zeros(((h - k) // stride + 1, (w - k) // stride + 1))
    for i in range(h - k + 1):
        for j in range(w - k + 1):
            out[i, j] = round((x[i : i + k, j : j + k] * kernel).sum(), 4)
    return out
