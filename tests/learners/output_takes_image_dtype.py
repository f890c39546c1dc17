"""Allocates the output with the image's dtype."""

# verdict: integer-result

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    img = np.pad(np.array(image), padding)
    k = len(kernel)
    out = np.zeros([(n - k) // stride + 1 for n in img.shape], dtype=img.dtype)
    for i in range(out.shape[0]):
        for j in range(out.shape[1]):
            y, x = i * stride, j * stride
            out[i, j] = round(float(np.sum(img[y : y + k, x : x + k] * kernel)), 4)
    return out
