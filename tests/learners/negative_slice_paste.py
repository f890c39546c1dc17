"""Pastes the image into [padding:-padding], which is empty when padding is 0."""

# verdict: ring-zero-slice

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    image, kernel = np.array(image), np.array(kernel)
    image_padded = np.zeros((image.shape[0] + padding * 2, image.shape[1] + padding * 2))
    image_padded[padding:-padding, padding:-padding] = image
    k = kernel.shape[0]
    ys = range(0, image_padded.shape[0] - k + 1, stride)
    xs = range(0, image_padded.shape[1] - k + 1, stride)
    return np.array([[(kernel * image_padded[y : y + k, x : x + k]).sum() for x in xs] for y in ys]).round(4)
