"""Copies the image into a zero grid and sweeps it with four nested loops."""

# verdict: right


def conv2d(image, kernel, stride=1, padding=0):
    h, w, k = len(image), len(image[0]), len(kernel)
    padded = [[0] * (w + 2 * padding) for _ in range(h + 2 * padding)]
    for i in range(h):
        for j in range(w):
            padded[i + padding][j + padding] = image[i][j]
    result = []
    for i in range((h + 2 * padding - k) // stride + 1):
        row = []
        for j in range((w + 2 * padding - k) // stride + 1):
            total = 0.0
            for a in range(k):
                for b in range(k):
                    total += padded[i * stride + a][j * stride + b] * kernel[a][b]
            row.append(round(total, 4))
        result.append(row)
    return result
