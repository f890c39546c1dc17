"""Works the leading zeros out from the output size, with the recipe for "same"."""

# verdict: ring-same-split


def plan(n, k, stride, padding):
    out = (n + 2 * padding - k) // stride + 1
    needed = max((out - 1) * stride + k - n, 0)
    return out, needed // 2


def conv2d(image, kernel, stride=1, padding=0):
    h, w, k = len(image), len(image[0]), len(kernel)
    out_h, pad_top = plan(h, k, stride, padding)
    out_w, pad_left = plan(w, k, stride, padding)

    def at(y0, x0):
        return sum(
            image[y][x] * kernel[y - y0][x - x0]
            for y in range(max(y0, 0), min(y0 + k, h))
            for x in range(max(x0, 0), min(x0 + k, w))
        )

    return [[round(at(i * stride - pad_top, j * stride - pad_left), 4) for j in range(out_w)] for i in range(out_h)]
