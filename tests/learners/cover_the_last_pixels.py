"""Adds a final window flush with the edge, as image tilers do."""

# verdict: overhang-nudged

import numpy as np


def offsets(length, size, step):
    starts = list(range(0, length - size + 1, step))
    if starts[-1] + size < length:
        starts.append(length - size)
    return starts


def conv2d(image, kernel, stride=1, padding=0):
    x = np.pad(np.asarray(image, float), padding)
    k = len(kernel)
    return [
        [round(float((x[t : t + k, s : s + k] * kernel).sum()), 4) for s in offsets(x.shape[1], k, stride)]
        for t in offsets(x.shape[0], k, stride)
    ]
