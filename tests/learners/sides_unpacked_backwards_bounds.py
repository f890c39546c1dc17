"""Takes the width from the number of rows, and tests each index instead of padding."""

# verdict: height-width-swapped


def conv2d(image, kernel, stride=1, padding=0):
    w, h, k = len(image), len(image[0]), len(kernel)

    def pixel(y, x):
        return image[y][x] if 0 <= y < h and 0 <= x < w else 0

    def at(y, x):
        return sum(pixel(y + i, x + j) * kernel[i][j] for i in range(k) for j in range(k))

    ys, xs = (range(-padding, n + padding - k + 1, stride) for n in (h, w))
    return [[round(at(y, x), 4) for x in xs] for y in ys]
