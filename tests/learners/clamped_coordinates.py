"""Clamps coordinates into the image to avoid an IndexError."""

# verdict: ring-repeats-edge


def clamp(v, n):
    return max(0, min(v, n - 1))


def conv2d(image, kernel, stride=1, padding=0):
    h, w, k = len(image), len(image[0]), len(kernel)
    out = []
    for top in range(-padding, h + padding - k + 1, stride):
        row = []
        for left in range(-padding, w + padding - k + 1, stride):
            acc = 0.0
            for i in range(k):
                src = image[clamp(top + i, h)]
                for j in range(k):
                    acc += src[clamp(left + j, w)] * kernel[i][j]
            row.append(round(acc, 4))
        out.append(row)
    return out
