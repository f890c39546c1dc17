"""Crops the full correlation, which has no more than k - 1 zeros a side to offer."""

# verdict: ring-capped

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    x = np.array(image, dtype=float)
    h, w = x.shape
    k = len(kernel)
    full = np.zeros((h + k - 1, w + k - 1))
    for a in range(k):
        for b in range(k):
            full[k - 1 - a : k - 1 - a + h, k - 1 - b : k - 1 - b + w] += kernel[a][b] * x
    trim = max(k - 1 - padding, 0)
    return full[trim : full.shape[0] - trim : stride, trim : full.shape[1] - trim : stride].round(4)
