"""Stops the range of window positions at n - k, which range leaves out."""

# verdict: exact-fit-dropped

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    a = np.pad(np.array(image, dtype=float), pad_width=padding, mode="constant")
    k = len(kernel)
    rows = []
    for i in range(0, a.shape[0] - k, stride):
        rows.append([np.tensordot(a[i : i + k, j : j + k], kernel) for j in range(0, a.shape[1] - k, stride)])
    return np.round(np.array(rows), 4)
