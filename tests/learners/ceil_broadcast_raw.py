"""Rounds the size up, so the last slice is too small for the kernel, and does not round."""

# verdict: overhang-kept not-rounded

import math

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    x = np.pad(np.array(image, dtype=float), padding)
    k = len(kernel)
    oh = math.ceil((x.shape[0] - k) / stride + 1)
    ow = math.ceil((x.shape[1] - k) / stride + 1)
    out = np.zeros((oh, ow))
    for i in range(oh):
        for j in range(ow):
            patch = x[i * stride : i * stride + k, j * stride : j * stride + k]
            out[i, j] = patch.ravel() @ np.ravel(kernel)
    return out
