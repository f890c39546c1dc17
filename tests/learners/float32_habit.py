"""Converts everything to float32, out of deep-learning habit."""

# verdict: single-precision

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    x = np.pad(np.array(image, dtype=np.float32), padding)
    w = np.array(kernel, dtype=np.float32)
    k = len(w)
    return [
        [round(float((x[i : i + k, j : j + k] * w).sum()), 4) for j in range(0, x.shape[1] - k + 1, stride)]
        for i in range(0, x.shape[0] - k + 1, stride)
    ]
