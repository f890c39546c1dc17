"""Checks that the kernel fits the image before the padding is added."""

# verdict: fit-checked-before-ring

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    x, w = np.asarray(image, dtype=float), np.asarray(kernel, dtype=float)
    if x.ndim != 2 or w.ndim != 2:
        raise ValueError("image and kernel must be 2-D")
    if w.shape[0] > min(x.shape):
        raise ValueError(f"kernel {w.shape} is larger than image {x.shape}")
    view = np.lib.stride_tricks.sliding_window_view(np.pad(x, padding), w.shape)
    return np.sum(view[::stride, ::stride] * w, axis=(-2, -1)).round(4)
