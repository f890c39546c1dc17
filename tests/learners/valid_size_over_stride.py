"""Takes the stride-1 size and divides it by the stride."""

# verdict: plus-one-inside

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    padded = np.pad(np.array(image, dtype=float), padding)
    k = len(kernel)
    out_h = (padded.shape[0] - k + 1) // stride
    out_w = (padded.shape[1] - k + 1) // stride
    output = np.zeros((out_h, out_w))
    for y in range(out_h):
        for x in range(out_w):
            region = padded[y * stride : y * stride + k, x * stride : x * stride + k]
            output[y, x] = np.sum(region * kernel)
    return np.round(output, 4)
