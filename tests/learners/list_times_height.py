"""Preallocates the result as [[0] * width] * height."""

# verdict: rows-aliased


def conv2d(image, kernel, stride=1, padding=0):
    h, w, k = len(image), len(image[0]), len(kernel)
    out_h = (h + 2 * padding - k) // stride + 1
    out_w = (w + 2 * padding - k) // stride + 1
    output = [[0] * out_w] * out_h
    for i in range(out_h):
        for j in range(out_w):
            total = 0
            for m in range(k):
                for n in range(k):
                    r, c = i * stride + m - padding, j * stride + n - padding
                    if 0 <= r < h and 0 <= c < w:
                        total += image[r][c] * kernel[m][n]
            output[i][j] = round(total, 4)
    return output
