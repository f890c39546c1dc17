"""Makes a canvas of the right size and pastes the image into its corner."""

# verdict: ring-all-trailing

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    h, w = len(image), len(image[0])
    k = len(kernel)
    padded = np.zeros((h + 2 * padding, w + 2 * padding))
    padded[:h, :w] = image
    out = np.zeros(((h + 2 * padding - k) // stride + 1, (w + 2 * padding - k) // stride + 1))
    for i, j in np.ndindex(*out.shape):
        out[i, j] = (padded[i * stride :, j * stride :][:k, :k] * kernel).sum()
    return np.around(out, decimals=4)
