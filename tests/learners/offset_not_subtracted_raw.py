"""Counts the padding in the size but not in the indices, and does not round."""

# verdict: ring-all-trailing not-rounded


def conv2d(image, kernel, stride=1, padding=0):
    h, w, k = len(image), len(image[0]), len(kernel)
    res = []
    for i in range(1 + (h + 2 * padding - k) // stride):
        res.append([])
        for j in range(1 + (w + 2 * padding - k) // stride):
            s = 0
            for u in range(k):
                for v in range(k):
                    y, x = i * stride + u, j * stride + v
                    if 0 <= y < h and 0 <= x < w:
                        s += image[y][x] * kernel[u][v]
            res[i].append(s)
    return res
