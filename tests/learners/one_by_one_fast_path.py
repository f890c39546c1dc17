"""Treats a 1×1 kernel as plain scaling, before stride and padding are applied."""

# verdict: pointwise-shortcut

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def conv2d(image, kernel, stride=1, padding=0):
    x, w = np.asarray(image, dtype=float), np.asarray(kernel, dtype=float)
    if w.size == 1:  # no need to build windows for a scalar
        return np.round(x * w.item(), 4)
    patches = sliding_window_view(np.pad(x, padding), w.shape)[::stride, ::stride]
    return np.round(np.tensordot(patches, w), 4)
