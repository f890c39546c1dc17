"""Flattens patches by column, MATLAB style, but the kernel by row, and does not round."""

# verdict: kernel-transposed not-rounded

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    x = np.pad(np.array(image, dtype=float), padding)
    k = len(kernel)
    ys, xs = range(0, x.shape[0] - k + 1, stride), range(0, x.shape[1] - k + 1, stride)
    cols = np.column_stack([x[i : i + k, j : j + k].flatten("F") for i in ys for j in xs])
    return np.dot(np.array(kernel).flatten(), cols).reshape(len(ys), len(xs))
