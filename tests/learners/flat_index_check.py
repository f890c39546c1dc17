"""Flattens the image as in C and checks only that the flat index is in the buffer."""

# verdict: row-bleed


def conv2d(image, kernel, stride=1, padding=0):
    h, w, k = len(image), len(image[0]), len(kernel)
    data = [v for row in image for v in row]
    taps = [(i * w + j, kernel[i][j]) for i in range(k) for j in range(k)]
    oh = (h + 2 * padding - k) // stride + 1
    ow = (w + 2 * padding - k) // stride + 1
    out = []
    for n in range(oh * ow):
        base = (n // ow * stride - padding) * w + n % ow * stride - padding
        acc = 0.0
        for offset, weight in taps:
            if 0 <= base + offset < len(data):
                acc += data[base + offset] * weight
        out.append(round(acc, 4))
    return [out[i : i + ow] for i in range(0, len(out), ow)]
