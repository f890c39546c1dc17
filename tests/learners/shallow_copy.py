"""Copies only the outer list, then extends the caller's rows."""

# verdict: input-modified


def conv2d(image, kernel, stride=1, padding=0):
    grid = image.copy()
    for row in grid:
        row[:0] = [0] * padding
        row.extend([0] * padding)
    edge = [[0] * len(grid[0])] * padding
    grid = edge + grid + edge
    size = len(kernel)

    def apply(r, c):
        total = 0
        for pixels, weights in zip(grid[r:], kernel):
            for p, q in zip(pixels[c:], weights):
                total += p * q
        return round(total, 4)

    return [
        [apply(r, c) for c in range(0, len(grid[0]) - size + 1, stride)] for r in range(0, len(grid) - size + 1, stride)
    ]
