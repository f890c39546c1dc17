"""Builds the padded copy and measures it, then reads from the original image."""

# verdict: ring-ignored


def add_border(image, p):
    out = [[0] * (len(image[0]) + 2 * p) for _ in range(len(image) + 2 * p)]
    for i, row in enumerate(image):
        for j, v in enumerate(row):
            out[i + p][j + p] = v
    return out


def conv2d(image, kernel, stride=1, padding=0):
    padded = add_border(image, padding)
    k = len(kernel)
    result = []
    for i in range(0, len(padded) - k + 1, stride):
        result.append([])
        for j in range(0, len(padded[0]) - k + 1, stride):
            total = sum(image[i + m][j + n] * kernel[m][n] for m in range(k) for n in range(k))
            result[-1].append(round(total, 4))
    return result
