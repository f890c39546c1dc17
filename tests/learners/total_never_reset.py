"""Resets the running total once per row, not once per window."""

# verdict: total-not-reset


def conv2d(image, kernel, stride=1, padding=0):
    h, w, k = len(image), len(image[0]), len(kernel)
    out = []
    for top in range(-padding, h + padding - k + 1, stride):
        row = []
        total = 0
        for left in range(-padding, w + padding - k + 1, stride):
            for i in range(k):
                for j in range(k):
                    if 0 <= top + i < h and 0 <= left + j < w:
                        total += image[top + i][left + j] * kernel[i][j]
            row.append(round(total, 4))
        out.append(row)
    return out
