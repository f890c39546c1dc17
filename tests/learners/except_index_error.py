"""Relies on IndexError to spot the padding, but negative indices read the far side."""

# verdict: ring-wraps


def get(image, r, c):
    try:
        return image[r][c]
    except IndexError:
        return 0


def conv2d(image, kernel, stride=1, padding=0):
    k = len(kernel)
    out = []
    for r in range(-padding, len(image) + padding - k + 1, stride):
        out.append(
            [
                round(sum(get(image, r + i, c + j) * kernel[i][j] for i in range(k) for j in range(k)), 4)
                for c in range(-padding, len(image[0]) + padding - k + 1, stride)
            ]
        )
    return out
