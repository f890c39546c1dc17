"""Computes eight columns at a time and has no loop for the columns left over."""

# verdict: tile-tail-lost

import numpy as np

LANES = 8


def conv2d(image, kernel, stride=1, padding=0):
    x = np.pad(np.array(image, dtype=float), padding)
    k = len(kernel)
    oh, ow = (x.shape[0] - k) // stride + 1, (x.shape[1] - k) // stride + 1
    out = np.zeros((oh, ow))
    lanes = min(LANES, ow)
    for block in range(ow // lanes):
        cols = block * lanes + np.arange(lanes)
        for a, b in np.ndindex(k, k):
            out[:, cols] += kernel[a][b] * x[a::stride][:oh, cols * stride + b]
    return out.round(4)
