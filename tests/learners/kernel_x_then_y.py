"""Indexes the image as [y][x] but the kernel as [x][y]."""

# verdict: kernel-transposed


def pixel(image, x, y):
    inside = 0 <= y < len(image) and 0 <= x < len(image[0])
    return image[y][x] if inside else 0


def conv2d(image, kernel, stride=1, padding=0):
    n = len(kernel)
    result = []
    for y in range(-padding, len(image) + padding - n + 1, stride):
        row = []
        for x in range(-padding, len(image[0]) + padding - n + 1, stride):
            value = 0
            for dx in range(n):
                for dy in range(n):
                    value += pixel(image, x + dx, y + dy) * kernel[dx][dy]
            row.append(round(value, 4))
        result.append(row)
    return result
