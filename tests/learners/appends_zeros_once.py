"""Adds zeros after each row and below the image, and none before."""

# verdict: ring-two-sides


def conv2d(image, kernel, stride=1, padding=0):
    grid = [row + [0] * padding for row in image]
    grid += [[0] * len(grid[0]) for _ in range(padding)]
    k = len(kernel)

    def cell(top, left):
        return sum(grid[top + i][left + j] * v for i, r in enumerate(kernel) for j, v in enumerate(r))

    return [
        [round(cell(top, left), 4) for left in range(0, len(grid[0]) - k + 1, stride)]
        for top in range(0, len(grid) - k + 1, stride)
    ]
