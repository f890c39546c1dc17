"""Walks a cursor with while loops and skips cells outside the image."""

# verdict: right


def conv2d(image, kernel, stride=1, padding=0):
    height, width, size = len(image), len(image[0]), len(kernel)
    out = []
    top = -padding
    while top + size <= height + padding:
        out.append([])
        left = -padding
        while left + size <= width + padding:
            acc = 0
            for y in range(max(top, 0), min(top + size, height)):
                for x in range(max(left, 0), min(left + size, width)):
                    acc += image[y][x] * kernel[y - top][x - left]
            out[-1].append(round(acc, 4))
            left += stride
        top += stride
    return out
