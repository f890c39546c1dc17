"""Ends the range at n - k + stride, reads the excess as zeros, and does not round."""

# verdict: overhang-kept not-rounded

from collections import defaultdict


def conv2d(image, kernel, stride=1, padding=0):
    cells = defaultdict(float)
    for r, row in enumerate(image):
        for c, value in enumerate(row):
            cells[r + padding, c + padding] = value
    k = len(kernel)
    last_row = len(image) + 2 * padding - k
    last_col = len(image[0]) + 2 * padding - k
    return [
        [
            sum(cells[r + i, c + j] * kernel[i][j] for i in range(k) for j in range(k))
            for c in range(0, last_col + stride, stride)
        ]
        for r in range(0, last_row + stride, stride)
    ]
