"""Calls out.round(4) as though it worked in place."""

# verdict: not-rounded

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    x = np.pad(np.array(image, dtype=float), padding)
    k = len(kernel)
    patches = np.lib.stride_tricks.sliding_window_view(x, (k, k))[::stride, ::stride]
    out = patches.reshape(*patches.shape[:2], k * k) @ np.ravel(kernel)
    out.round(4)
    return out
