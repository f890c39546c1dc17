"""Moves across by the stride but down by one."""

# verdict: stride-one-axis


def conv2d(image, kernel, stride=1, padding=0):
    h, w, k = len(image), len(image[0]), len(kernel)
    feature_map = []
    row = 0
    while row <= h + 2 * padding - k:
        values = []
        col = 0
        while col <= w + 2 * padding - k:
            total = 0
            for i in range(k):
                for j in range(k):
                    y, x = row + i - padding, col + j - padding
                    if y < 0 or x < 0 or y >= h or x >= w:
                        continue
                    total += image[y][x] * kernel[i][j]
            values.append(round(total, 4))
            col += stride
        feature_map.append(values)
        row += 1
    return feature_map
