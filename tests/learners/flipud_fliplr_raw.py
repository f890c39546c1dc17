"""Flips the kernel both ways as tutorials do, and does not round."""

# verdict: kernel-flipped not-rounded

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    kernel = np.flipud(np.fliplr(kernel))
    padded = np.pad(np.array(image, dtype=float), padding)
    k = kernel.shape[0]
    print(f"padded: {padded.shape}, kernel: {kernel.shape}")
    output = np.zeros(((padded.shape[0] - k) // stride + 1, (padded.shape[1] - k) // stride + 1))
    for y in range(0, padded.shape[0] - k + 1, stride):
        for x in range(0, padded.shape[1] - k + 1, stride):
            output[y // stride, x // stride] = (kernel * padded[y : y + k, x : x + k]).sum()
    return output
