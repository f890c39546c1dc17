"""Keeps four decimals with int(x * 10000) / 10000."""

# verdict: truncated


def four_places(x):
    return int(x * 10000) / 10000


def conv2d(image, kernel, stride=1, padding=0):
    k = len(kernel)
    cap = [[0] * (len(image[0]) + 2 * padding)] * padding
    g = [*cap, *([0] * padding + row + [0] * padding for row in image), *cap]
    out = []
    for r in range(0, len(g) - k + 1, stride):
        line = []
        for c in range(0, len(g[0]) - k + 1, stride):
            line.append(four_places(sum(g[r + i][c + j] * kernel[i][j] for i in range(k) for j in range(k))))
        out.append(line)
    return out
