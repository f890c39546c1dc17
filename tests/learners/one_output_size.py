"""Works out one output size from the number of rows and uses it for both sides."""

# verdict: square-assumed


def conv2d(image, kernel, stride=1, padding=0):
    grid = [[0] * padding + row + [0] * padding for row in image]
    for _ in range(padding):
        grid = [[0] * len(grid[0]), *grid, [0] * len(grid[0])]
    k = len(kernel)
    n = (len(grid) - k) // stride + 1
    return [
        [
            round(sum(grid[i * stride + a][j * stride + b] * kernel[a][b] for a in range(k) for b in range(k)), 4)
            for j in range(n)
        ]
        for i in range(n)
    ]
