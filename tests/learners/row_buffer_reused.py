"""Clears and refills one row list, and appends that same list each time."""

# verdict: rows-aliased

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    x = np.pad(np.array(image, dtype=float), padding)
    k = len(kernel)
    result, row = [], []
    for top in range(0, x.shape[0] - k + 1, stride):
        row.clear()
        for left in range(0, x.shape[1] - k + 1, stride):
            row.append(round(float(np.vdot(x[top : top + k, left : left + k], kernel)), 4))
        result.append(row)
    return result
