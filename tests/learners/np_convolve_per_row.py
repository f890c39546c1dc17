"""Sums np.convolve over the rows, unaware that it reverses each kernel row."""

# verdict: kernel-mirrored

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    x = np.pad(np.array(image, dtype=float), padding)
    out = []
    for top in range(0, len(x) - len(kernel) + 1, stride):
        line = sum(np.convolve(x[top + i], taps, mode="valid") for i, taps in enumerate(kernel))
        out.append(line[::stride])
    return np.round(out, 4)
