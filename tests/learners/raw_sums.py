"""Returns the sums as they are."""

# verdict: not-rounded

from itertools import product


def conv2d(image, kernel, stride=1, padding=0):
    h, w, k = len(image), len(image[0]), len(kernel)
    tops = range(-padding, h + padding - k + 1, stride)
    lefts = range(-padding, w + padding - k + 1, stride)
    out = [[0.0] * len(lefts) for _ in tops]
    for (i, top), (j, left) in product(enumerate(tops), enumerate(lefts)):
        for a, b in product(range(k), range(k)):
            if 0 <= top + a < h and 0 <= left + b < w:
                out[i][j] += image[top + a][left + b] * kernel[a][b]
    return out
