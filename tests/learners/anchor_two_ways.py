"""Finds the centre with k // 2 but measures the offsets from (k - 1) // 2."""

# verdict: even-kernel-off-centre


def conv2d(image, kernel, stride=1, padding=0):
    h, w, k = len(image), len(image[0]), len(kernel)
    out = [[0.0] * ((w + 2 * padding - k) // stride + 1) for _ in range((h + 2 * padding - k) // stride + 1)]
    radius = (k - 1) // 2
    for i, row in enumerate(out):
        cy = i * stride - padding + k // 2
        for j in range(len(row)):
            cx = j * stride - padding + k // 2
            total = 0.0
            for y, weights in enumerate(kernel, cy - radius):
                for x, weight in enumerate(weights, cx - radius):
                    if 0 <= y < h and 0 <= x < w:
                        total += weight * image[y][x]
            row[j] = round(total, 4)
    return out
