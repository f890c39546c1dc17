"""Grows the canvas by padding, not twice that, so only the top and left get zeros."""

# verdict: ring-two-sides

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    h, w = np.shape(image)
    k = len(kernel)
    canvas = np.zeros((h + padding, w + padding))
    canvas[padding : padding + h, padding : padding + w] = image
    windows = np.lib.stride_tricks.sliding_window_view(canvas, (k, k))
    return np.einsum("yxij,ij->yx", windows[::stride, ::stride], kernel).round(4)
