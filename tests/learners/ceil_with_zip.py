"""Rounds the number of stops up, and zip hides the short windows."""

# verdict: overhang-kept

import math


def dot(a, b):
    return sum(x * y for x, y in zip(a, b))


def conv2d(image, kernel, stride=1, padding=0):
    k = len(kernel)
    width = len(image[0]) + 2 * padding
    border = [[0] * width for _ in range(padding)]
    grid = border + [[0] * padding + r + [0] * padding for r in image] + border
    out_h = math.ceil((len(grid) - k) / stride) + 1
    out_w = math.ceil((width - k) / stride) + 1
    out = []
    for i in range(out_h):
        band = grid[i * stride : i * stride + k]
        out.append([round(sum(dot(r[j * stride :], kr) for r, kr in zip(band, kernel)), 4) for j in range(out_w)])
    return out
