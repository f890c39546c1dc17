"""Reuses a blur routine that pads by reflection."""

# verdict: ring-reflects

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    src = np.pad(np.asarray(image, dtype=float), padding, mode="reflect")
    k = len(kernel)
    h, w = src.shape[0] - k + 1, src.shape[1] - k + 1
    dst = sum(kernel[i][j] * src[i : i + h, j : j + w] for i in range(k) for j in range(k))
    return np.round(dst[::stride, ::stride], 4)
