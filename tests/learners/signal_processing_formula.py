"""Follows the signal-processing formula, image[y - m][x - n] times kernel[m][n]."""

# verdict: kernel-flipped


def conv2d(image, kernel, stride=1, padding=0):
    rows, cols, k = len(image), len(image[0]), len(kernel)
    out = []
    for y in range(k - 1 - padding, rows + padding, stride):
        line = []
        for x in range(k - 1 - padding, cols + padding, stride):
            s = 0.0
            for m in range(k):
                for n in range(k):
                    if 0 <= y - m < rows and 0 <= x - n < cols:
                        s += image[y - m][x - n] * kernel[m][n]
            line.append(round(s, 4))
        out.append(line)
    return out
