"""Thins the windows with [::stride], which only thins the rows."""

# verdict: stride-one-axis

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    k = np.array(kernel, dtype=float)
    view = np.lib.stride_tricks.sliding_window_view(np.pad(image, padding), k.shape)
    return (view[::stride] * k).sum(axis=(2, 3)).round(4)
