"""Takes the matrix product of patch and kernel, not the elementwise one."""

# verdict: matrix-product

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    x = np.pad(np.array(image, dtype=float), padding)
    k = len(kernel)
    return np.round(
        [
            [np.dot(x[i : i + k, j : j + k], kernel).sum() for j in range(0, x.shape[1] - k + 1, stride)]
            for i in range(0, x.shape[0] - k + 1, stride)
        ],
        4,
    )
