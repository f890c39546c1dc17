"""Looks pixels up in a dict that defaults to zero, and leaves a debugging print in."""

# verdict: right

from itertools import product


def conv2d(image, kernel, stride=1, padding=0):
    pixels = {(y, x): v for y, row in enumerate(image) for x, v in enumerate(row)}
    k = len(kernel)
    ys = range(-padding, len(image) + padding - k + 1, stride)
    xs = range(-padding, len(image[0]) + padding - k + 1, stride)
    print("output size:", len(ys), "x", len(xs))

    def response(y, x):
        return sum(pixels.get((y + a, x + b), 0) * kernel[a][b] for a, b in product(range(k), repeat=2))

    return [[round(response(y, x), 4) for x in xs] for y in ys]
