"""Does the sweep in one comprehension over zipped row slices."""

# verdict: right


def conv2d(image, kernel, stride=1, padding=0):
    k = len(kernel)
    side = [0] * padding
    blank = [[0] * (len(image[0]) + 2 * padding)] * padding
    grid = blank + [side + list(row) + side for row in image] + blank
    return [
        [
            round(sum(p * q for row, krow in zip(grid[r : r + k], kernel) for p, q in zip(row[c : c + k], krow)), 4)
            for c in range(0, len(grid[0]) - k + 1, stride)
        ]
        for r in range(0, len(grid) - k + 1, stride)
    ]
