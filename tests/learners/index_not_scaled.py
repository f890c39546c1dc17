"""Sizes the map with the stride but forgets to multiply the indices by it."""

# verdict: stride-in-size-only

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    A = np.pad(np.array(image), ((padding, padding), (padding, padding)))
    W = np.array(kernel)
    f = W.shape[0]
    n_H = int((A.shape[0] - f) / stride) + 1
    n_W = int((A.shape[1] - f) / stride) + 1
    Z = np.zeros((n_H, n_W))
    for h in range(n_H):
        vert_start, vert_end = h, h + f
        for w in range(n_W):
            horiz_start, horiz_end = w, w + f
            Z[h, w] = np.sum(A[vert_start:vert_end, horiz_start:horiz_end] * W)
    return np.round(Z, 4)
