"""Pastes the image onto a square canvas sized by len(image)."""

# verdict: square-assumed

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    n, f = len(image), len(kernel)
    canvas = np.zeros((n + 2 * padding, n + 2 * padding))
    canvas[padding : padding + n, padding : padding + n] = image
    starts = range(0, len(canvas) - f + 1, stride)
    return np.round([[np.sum(canvas[r : r + f, c : c + f] * kernel) for c in starts] for r in starts], 4)
