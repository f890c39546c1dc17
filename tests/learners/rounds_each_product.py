"""Rounds every product as well as the sum."""

# verdict: rounded-early


def multiply(a, b):
    return round(a * b, 4)


def conv2d(image, kernel, stride=1, padding=0):
    h, w, k = len(image), len(image[0]), len(kernel)
    out = []
    for top in range(-padding, h + padding - k + 1, stride):
        row = []
        for left in range(-padding, w + padding - k + 1, stride):
            products = [
                multiply(image[y][x], kernel[y - top][x - left])
                for y in range(top, top + k)
                for x in range(left, left + k)
                if 0 <= y < h and 0 <= x < w
            ]
            row.append(round(sum(products), 4))
        out.append(row)
    return out
