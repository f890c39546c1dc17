"""Calls np.pad as though it worked in place."""

# verdict: ring-ignored

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    image = np.array(image, dtype=float)
    if padding > 0:
        np.pad(image, padding, mode="constant")
    k = len(kernel)
    out = []
    for i in range(0, image.shape[0] - k + 1, stride):
        out.append([np.sum(image[i : i + k, j : j + k] * kernel) for j in range(0, image.shape[1] - k + 1, stride)])
    return np.round(out, 4).tolist()
