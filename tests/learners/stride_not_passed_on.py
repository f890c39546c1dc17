"""Never passes the stride to the helper that yields the windows."""

# verdict: stride-ignored


def windows(grid, k, stride=1):
    for top in range(0, len(grid) - k + 1, stride):
        yield [
            [v for row in grid[top : top + k] for v in row[left : left + k]]
            for left in range(0, len(grid[0]) - k + 1, stride)
        ]


def conv2d(image, kernel, stride=1, padding=0):
    zeros = [[0] * (len(image[0]) + 2 * padding)] * padding
    grid = zeros + [[0] * padding + row + [0] * padding for row in image] + zeros
    weights = [v for row in kernel for v in row]
    return [
        [round(sum(a * b for a, b in zip(patch, weights)), 4) for patch in band] for band in windows(grid, len(kernel))
    ]
