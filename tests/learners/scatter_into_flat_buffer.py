"""Scatters each pixel into every cell of a flat output buffer that it feeds."""

# verdict: right


def conv2d(image, kernel, stride=1, padding=0):
    k = len(kernel)
    oh = (len(image) + 2 * padding - k) // stride + 1
    ow = (len(image[0]) + 2 * padding - k) // stride + 1
    buf = [0.0] * (oh * ow)
    for y, row in enumerate(image, padding):
        for x, value in enumerate(row, padding):
            for t in range(k * k):
                a, b = divmod(t, k)
                i, off_y = divmod(y - a, stride)
                j, off_x = divmod(x - b, stride)
                if off_y == off_x == 0 and 0 <= i < oh and 0 <= j < ow:
                    buf[i * ow + j] += value * kernel[a][b]
    return [[round(v, 4) for v in buf[i * ow : (i + 1) * ow]] for i in range(oh)]
